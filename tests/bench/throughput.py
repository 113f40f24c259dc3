"""Ways to measure a contender that works through a backlog."""

import time
from dataclasses import dataclass, replace

from bench.board import Word
from bench.job import Figures, RunFailed
from bench.process import Process, cpu_seconds
from bench.run import CORES, Run


@dataclass(frozen=True)
class Mark:
    """The running totals at one moment."""

    time: int
    counts: memoryview
    cpu: float
    broker_cpu: float
    busy: int


def mark(run: Run, worker: Process) -> Mark:
    broker = run.topics.broker.pid
    if broker is None:
        raise RunFailed("the broker has stopped")
    return Mark(
        time.time_ns(),
        run.board.counts(),
        worker.cpu_seconds(),
        cpu_seconds(broker),
        run.board[Word.BUSY],
    )


def drained(run: Run) -> bool:
    return run.board[Word.FINISHED] >= run.job.shape.records


def seconds_behind(run: Run) -> float:
    return (run.sent[Word.TRACED] - run.board[Word.TRACED]) / run.job.rate


def warm_up(run: Run, worker: Process) -> Mark:
    """Waits for the moment at which the clock starts."""
    run.wait("the first record", lambda: run.board[Word.FIRST], interval=0.002)
    seconds = run.options.warm if run.contender.jvm else 0
    if run.job.rate:
        run.wait("the contender to catch up", lambda: seconds_behind(run) < 0.02)
        seconds += run.options.seconds / 10
    if not seconds:
        nothing = memoryview(bytes(4 * run.job.shape.keys)).cast("I")
        return replace(mark(run, worker), time=run.board[Word.FIRST], counts=nothing, busy=0)
    run.sleep(seconds)
    if drained(run):
        raise RunFailed("the topic ended during the warm-up; raise --scale")
    return mark(run, worker)


def clocked(run: Run, worker: Process) -> tuple[Mark, Mark]:
    """Runs to the last record or the time limit, and checks what was handled."""
    start = warm_up(run, worker)
    limit = start.time + run.options.seconds * run.job.stretch * 1e9
    whole = run.job.whole and not run.contender.jvm
    run.wait("the last record", lambda: drained(run) or (not whole and time.time_ns() >= limit))
    complete = drained(run)
    end = mark(run, worker)
    run.board.check()
    if not complete:
        return start, end
    if sum(end.counts) != run.job.shape.records:
        raise RunFailed(f"{sum(end.counts)} of {run.job.shape.records} records were handled")
    return start, replace(end, time=run.board[Word.LAST])


def figures(run: Run, worker: Process, start: Mark, end: Mark) -> Figures:
    seconds = (end.time - start.time) / 1e9
    records = sum(end.counts) - sum(start.counts)
    if not records:
        raise RunFailed("no record was handled while the clock ran")
    return {
        "records": records,
        "seconds": seconds,
        "rate": records / seconds,
        "cpu_us": (end.cpu - start.cpu) / records * 1e6,
        "rss_mib": worker.peak_rss_mib(),
        "start_ms": (run.board[Word.FIRST] - worker.started) / 1e6,
    }


def least_seconds(run: Run, start: Mark, end: Mark) -> float:
    """The time that the handler alone needs for these records."""
    job = run.job
    call = job.microseconds / 1e6
    records = sum(end.counts) - sum(start.counts)
    if job.work == "compute":
        broker_cores = (end.broker_cpu - start.broker_cpu) / (end.time - start.time) * 1e9
        return records * call / min(CORES - broker_cores, job.concurrency or CORES)
    assert job.concurrency
    if job.handler == "batch":
        return records / job.batch * call / job.concurrency
    hottest = max(end.counts) if job.whole and job.ordering == "key" else 0
    return max(records / job.concurrency, hottest) * call


def throughput(run: Run) -> Figures:
    worker = run.start()
    start, end = clocked(run, worker)
    found = figures(run, worker, start, end)
    if run.job.microseconds:
        found["of_limit"] = least_seconds(run, start, end) / found["seconds"]
    return found


def backpressure(run: Run) -> Figures:
    worker = run.start()
    start, end = clocked(run, worker)
    assert run.job.concurrency
    return figures(run, worker, start, end) | {
        "busy": end.busy / (end.time - start.time) / run.job.concurrency,
        "fetched": worker.received_bytes(run.brokers) / run.topics.log_bytes(run.topic),
    }


def other_partitions(run: Run) -> Figures:
    """Counts only the partitions that do not hold key 0."""
    worker = run.start()
    start, end = clocked(run, worker)
    found = figures(run, worker, start, end)
    step = run.job.shape.busy_partitions
    first_partition = sum(end.counts[::step]) - sum(start.counts[::step])
    return found | {"rate": (found["records"] - first_partition) / found["seconds"]}
