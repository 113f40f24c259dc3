"""The tests' own clients of a Kafka cluster."""

import secrets
from contextlib import closing
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]

from support.waiting import PATIENCE, wait_until

type Settings = dict[str, Any]


def fresh_name(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(5)}"


class Cluster:
    def __init__(self, address: str, properties: Settings | None = None) -> None:
        self.address = address
        self.properties = {"bootstrap.servers": address, "log_level": 2, **(properties or {})}
        self.admin = AdminClient(self.properties)

    def producer(self, properties: Settings | None = None) -> Producer:
        """Idempotent, so that the log holds exactly what was acknowledged."""
        defaults = {
            "enable.idempotence": True,
            "partitioner": "murmur2_random",
            "message.max.bytes": 1_040_000,
            "retry.backoff.ms": 20,
        }
        return Producer(self.properties | defaults | (properties or {}))

    def log_ends(self, topic: str, partitions: int) -> list[int]:
        """Waits for every partition to have a leader."""
        latest = OffsetSpec.latest()  # type: ignore[no-untyped-call]
        wanted = {TopicPartition(topic, p): latest for p in range(partitions)}

        def ask() -> list[int] | None:
            try:
                self.admin.list_topics(topic, PATIENCE)  # Or it remembers a new topic as missing.
                answers = self.admin.list_offsets(wanted)
                return [answers[partition].result().offset for partition in wanted]
            except KafkaException:
                return None

        return wait_until(ask, f"the log ends of {topic}")

    def read(self, topic: str, starts: list[int]) -> list[Message]:
        """Everything from an offset in each partition to its end, with no group membership."""
        properties = {
            "group.id": "reader",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
            "fetch.wait.max.ms": 10,
            "fetch.queue.backoff.ms": 10,
        }
        messages, unread = [], set(range(len(starts)))
        with closing(Consumer(self.properties | properties)) as consumer:
            consumer.assign([TopicPartition(topic, p, start) for p, start in enumerate(starts)])
            while unread:
                message = consumer.poll(PATIENCE)
                assert message is not None, f"{topic} could not be read"
                if (error := message.error()) is None:
                    messages.append(message)
                elif error.code() == KafkaError._PARTITION_EOF:
                    unread -= {message.partition()}
                else:
                    raise KafkaException(error)
        return messages
