"""A fresh topic, with a ledger of every record that the broker acknowledged."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import Event
from typing import NamedTuple

from confluent_kafka import KafkaError, Message, Producer, TopicPartition
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
)
from confluent_kafka.cimpl import NewPartitions, NewTopic

from support.background import in_background
from support.cluster import Cluster, Settings, fresh_name
from support.waiting import PATIENCE


class Record(NamedTuple):
    """A record to produce. The scripted plugin reads `value` as its script."""

    key: str | bytes | None = None
    value: str | bytes | None = ""
    partition: int = -1  # Chosen from the key, as Java would.
    headers: list[tuple[str, str | bytes | None]] | None = None
    timestamp: int = 0  # The time of sending.


class Written(NamedTuple):
    partition: int
    offset: int
    key: bytes | None


def keyed(count: int, keys: int = 100, value: str = "") -> Iterator[Record]:
    """`count` records that cycle through `keys` keys."""
    return (Record(f"key-{i % keys}", value) for i in range(count))


def distinct(*values: str, partition: int = 0) -> list[Record]:
    """One record for each value, in one partition, with no key in common."""
    return [Record(fresh_name("key"), value, partition) for value in values]


def spread(partitions: int, each: int, value: str = "") -> list[Record]:
    """`each` records in every partition, with no key in common."""
    return [Record(f"key-{i}", value, p) for i in range(each) for p in range(partitions)]


class Topic:
    def __init__(
        self, cluster: Cluster, partitions: int = 1, config: Settings | None = None, name: str = ""
    ) -> None:
        self.cluster = cluster
        self.partitions = partitions
        self.name = name or fresh_name("topic")
        self.ledger: list[Written] = []
        self._errors: list[KafkaError] = []
        request = NewTopic(self.name, partitions, config=config or {})
        cluster.admin.create_topics([request])[self.name].result()
        self.log_ends()

    def produce(self, records: Iterable[Record], producer: Producer | None = None) -> None:
        """Returns once all are acknowledged."""
        producer = self._producer if producer is None else producer
        for index, (key, value, partition, headers, timestamp) in enumerate(records, 1):
            producer.produce(
                self.name,
                value,
                key,
                partition,
                on_delivery=self._delivered,
                timestamp=timestamp,
                headers=headers or [],
            )
            if index % 20_000 == 0:
                producer.flush(PATIENCE)
        assert producer.flush(PATIENCE) == 0 and not self._errors, self._errors

    @contextmanager
    def traffic(self, records: Iterable[Record], per_second: int) -> Iterator[None]:
        """Produces in the background, at no more than the given rate, until the block ends."""
        source, ticks = iter(records), min(per_second, 20)

        def run(stop: Event) -> None:
            while not stop.wait(1 / ticks):
                self.produce(itertools.islice(source, per_second // ticks))

        with in_background(run):
            yield

    def log_ends(self) -> list[int]:
        return self.cluster.log_ends(self.name, self.partitions)

    def read(self) -> list[Message]:
        return self.cluster.read(self.name, [0] * self.partitions)

    def grow(self, partitions: int) -> None:
        request = NewPartitions(self.name, partitions)
        self.cluster.admin.create_partitions([request])[self.name].result()
        self.partitions = partitions
        self.log_ends()
        vars(self).pop("_producer", None)  # It would not see the new partitions for minutes.

    def configure(self, key: str, value: str) -> None:
        entry = ConfigEntry(key, value, incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("topic", self.name, incremental_configs=[entry])
        self.cluster.admin.incremental_alter_configs([resource])[resource].result()

    def trim(self, offset: int, partition: int = 0) -> None:
        """Deletes the records below `offset`, as retention would."""
        request = TopicPartition(self.name, partition, offset)
        self.cluster.admin.delete_records([request])[request].result()
        self.ledger = [w for w in self.ledger if w.partition != partition or w.offset >= offset]

    def delete(self) -> None:
        vars(self).pop("_producer", None)
        self.cluster.admin.delete_topics([self.name])[self.name].result()

    @cached_property
    def _producer(self) -> Producer:
        producer = self.cluster.producer()
        producer.list_topics(self.name, PATIENCE)  # Or the first record waits up to a second.
        return producer

    def _delivered(self, error: KafkaError | None, message: Message) -> None:
        if error:
            self._errors.append(error)
        else:
            partition, offset = message.partition(), message.offset()
            assert partition is not None and offset is not None
            self.ledger.append(Written(partition, offset, message.key()))
