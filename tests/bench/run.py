"""One run of one contender, and everything that must be cleared away after it."""

import os
import shutil
import subprocess
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bench.board import Board
from bench.job import Job, RunFailed, write_settings
from bench.options import Options
from bench.paths import OUTPUT, TOOL
from bench.process import Command, Process
from bench.topics import PREFIX, Topics, generator_settings

CORES = len(os.sched_getaffinity(0))
# How long to wait for any one thing, beyond the run's time limit.
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Contender:
    # Starts the given member of the run's group.
    start: Callable[["Run", int], Process]
    # A framework that Penstock competes with, as opposed to a loop written for the occasion.
    peer: bool = False
    jvm: bool = False
    # Downloads and builds what it needs.
    prepare: Callable[[], object] = lambda: None


@cache
def steps_per_microsecond() -> float:
    return float(subprocess.check_output([TOOL, "calibrate", os.devnull]))


class Run(ExitStack):
    def __init__(self, contender: Contender, job: Job, topics: Topics, options: Options) -> None:
        super().__init__()
        shape = options.sized(job.shape)
        if job.rate:
            outlasting = 4 * (PATIENCE_SECONDS + options.seconds + options.warm)
            shape = replace(shape, records=round(job.rate * outlasting))
        self.contender = contender
        self.job = replace(job, shape=shape)
        self.topics = topics
        self.options = options
        self.group = PREFIX + uuid.uuid4().hex[:12]
        self.topic = self.scratch_topic("live") if job.rate else topics.backlog(shape)
        # A handler that takes its time reads too little for the disk to matter.
        if not job.microseconds:
            topics.warm(self.topic)
        self.directory = OUTPUT / "runs" / self.group
        self.directory.mkdir(parents=True)
        if not options.keep:
            self.callback(shutil.rmtree, self.directory)
        self.board = self._board("board")
        # A live producer traces on this one when each record was sent.
        self.sent = self._board("sent")
        # Where a built-in plugin or its rival sends records: a URL, a topic or a database.
        self.destination = ""
        # A descriptor for the contender's standard output.
        self.output: int | None = None
        self._watched: list[Process] = []

    @property
    def brokers(self) -> str:
        return self.topics.broker.address

    def scratch_topic(self, purpose: str) -> str:
        name = f"{self.group}.{purpose}"
        self.topics.create(name, self.job.shape.partitions)
        if not self.options.keep:
            self.callback(self.topics.delete, [name])
        return name

    def job_file(self, name: str, extra: Mapping[str, object]) -> Path:
        job = self.job
        amount = job.microseconds * (steps_per_microsecond() if job.work == "compute" else 1)
        settings = {
            "brokers": self.brokers,
            "topic": self.topic,
            "group": self.group,
            "destination": self.destination,
            "records": job.shape.records,
            "partitions": job.shape.partitions,
            "member": 0,
            "handler": job.handler,
            "work": job.work,
            "amount": round(amount),
            "concurrency": job.concurrency or CORES,
            "ordering": job.ordering,
            "window": job.window,
            "failing_key": job.failing_key,
        }
        path = self.directory / f"{name}.job"
        return write_settings(path, settings | self.board.settings() | dict(extra))

    def spawn(
        self,
        name: str,
        command: Command,
        stdin: int = subprocess.DEVNULL,
        stdout: int | None = None,
    ) -> Process:
        """Starts a process whose failure fails the run."""
        process = Process(command, self.directory / f"{name}.log", stdin, stdout)
        self.callback(process.kill)
        self._watched.append(process)
        return process

    def start(self, member: int = 0) -> Process:
        return self.contender.start(self, member)

    def produce(self) -> Process:
        settings = generator_settings(self.job.shape, self.job.rate) | self.sent.settings()
        return self.spawn("producer", [TOOL, "generate", self.job_file("producer", settings)])

    def release(self, process: Process) -> None:
        """Asks a process to stop, and no longer minds how it ends."""
        self._watched.remove(process)
        process.terminate()

    def wait(self, what: str, condition: Callable[[], object], interval: float = 0.02) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS * max(1, self.options.scale)
        deadline += self.options.seconds + self.options.warm
        while not condition():
            for process in self._watched:
                process.running()
            if time.monotonic() > deadline:
                raise RunFailed(f"gave up waiting for {what}")
            time.sleep(interval)

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait("the time to pass", lambda: time.monotonic() >= end)

    def _board(self, name: str) -> Board:
        # Twice the records, for a contender that repeats some.
        traced = 2 * self.job.shape.records if self.job.rate else 0
        return Board(self.directory / name, self.job.shape.keys, traced)
