"""A fresh consumer group, as the broker sees it."""

import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from threading import Event
from typing import NamedTuple

from confluent_kafka import Consumer, ConsumerGroupState, KafkaException

from support.background import in_background
from support.build import CHECKER
from support.cluster import Cluster, fresh_name
from support.topic import Topic
from support.waiting import PATIENCE, wait_until
from support.wire import Reader, commit_offset, fetch_offsets

OFFSETS_TOPIC = "__consumer_offsets"


class Commit(NamedTuple):
    topic: str
    partition: int
    offset: int
    metadata: str
    time: int = 0  # Milliseconds since the Unix epoch, when the broker took it.

    def finished(self) -> list[int]:
        """The offsets that the metadata says are finished."""
        command = [str(CHECKER), "decode", str(self.offset), self.metadata]
        return [int(word) for word in subprocess.check_output(command).split()]


class Member(NamedTuple):
    id: str
    instance_id: str | None
    partitions: list[tuple[str, int]]


class Group:
    def __init__(self, cluster: Cluster, name: str = "") -> None:
        self.cluster = cluster
        self.name = name or fresh_name("group")
        self.committed()  # The first request for a group makes the offsets topic.
        self._log_start = cluster.log_ends(OFFSETS_TOPIC, 1)

    def committed(self) -> dict[tuple[str, int], Commit]:
        def ask() -> list[list[Commit]] | None:
            with suppress(OSError):  # The coordinator may be loading, or moving.
                return [[Commit(*row) for row in fetch_offsets(self.cluster.address, self.name)]]
            return None

        [commits] = wait_until(ask, "the group's offsets")
        return {(commit.topic, commit.partition): commit for commit in commits}

    def offsets(self, topic: Topic) -> list[int | None]:
        committed = self.committed()
        commits = (committed.get((topic.name, p)) for p in range(topic.partitions))
        return [commit.offset if commit else None for commit in commits]

    def checkpoint(self, topic: Topic, partition: int = 0) -> tuple[int, list[int]] | None:
        """The committed offset, and the finished offsets beyond it."""
        commit = self.committed().get((topic.name, partition))
        return (commit.offset, commit.finished()) if commit else None

    def commit(self, topic: Topic, partition: int, offset: int, metadata: str = "") -> None:
        """Commits from outside, as an operator would. The group must have no members."""
        commit_offset(self.cluster.address, self.name, (topic.name, partition, offset, metadata))

    def history(self) -> list[Commit]:
        """Every commit that the broker took, from its own log, so that none slips past a sample."""
        commits = []
        for message in self.cluster.read(OFFSETS_TOPIC, self._log_start):
            key, value = Reader(message.key() or b""), Reader(message.value() or b"")
            if key.integer(2) > 1 or key.string() != self.name or not value.data:
                continue
            value.flexible = value.integer(2) >= 4
            offset, _leader_epoch = value.integer(8), value.integer(4)
            metadata, time = value.string(), value.integer(8)
            commits.append(Commit(key.string(), key.integer(4), offset, metadata, time))
        return commits

    def members(self) -> list[Member]:
        """Empty unless the group is stable."""
        try:
            group = self.cluster.admin.describe_consumer_groups([self.name])[self.name].result()
        except KafkaException:
            return []
        return [
            Member(
                member.member_id,
                member.group_instance_id,
                [(p.topic, p.partition) for p in member.assignment.topic_partitions],
            )
            for member in group.members
            if group.state == ConsumerGroupState.STABLE
        ]

    def wait_settled(self, count: int, *topics: Topic) -> list[Member]:
        """Waits for `count` members that own each partition of the topics exactly once."""
        wanted = sorted((topic.name, p) for topic in topics for p in range(topic.partitions))

        def settled() -> list[Member] | None:
            members = self.members()
            owned = sorted(partition for member in members for partition in member.partitions)
            return members if len(members) == count and owned == wanted else None

        return wait_until(settled, f"the group to settle with {count} members")

    @contextmanager
    def visitor(self, assignor: str | dict[str, str], *topics: Topic) -> Iterator[None]:
        """A member that takes its share of the topics, and neither handles nor commits anything."""
        if isinstance(assignor, dict):
            protocol = {"group.protocol": "consumer", "group.remote.assignor": assignor["broker"]}
        else:
            protocol = {"partition.assignment.strategy": assignor, "heartbeat.interval.ms": "100"}
        properties = {"group.id": self.name, "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        consumer = Consumer(self.cluster.properties | properties | protocol)
        consumer.subscribe([topic.name for topic in topics])

        def poll(stop: Event) -> None:
            with closing(consumer):
                while not stop.is_set():
                    consumer.poll(0.02)

        with in_background(poll):
            yield

    def wait_drained(self, *topics: Topic, timeout: float = PATIENCE) -> None:
        """Waits for a lag of zero."""
        for topic in topics:
            self._wait_drained(topic, timeout)

    def _wait_drained(self, topic: Topic, timeout: float) -> None:
        ends = topic.log_ends()
        try:
            wait_until(lambda: self.offsets(topic) == ends, "a lag of zero", timeout)
        except AssertionError as error:
            error.add_note(f"committed {self.offsets(topic)}, log ends {ends}")
            raise
