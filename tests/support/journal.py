"""Reads what the scripted plugin wrote. The layout is that of scripted/journal.hpp."""

import struct
from pathlib import Path
from typing import NamedTuple

ENTRY = struct.Struct("<qqqiIII40s")


class Call(NamedTuple):
    start: int  # Nanoseconds since the Unix epoch.
    end: int  # 0 if it has not ended.
    offset: int
    partition: int
    attempt: int
    done: bool
    batch_size: int
    topic: str


def count_calls(journal: Path) -> int:
    if not journal.exists():
        return 0
    with open(journal, "rb") as file:
        return int.from_bytes(file.read(8), "little")


def read_calls(journal: Path) -> list[Call]:
    if (count := count_calls(journal)) == 0:
        return []
    with open(journal, "rb") as file:
        file.seek(ENTRY.size)
        entries = ENTRY.iter_unpack(file.read(count * ENTRY.size))
    return [
        Call(start, end, offset, partition, attempt, bool(done), size, topic.rstrip(b"\0").decode())
        for start, end, offset, partition, attempt, done, size, topic in entries
        if start
    ]
