"""The rivals that show the limit of a library: bare loops, and the usual command-line tools."""

import sys
from collections.abc import Mapping

from support.build import BUILD

from bench.job import prefixed
from bench.paths import TOOL
from bench.process import Command, Process
from bench.run import Contender, Run

# librdkafka's defaults stop fetching for a second whenever the queue is full. Small fetches keep
# what was fetched in the processor's cache until it is read.
BACKLOG_PREFETCH = {
    "fetch.queue.backoff.ms": 1,
    "fetch.wait.max.ms": 10,
    "queued.min.messages": 20_000,
    "max.partition.fetch.bytes": 262_144,
    "fetch.max.bytes": 1_048_576,
}
# A consumer that keeps up is best left in a long poll, which returns as soon as there is a record.
LIVE_PREFETCH = {"fetch.queue.backoff.ms": 1}
# The ceiling has a queue for each partition, and the limit applies to each.
CEILING_PREFETCH = {"queued.min.messages": 2_000}
FORWARD_PRODUCER = {"partitioner": "murmur2_random", "linger.ms": 5}


def prefetch(run: Run, extra: Mapping[str, object]) -> dict[str, object]:
    tuned = LIVE_PREFETCH if run.job.rate else BACKLOG_PREFETCH
    return {**tuned, "socket.nagle.disable": "true", **extra, **run.options.client}


def loop(program: Command, extra: Mapping[str, object]) -> Contender:
    def start(run: Run, member: int) -> Process:
        settings = prefixed("consumer", prefetch(run, extra))
        settings |= prefixed("producer", FORWARD_PRODUCER)
        return run.spawn("loop", [*program, run.job_file("loop", settings)])

    return Contender(start)


def kcat(run: Run) -> list[str]:
    """Reads the topic, on the others' librdkafka: a distribution's is too old to tune."""
    library = f"LD_PRELOAD={sys.prefix}/lib/librdkafka.so.1"
    tuning = [f"-X{name}={value}" for name, value in prefetch(run, {}).items()]
    return ["env", library, "kcat", "-Cqe", "-b", run.brokers, "-t", run.topic, *tuning]


BARE = loop([TOOL, "bare"], {})
CEILING = loop([BUILD / "bin" / "bench_ceiling"], CEILING_PREFETCH)
BARE_FORWARD = loop([TOOL, "forward"], {})
BARE_HTTP = loop([TOOL, "http"], {})
KCAT = Contender(lambda run, _: run.spawn("kcat", [*kcat(run), "-J"], stdout=run.output))
