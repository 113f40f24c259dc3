"""Ways to measure a contender that keeps up with a live producer."""

import statistics
import time
from collections import defaultdict
from itertools import pairwise

from bench.board import Event, Word
from bench.job import Figures
from bench.run import Run
from bench.throughput import clocked, figures, warm_up


def trickle(run: Run) -> Figures:
    producer = run.produce()
    worker = run.start()
    found = figures(run, worker, *clocked(run, worker))
    run.release(producer)
    run.sleep(run.options.seconds / 10)
    began, cpu = time.monotonic(), worker.cpu_seconds()
    run.sleep(run.options.seconds / 2)
    return found | {
        "cores": found["cpu_us"] * found["rate"] / 1e6,
        "idle_cores": (worker.cpu_seconds() - cpu) / (time.monotonic() - began),
    }


def latency(run: Run) -> Figures:
    producer = run.produce()
    worker = run.start()
    start, end = clocked(run, worker)
    run.release(producer)
    handled = [event for event in run.board.trace() if start.time <= event.time <= end.time]
    sent = {(event.key, event.sequence): event.time for event in run.sent.trace()}
    delays = [(event.time - sent[event.key, event.sequence]) / 1e6 for event in handled]
    percentiles = statistics.quantiles(delays, n=100)
    return figures(run, worker, start, end) | {"p50_ms": percentiles[49], "p99_ms": percentiles[98]}


def longest_pauses(events: list[Event], partitions: int) -> Figures:
    """The longest gap between two records of a partition, by whether it changed hands in it."""
    by_partition = defaultdict(list)
    for event in sorted(events):
        by_partition[event.key % partitions].append(event)
    pauses = {"stayed_ms": 0.0, "moved_ms": 0.0}
    for history in by_partition.values():
        for before, after in pairwise(history):
            kind = "stayed_ms" if before.member == after.member else "moved_ms"
            pauses[kind] = max(pauses[kind], (after.time - before.time) / 1e6)
    return pauses


def rescale(run: Run) -> Figures:
    partitions = run.job.shape.partitions

    def settle(members: set[int]) -> None:
        def shared_out() -> bool:
            recent = run.board.trace(latest=run.job.rate)
            flowing = {event.key % partitions for event in recent}
            return len(flowing) == partitions and {event.member for event in recent} == members

        run.wait(f"members {members} to share every partition", shared_out, interval=0.2)
        run.sleep(run.options.seconds / 5)

    run.produce()
    start = warm_up(run, run.start())
    joiners = [run.start(member) for member in (1, 2)]
    settle({0, 1, 2})
    for joiner in joiners:
        run.release(joiner)
    settle({0})
    events = [event for event in run.board.trace() if event.time >= start.time]
    run.board.check(allow_repeats=True)
    return longest_pauses(events, partitions) | {"repeats": run.board[Word.REPEATS]}
