// What a Go team writes in place of a framework: franz-go, with a goroutine for each hashed key
// lane, and commits that never pass an unfinished record.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	j := readJob(os.Args[1])
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	var workers *lanes
	client := must(kgo.NewClient(
		kgo.SeedBrokers(j["brokers"]),
		kgo.ConsumerGroup(j["group"]),
		kgo.ConsumeTopics(j["topic"]),
		kgo.FetchMaxBytes(int32(j.number("consumer.fetch.max.bytes"))),
		kgo.FetchMaxPartitionBytes(int32(j.number("consumer.max.partition.fetch.bytes"))),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(time.Second),
		kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsRevoked(func(ctx context.Context, client *kgo.Client, _ map[string][]int32) {
			workers.drain()
			if err := client.CommitMarkedOffsets(ctx); err != nil {
				log.Print(err)
			}
		}),
	))
	defer client.CloseAllowingRebalance()
	polls := j.number("polls")
	workers = startLanes(j.number("concurrency"), polls, handler(j, openBoard(j)), client.MarkCommitRecords)

	for most := j.number("window") / polls; ; client.AllowRebalance() {
		fetches := client.PollRecords(stopping, most)
		if stopping.Err() != nil {
			return
		}
		if err := fetches.Err(); err != nil {
			log.Fatal(err)
		}
		workers.dispatch(fetches.Records())
	}
}
