package main

import (
	"hash/maphash"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// poll is the records of one call of PollRecords, which are marked for commit together.
type poll struct {
	records []*kgo.Record
	running sync.WaitGroup
}

// share is the part of a poll that falls to one lane. Lanes get slices, not single records, so
// that a cheap handler does not pay for a channel operation each time.
type share struct {
	records []*kgo.Record
	poll    *poll
}

// lanes hashes keys on to goroutines, and keeps a bounded number of polls in flight.
type lanes struct {
	seed     maphash.Seed
	channels []chan share
	shares   [][]*kgo.Record
	inFlight chan *poll
	unmarked sync.WaitGroup
}

// startLanes calls mark for each poll, in order, once all its records are handled.
func startLanes(count, polls int, handle func([]byte), mark func(...*kgo.Record)) *lanes {
	l := &lanes{
		seed:   maphash.MakeSeed(),
		shares: make([][]*kgo.Record, count),
		// One more is with the goroutine that marks, and one with a dispatch that waits.
		inFlight: make(chan *poll, polls-2),
	}
	for range count {
		channel := make(chan share, polls)
		l.channels = append(l.channels, channel)
		go func() {
			for next := range channel {
				for _, record := range next.records {
					handle(record.Value)
				}
				next.poll.running.Done()
			}
		}()
	}
	go func() {
		for oldest := range l.inFlight {
			oldest.running.Wait()
			mark(lastOfEachPartition(oldest.records)...)
			l.unmarked.Done()
		}
	}()
	return l
}

func (l *lanes) dispatch(records []*kgo.Record) {
	next := &poll{records: records}
	var used []uint64
	for _, record := range records {
		lane := maphash.Bytes(l.seed, record.Key) % uint64(len(l.shares))
		if l.shares[lane] == nil {
			used = append(used, lane)
			l.shares[lane] = make([]*kgo.Record, 0, 1+len(records)*5/4/len(l.shares))
		}
		l.shares[lane] = append(l.shares[lane], record)
	}
	next.running.Add(len(used))
	for _, lane := range used {
		l.channels[lane] <- share{l.shares[lane], next}
		l.shares[lane] = nil
	}
	l.unmarked.Add(1)
	l.inFlight <- next
}

// drain returns when everything dispatched is handled and marked.
func (l *lanes) drain() { l.unmarked.Wait() }

func lastOfEachPartition(records []*kgo.Record) (ends []*kgo.Record) {
	for index, record := range records {
		if index+1 == len(records) || records[index+1].Partition != record.Partition {
			ends = append(ends, record)
		}
	}
	return ends
}
