"""One group running the scripted plugin over topics, and the verdict on all that it did."""

import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from support.build import CHECKER, library
from support.cluster import Settings, fresh_name
from support.group import Member
from support.journal import Call, count_calls, read_calls
from support.lab import Lab
from support.proxy import Proxy
from support.topic import Topic
from support.waiting import PATIENCE, wait_until
from support.worker import Worker

# The three ways in which a group can rebalance, as values of `assignor`.
PROTOCOLS: dict[str, Any] = {
    "eager": "range",
    "cooperative": "cooperative-sticky",
    "kip848": {"broker": "uniform"},
}
# A static member's successor takes over at once, where another would wait out the dead session.
STATIC = {"group.instance.id": "only"}
MILLISECOND = 1_000_000


def merged(base: Settings, changes: Settings) -> Settings:
    """Lays `changes` over `base`, map by map. None removes a key."""
    result = base | changes
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            result[key] = merged(base[key], value)
    return {key: value for key, value in result.items() if value is not None}


class Scenario:
    """`pipeline` holds the keys of a pipeline, laid over defaults that make a test quick.

    `plugin` is single, batch, async or hooked, and `script` runs ahead of each record's own: see
    scripted/script.hpp.
    """

    def __init__(
        self, lab: Lab, *topics: Topic, plugin: str = "single", script: str = "", **pipeline: Any
    ) -> None:
        self.lab = lab
        self.topics = list(topics)
        self.group = lab.group()
        self.dead_letters: Topic | None = None
        self.gates = lab.folder / fresh_name("gates")
        self.gates.mkdir(parents=True)
        self.workers: list[Worker] = []
        self._interruptions: list[str] = []
        config = {"journal": self._journal_name, "gates": str(self.gates), "script": script}
        if plugin == "batch":
            config["ordering"] = pipeline.get("ordering", "key")
        defaults = {
            "group": self.group.name,
            "topics": [topic.name for topic in topics],
            "handler": {"plugin": library(f"scripted_{plugin}"), "config": config},
            "concurrency": 4,
            "commit": {"interval": "50ms"},
            "retry": {"backoff": "10ms", "max_backoff": "100ms"},
        }
        self._pipeline = merged(defaults, pipeline)

    def pipeline(self, **changes: Any) -> Settings:
        pipeline = merged(self._pipeline, changes)
        if isinstance(pipeline.get("assignor"), dict) or "assign" in pipeline:
            return pipeline  # Only a classic member chooses its heartbeats.
        heartbeats = {"heartbeat.interval.ms": 100, "session.timeout.ms": 10_000}
        return merged({"properties": heartbeats}, pipeline)

    def start(
        self, *arguments: str, top: Settings | None = None, via: Proxy | None = None, **changes: Any
    ) -> Worker:
        """Starts a member. `changes` apply to its pipeline, and `top` to the whole file."""
        settings = merged(self.lab.settings(test=self.pipeline(**changes)), top or {})
        if via:
            settings["kafka"]["brokers"] = via.address
        self.workers.append(self.lab.run(settings, *arguments))
        return self.workers[-1]

    def run_to_end(self, **changes: Any) -> Worker:
        worker = self.start("--until-end", **changes)
        assert worker.wait() == 0
        return worker

    def use_dead_letters(
        self, partitions: int = 1, config: Settings | None = None, name: str = ""
    ) -> Topic:
        """Makes the dead-letter topic. The broker's timestamps tell when each copy was safe."""
        config = {"message.timestamp.type": "LogAppendTime", **(config or {})}
        self.dead_letters = self.lab.topic(partitions, config, name)
        self._pipeline = merged(self._pipeline, {"dead_letter": {"topic": self.dead_letters.name}})
        return self.dead_letters

    def open(self, *gates: str) -> None:
        for gate in gates:
            (self.gates / gate).touch()

    def crash(self, worker: Worker) -> None:
        """Kills it, and so allows the repeats that a crash may cause."""
        worker.kill()
        self._interruptions.append(f"crash {self.workers.index(worker)} {time.time_ns()}")

    def lost(self, worker: Worker) -> None:
        """Allows for the calls that it began up to now on partitions that were taken from it."""
        self._interruptions.append(f"loss {self.workers.index(worker)} {time.time_ns()}")

    def calls(self, *workers: Worker) -> list[Call]:
        """The calls that have begun, oldest first, in these workers or in all."""
        journals = map(self._journal, workers or self.workers)
        return sorted(call for journal in journals for call in read_calls(journal))

    def call_count(self, *workers: Worker) -> int:
        return sum(count_calls(self._journal(worker)) for worker in workers or self.workers)

    def started(self, *workers: Worker) -> list[int]:
        """The offset of each call, in ascending order."""
        return sorted(call.offset for call in self.calls(*workers))

    def done(self, *workers: Worker) -> list[int]:
        """The offset of each call that succeeded, in ascending order."""
        return sorted(call.offset for call in self.calls(*workers) if call.done)

    def wait_calls(self, count: int, *workers: Worker) -> None:
        __tracebackhide__ = True
        wait_until(lambda: self.call_count(*workers) >= count, f"{count} calls")

    def wait_settled(self, members: int) -> list[Member]:
        return self.group.wait_settled(members, *self.topics)

    def wait_checkpoint(
        self, offset: int, finished: Iterable[int] = (), partition: int = 0
    ) -> None:
        """Waits for a commit of the first topic at `offset`, with these offsets in its metadata."""
        __tracebackhide__ = True
        wanted = (offset, list(finished))
        wait_until(lambda: self.group.checkpoint(self.topics[0], partition) == wanted, f"{wanted}")

    def visitor(self) -> AbstractContextManager[None]:
        assignor = self._pipeline.get("assignor", "cooperative-sticky")
        return self.group.visitor(assignor, *self.topics)

    def rebalance_twice(self, members: int = 1) -> None:
        """Has a visitor join the group's `members`, and leave again."""
        with self.visitor():
            self.wait_settled(members + 1)
        self.wait_settled(members)

    def finish(self, *allowances: str, timeout: float = PATIENCE) -> None:
        """Waits for a lag of zero, stops the members that still run, and checks."""
        __tracebackhide__ = True
        self.group.wait_drained(*self.topics, timeout=timeout)
        for worker in self.workers:
            if worker.running:
                worker.stop()
        self.check(*allowances)

    def check(self, *allowances: str) -> None:
        """Judges the whole run. For the allowances, see checker/main.cpp."""
        __tracebackhide__ = True
        lines = [*self._ledger(), *self._evidence(), *(f"allow {word}" for word in allowances)]
        result = subprocess.run(
            [CHECKER], input="\n".join(lines), text=True, capture_output=True, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr

    @property
    def _journal_name(self) -> str:
        return f"{self.group.name}.journal"

    def _journal(self, worker: Worker) -> Path:
        return worker.home / self._journal_name

    def _ledger(self) -> Iterator[str]:
        ordering = self._pipeline.get("ordering", "key")
        lanes: dict[bytes | None, int] = {None: 0}
        for topic in self.topics:
            for partition, end in enumerate(topic.log_ends()):
                yield f"partition {topic.name} {partition} {end}"
            for partition, offset, key in topic.ledger:
                key = key if ordering == "key" else b"" if ordering == "partition" else None
                yield f"record {topic.name} {partition} {offset} {lanes.setdefault(key, len(lanes))}"

    def _evidence(self) -> Iterator[str]:
        yield from self._interruptions
        for index, worker in enumerate(self.workers):
            if self._journal(worker).exists():
                yield f"journal {index} {self._journal(worker)}"
        # The broker rounds its times down, so a commit is dated at the end of its millisecond.
        for topic, partition, offset, metadata, at in self.group.history():
            yield f"commit {topic} {partition} {offset} {(at + 1) * MILLISECOND} {metadata}"
        for letter in self.dead_letters.read() if self.dead_letters else []:
            headers: dict[str, Any] = dict(letter.headers() or [])
            origin = (headers[f"penstock.{name}"] for name in ("topic", "partition", "offset"))
            yield f"letter {b' '.join(origin).decode()} {letter.timestamp()[1] * MILLISECOND}"
