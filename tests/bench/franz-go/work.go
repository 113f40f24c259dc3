package main

import (
	"time"

	"github.com/tidwall/gjson"
)

const jsonSum = 1_000_000

// handler returns the same handler as native/work.cpp. A sleeping goroutine holds no thread, so
// it also serves as the asynchronous one.
func handler(j job, b *board) func(value []byte) {
	amount := j.number("amount")
	perform := map[string]func([]byte) bool{
		"none":    func([]byte) bool { return true },
		"sleep":   func([]byte) bool { time.Sleep(time.Duration(amount) * time.Microsecond); return true },
		"compute": func(value []byte) bool { return compute(uint64(keyOf(value)), amount) != 0 },
		"json":    func(value []byte) bool { return sum(value) == jsonSum },
	}[j["work"]]
	return func(value []byte) {
		b.start()
		if !perform(value) {
			b.fault()
		}
		b.finish(value)
	}
}

func compute(seed uint64, steps int) uint64 {
	state := seed | 1
	for range steps {
		state ^= state << 13
		state ^= state >> 7
		state ^= state << 17
	}
	return state
}

// sum reads the document once, and builds no tree.
func sum(value []byte) (total int64) {
	gjson.ParseBytes(value).ForEach(func(name, field gjson.Result) bool {
		if name.Str == "a" || name.Str == "b" || name.Str == "c" {
			total += field.Int()
		}
		return true
	})
	return total
}
