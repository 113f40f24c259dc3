package main

import (
	"encoding/binary"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	first, last, finished, repeats, faults, traced, counts = 0, 16, 17, 18, 19, 21, 32

	labelAt = 6
)

// board is the shared file on which records are counted and checked; board.py gives its layout.
type board struct {
	words           []atomic.Int64
	counts          []uint32
	traceAt, member int64
}

func openBoard(j job) *board {
	file := must(os.OpenFile(j["board"], os.O_RDWR, 0))
	defer file.Close()
	size := int(must(file.Stat()).Size())
	access := syscall.PROT_READ | syscall.PROT_WRITE
	memory := must(syscall.Mmap(int(file.Fd()), 0, size, access, syscall.MAP_SHARED))
	return &board{
		words:   unsafe.Slice((*atomic.Int64)(unsafe.Pointer(&memory[0])), size/8),
		counts:  unsafe.Slice((*uint32)(unsafe.Pointer(&memory[8*counts])), size/4-2*counts),
		traceAt: int64(j.number("trace_at") / 8),
		member:  int64(j.number("member")),
	}
}

func eightDigits(text []byte) uint32 {
	word := binary.LittleEndian.Uint64(text)
	word = (word & 0x0F0F0F0F0F0F0F0F) * 2561 >> 8
	word = (word & 0x00FF00FF00FF00FF) * 6553601 >> 16
	return uint32((word & 0x0000FFFF0000FFFF) * 42949672960001 >> 32)
}

func keyOf(value []byte) uint32 { return eightDigits(value[labelAt:]) }

// start comes before the work on a record, and finish after it.
func (b *board) start() {
	if b.words[first].Load() == 0 {
		b.words[first].Store(time.Now().UnixNano())
	}
}

func (b *board) finish(value []byte) {
	key, sequence := keyOf(value), eightDigits(value[labelAt+8:])
	if b.traceAt != 0 {
		b.trace(key, sequence)
	}
	if expected := b.counts[key] + 1; sequence < expected {
		b.words[repeats].Add(1)
		return
	} else if sequence > expected {
		b.fault()
	}
	b.counts[key] = sequence
	if sequence == eightDigits(value[labelAt+16:]) {
		b.words[last].Store(time.Now().UnixNano())
		b.words[finished].Add(int64(sequence))
	}
}

func (b *board) fault() { b.words[faults].Add(1) }

func (b *board) trace(key, sequence uint32) {
	entry := b.words[b.traceAt+4*(b.words[traced].Add(1)-1):]
	entry[1].Store(int64(key))
	entry[2].Store(int64(sequence))
	entry[3].Store(b.member)
	entry[0].Store(time.Now().UnixNano())
}
