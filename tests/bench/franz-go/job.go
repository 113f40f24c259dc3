package main

import (
	"log"
	"os"
	"strconv"
	"strings"
)

// job is what one run is to do: a file of name=value lines, written by the harness.
type job map[string]string

func readJob(path string) job {
	settings := job{}
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		settings[name] = value
	}
	return settings
}

func (j job) number(name string) int { return must(strconv.Atoi(j[name])) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
