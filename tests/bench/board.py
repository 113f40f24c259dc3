"""The file, mapped by both sides, on which a contender counts and checks its records.

Each generated value carries its key, its place among that key's records, and how many the key has.
So one counter a key shows a loss, a repeat or a change of order, and their sum is the progress.

The file holds 32 words of 64 bits (`Word`), then a 32-bit counter for each key, then an optional
trace of four words a record (`Event`). Times are nanoseconds since the Unix epoch. `Board` in
native/, java/ and franz-go/ writes it.
"""

import mmap
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from bench.job import RunFailed

COUNTS_AT = 256


class Word(IntEnum):
    # When work began on the first record. Every record reads it, so it has its own cache line.
    FIRST = 0
    # When a key last finished its final record, and the records of all such keys.
    LAST = 16
    FINISHED = 17
    REPEATS = 18
    # Records that skipped ahead of their key's counter, or whose work gave a wrong result.
    FAULTS = 19
    # Time spent in handlers that sleep.
    BUSY = 20
    TRACED = 21


class Event(NamedTuple):
    time: int
    key: int
    sequence: int
    member: int


class Board:
    def __init__(self, path: Path, keys: int, trace_capacity: int = 0) -> None:
        self.path = path
        self._keys = keys
        end_of_counts = COUNTS_AT + 8 * keys
        self._trace_at = end_of_counts if trace_capacity else 0
        self.size = end_of_counts + 32 * trace_capacity
        with open(path, "w+b") as file:
            file.truncate(self.size)
            self._memory = memoryview(mmap.mmap(file.fileno(), self.size))
        self._words = self._memory.cast("q")

    def __getitem__(self, word: Word) -> int:
        return self._words[word]

    def settings(self) -> dict[str, object]:
        return {"board": self.path, "trace_at": self._trace_at}

    def counts(self) -> memoryview:
        """A copy of each key's count."""
        return memoryview(bytes(self._memory[COUNTS_AT : COUNTS_AT + 4 * self._keys])).cast("I")

    def trace(self, latest: int | None = None) -> list[Event]:
        count = self[Word.TRACED]
        start = max(0, count - latest) if latest else 0
        words = self._words[self._trace_at // 8 :][4 * start : 4 * count].tolist()
        events = map(Event, words[0::4], words[1::4], words[2::4], words[3::4])
        return [event for event in events if event.time]

    def check(self, allow_repeats: bool = False) -> None:
        if faults := self[Word.FAULTS]:
            raise RunFailed(f"{faults} records were out of order, followed a loss, or were wrong")
        if (repeats := self[Word.REPEATS]) and not allow_repeats:
            raise RunFailed(f"{repeats} records were repeated")
