"""Rows drawn from a seed, so that inputs which nobody tuned for can be timed."""

import math
import random
from dataclasses import replace

from bench.job import Job, Shape
from bench.loops import BARE
from bench.row import Entry, Row, Target

PREFIX = "fresh-"
MOST_RECORDS = 16_000_000
MOST_BYTES = 1_000_000_000
# Beyond this, fetching would be the limit and not the handler.
MOST_BYTES_A_SECOND = 100_000_000


def spread(chance: random.Random, low: float, high: float) -> int:
    """Every order of magnitude is as likely as any other."""
    return round(math.exp(chance.uniform(math.log(low), math.log(high))))


def draw_shape(chance: random.Random, seed: int) -> Shape:
    value_bytes = spread(chance, 32, chance.choice([1_000, 1_000, 900_000]))
    return Shape(
        records=spread(chance, 1_000, min(MOST_RECORDS, MOST_BYTES / value_bytes)),
        partitions=spread(chance, 1, 300),
        keys=spread(chance, 1, 1_000_000),
        zipf=chance.choice([0, 0, 0.7, 1.0]),
        value_bytes=value_bytes,
        content=chance.choice(["letters", "document"]) if value_bytes >= 128 else "letters",
        codec=chance.choice(["none", "lz4", "zstd", "snappy", "gzip"]),
        headers=chance.choice([0, 0, 1, 4, 16]),
        batch_bytes=spread(chance, 16_384, 1_000_000),
        seed=seed,
    )


def draw_job(chance: random.Random, seed: int) -> Job:
    shape = draw_shape(chance, seed)
    job = Job(
        shape,
        handler=chance.choice(["single", "batch", "async"]),
        work="json" if shape.content == "document" else "none",
        ordering=chance.choice(["key", "key", "partition", "none"]),
    )
    # Only where there are lanes enough for the workers to be the limit.
    spread_out = job.ordering == "none" or (job.ordering == "key" and shape.keys >= 10_000)
    if spread_out and not shape.zipf and job.handler != "batch" and chance.random() < 0.5:
        calls = spread(chance, 4, 256 if job.handler == "single" else 2_000)
        microseconds = spread(chance, 5e3, 3e4)
        if calls * shape.value_bytes / microseconds * 1e6 <= MOST_BYTES_A_SECOND:
            return replace(job, work="sleep", microseconds=microseconds, concurrency=calls)
    return job


def describe(job: Job) -> str:
    shape = job.shape
    sleep = f" {job.microseconds} µs x {job.concurrency}" if job.microseconds else ""
    return (
        f"{shape.records:,} records of {shape.value_bytes:,} B, {shape.keys:,} keys (Zipf "
        f"{shape.zipf}), {shape.partitions} partitions, {shape.codec}, {shape.headers} headers; "
        f"{job.handler} handler, work {job.work}{sleep}, ordering {job.ordering}"
    )


def row(name: str) -> Row:
    """`name` is the prefix and a seed."""
    seed = int(name.removeprefix(PREFIX))
    job = draw_job(random.Random(seed), seed)
    if job.microseconds:
        return Row(name, describe(job), job, [Target("of_limit", 0.9)])
    return Row(name, describe(job), job, [Target("rate", 1, "bare")], {"bare": Entry(BARE)})
