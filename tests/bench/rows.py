"""Every row, with its targets."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatch

from bench import fresh, live, operating, postgres, sinks
from bench.job import Job, Shape
from bench.loops import BARE, BARE_FORWARD, BARE_HTTP, CEILING, KCAT
from bench.peers import FRANZ_GO, PARALLEL_CONSUMER, SPRING
from bench.penstock import EMBEDDED, PENSTOCK
from bench.row import PEER, Entry, Row, Target
from bench.throughput import backpressure, other_partitions

# Long enough that the fastest JVM is still reading when its warm-up and its clock have run out.
STANDARD = Shape(50_000_000)
WIDE = Shape(20_000_000, partitions=1_000)
# A live run sets its own length.
LIVE = Shape(0)
NO_OP = Job(STANDARD)

BARE_LOOP = {"bare": Entry(BARE)}
BY_KEY = {"parallel-consumer": Entry(PARALLEL_CONSUMER), "franz-go": Entry(FRANZ_GO)}
OTHERS = BY_KEY | {"spring": Entry(SPRING)}


def sleeping(shape: Shape, milliseconds: int, concurrency: int) -> Job:
    return Job(shape, work="sleep", microseconds=1000 * milliseconds, concurrency=concurrency)


def skew(exponent: float, records: int) -> Row:
    return Row(
        f"skew-{exponent}",
        f"2 ms sleep, concurrency 64, 10,000 keys by Zipf's law with s = {exponent}",
        replace(sleeping(Shape(records, keys=10_000, zipf=exponent), 2, 64), whole=True),
        [Target("of_limit", 0.9)],
        {"franz-go": Entry(FRANZ_GO)},
    )


def window(records: int) -> Row:
    return Row(
        f"backpressure-{records}",
        f"1 ms sleep, concurrency 20, window of {records:,}",
        replace(sleeping(Shape(100_000), 1, 20), window=records, whole=True),
        [Target("busy", 0.95), Target("fetched", 1.1)],
        measure=backpressure,
    )


def memory(size: str, value_bytes: int, partitions: int) -> Row:
    shape = Shape(5_000_000_000 // value_bytes, partitions, value_bytes=value_bytes)
    return Row(
        f"memory-{size}-{partitions}",
        f"5 GB backlog of {size} values in {partitions:,} partitions; 100 ms sleep, concurrency 16",
        replace(sleeping(shape, 100, 16), goal="memory"),
        [Target("rss_mib", 48 + 2 * 64), Target("rss_mib", 0.2, PEER)],
        OTHERS,
        headline="rss_mib",
    )


def committing(**commit: object) -> Entry:
    return Entry(PENSTOCK, replace(NO_OP, pipeline={"commit": commit}))


FRAMEWORK_BOUND = [
    Row(
        "overhead",
        "No-op handler",
        NO_OP,
        [
            Target("rate", 1.3, "bare"),
            Target("rate", 3, PEER),
            Target("cpu_us", 1 / 3, PEER),
            Target("rate", 1, "franz-go"),
        ],
        BARE_LOOP | {"ceiling": Entry(CEILING)} | OTHERS,
    ),
    Row(
        "json",
        "1 KiB JSON, lz4; parse, and sum three fields",
        Job(Shape(8_000_000, value_bytes=1024, content="document", codec="lz4"), work="json"),
        [Target("rate", 2, PEER)],
        BARE_LOOP | OTHERS,
    ),
    Row(
        "wide-all",
        "No-op handler, 1,000 partitions with a backlog",
        Job(WIDE),
        [Target("rate", 0.7, "16-partitions")],
        {"16-partitions": Entry(PENSTOCK, NO_OP)},
    ),
    Row(
        "wide-one",
        "No-op handler, one busy partition and 999 idle",
        Job(replace(WIDE, busy=1)),
        [Target("rate", 1, "bare")],
        BARE_LOOP,
    ),
    Row(
        "lopsided",
        "No-op handler, one busy partition and 15 idle",
        Job(Shape(20_000_000, busy=1)),
        [Target("rate", 1, "bare")],
        BARE_LOOP,
    ),
    Row(
        "embedding",
        "No-op handler as a lambda, through the embedding API",
        NO_OP,
        [Target("rate", 0.98, "plugin")],
        {"plugin": Entry(PENSTOCK)},
        subject=EMBEDDED,
    ),
    Row(
        "commit",
        "No-op handler; the default, asynchronous each second, against the other commit modes",
        NO_OP,
        rivals={
            "sync": committing(mode="sync"),
            "every-1000": committing(every=1000),
            "every-1": committing(every=1),
            "sync-every-1000": committing(mode="sync", every=1000),
            "sync-every-1": committing(mode="sync", every=1),
        },
    ),
]

STUCK = replace(sleeping(Shape(1_000_000, keys=160), 1, 64), window=2_000)

HANDLER_BOUND = [
    Row(
        "cpu",
        "50 µs of computing a record",
        replace(NO_OP, work="compute", microseconds=50),
        [Target("of_limit", 0.9)],
        OTHERS,
    ),
    Row(
        "blocking",
        "10 ms sleep, concurrency 256",
        sleeping(STANDARD, 10, 256),
        [Target("of_limit", 0.97), Target("cpu_us", 0.5, PEER)],
        OTHERS,
    ),
    Row(
        "async",
        "50 ms timer, 20,000 in flight, window of 40,000, a million keys",
        replace(
            sleeping(Shape(4_500_000, keys=1_000_000), 50, 20_000), handler="async", window=40_000
        ),
        [Target("of_limit", 0.9), Target("rate", 1, PEER), Target("cpu_us", 0.5, PEER)],
        BY_KEY,
    ),
    Row(
        "batch",
        "1,000 records and 5 ms a call, concurrency 4",
        replace(sleeping(STANDARD, 5, 4), handler="batch", batch=1_000),
        [Target("of_limit", 0.9)],
    ),
    skew(0.7, 160_000),
    skew(1.0, 25_000),
    *map(window, (100, 1_000, 10_000)),
    Row(
        "stuck",
        "One of 160 keys always fails; 1 ms sleep, concurrency 64; the other partitions' rate",
        replace(STUCK, failing_key=0),
        [Target("rate", 0.95, "healthy")],
        {"healthy": Entry(PENSTOCK, STUCK)},
        measure=other_partitions,
    ),
]

KEEPING_UP = [
    Row(
        "latency",
        "10,000 records/s, from produce to handler",
        # Long enough for several of the broker's pauses, so that no single one decides it.
        Job(LIVE, rate=10_000, goal="latency", stretch=3),
        [Target("p99_ms", 1, "bare", by="difference"), Target("p99_ms", 1, PEER)],
        BARE_LOOP | OTHERS,
        measure=live.latency,
        headline="p99_ms",
    ),
    Row(
        "trickle",
        "1,000 records/s, concurrency 64; then idle",
        Job(LIVE, rate=1_000, concurrency=64),
        [Target("cores", 0.03, "bare", by="difference"), Target("idle_cores", 0.02)],
        BARE_LOOP,
        measure=live.trickle,
        headline="cores",
    ),
    Row(
        "rescale",
        "One member, then three, then one, at 3,000 records/s; 1 ms sleep, concurrency 64",
        replace(sleeping(LIVE, 1, 64), rate=3_000),
        # The drain is one call of 1 ms.
        [Target("repeats", 0), Target("stayed_ms", 1 + 100), Target("moved_ms", 0.5, PEER)],
        OTHERS,
        measure=live.rescale,
        headline="moved_ms",
    ),
]

MEMORY = [
    *(
        memory(size, value_bytes, partitions)
        for partitions in (16, 1_000)
        for size, value_bytes in (("100B", 100), ("10kB", 10_000), ("900kB", 900_000))
    ),
    Row(
        "memory-compressed",
        "5 GB of one repeated letter in 10 kB values, zstd; 100 ms sleep, concurrency 16",
        sleeping(
            Shape(500_000, value_bytes=10_000, content="constant", codec="zstd", batch_bytes=10**6),
            100,
            16,
        ),
        headline="rss_mib",
    ),
]

PLUGINS = [
    Row(
        "plugins-jsonl",
        "`jsonl` into a pipe",
        Job(STANDARD, builtin="jsonl"),
        [Target("rate", 1, "kcat")],
        {"kcat": Entry(KCAT)},
        measure=sinks.into_pipe,
    ),
    Row(
        "plugins-http",
        "`http` to a server that answers at once, 64 requests in flight",
        Job(STANDARD, builtin="http", concurrency=64),
        [Target("rate", 0.8, "bare")],
        # The bare loop keeps no order, so only its count can be checked.
        {"bare": Entry(BARE_HTTP, Job(STANDARD, concurrency=64, ordering="none"))},
        measure=sinks.over_http,
    ),
    Row(
        "plugins-postgres",
        "`postgres` into a table with a primary key, from start to exit",
        Job(Shape(1_500_000), builtin="postgres"),
        [Target("rate", 0.7, "psql")],
        {"psql": Entry(postgres.PSQL)},
        measure=postgres.into_table,
    ),
    Row(
        "plugins-forward",
        "`forward` to another topic, from start to exit",
        Job(Shape(4_000_000), builtin="forward", whole=True),
        [Target("rate", 0.8, "bare")],
        {"bare": Entry(BARE_FORWARD)},
        measure=sinks.into_topic,
    ),
]

SCRAPING = [
    Row(
        "scrape-cost",
        "No-op handler, 1,000 partitions, scraped each second",
        Job(WIDE),
        [Target("rate", 0.98, "unscraped")],
        {"unscraped": Entry(PENSTOCK, Job(WIDE, scraped=False))},
    ),
    Row(
        "scrape-time",
        "One scrape, and one `penstock status`, of a worker with 1,000 partitions and full windows",
        sleeping(WIDE, 10, 64),
        [Target("scrape_ms", 100), Target("status_ms", 100)],
        measure=operating.inspection,
        headline="scrape_ms",
    ),
]

ROWS = [*FRAMEWORK_BOUND, *HANDLER_BOUND, *KEEPING_UP, *MEMORY, *PLUGINS, *SCRAPING]
SMOKE = ["overhead", "json", "async", "batch", "backpressure-100", "trickle", "plugins-jsonl"]


def matching(pattern: str) -> list[Row]:
    if pattern.startswith(fresh.PREFIX) and pattern.removeprefix(fresh.PREFIX).isdigit():
        return [fresh.row(pattern)]
    found = [row for row in ROWS if fnmatch(row.name, pattern) or fnmatch(row.name, f"{pattern}-*")]
    if not found:
        raise LookupError(f"no row matches {pattern}; --list shows them")
    return found


def select(patterns: Iterable[str]) -> list[Row]:
    return list({row.name: row for pattern in patterns for row in matching(pattern)}.values())
