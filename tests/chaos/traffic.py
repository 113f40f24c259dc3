"""The producer and its ledger, cheap enough for millions of records."""

from array import array
from collections.abc import Iterator
from random import Random

from confluent_kafka import KafkaError, Message
from support.topic import Topic
from support.waiting import wait_until

from chaos.brokers import RECOVERY_SECONDS

# What the scripted plugin is told to do, and for how many records in 100,000.
SCRIPTS = {
    b"": 95_000,
    b"sleep=2": 2_000,
    b"sleep=300": 20,
    b"sleep=4000": 1,  # Outlasts a drain.
    b"times=1 retry": 400,
    b"times=3 retry": 50,  # No exception: it would rightly fail the rest of a batch too.
    b"times=1 unavailable=20": 50,
    b"reject": 100,
    b"|" + b"x" * 1_000: 2_376,
    b"|" + b"x" * 200_000: 3,
}
# A key is the number of its lane. Lane 0 stands for the null key, and the next few are hot.
LANES = {lane: 100 if lane < 8 else 1 for lane in range(2_000)}
MOST_UNACKNOWLEDGED = 200_000


class Traffic:
    """The producer is idempotent and never gives up, so a partition's nth record has offset n.

    The ledger therefore needs only each record's lane. `flush` holds that against the log.
    """

    def __init__(self, topic: Topic, random: Random) -> None:
        self._topic = topic
        self._random = random
        self._lanes = [array("H") for _ in range(topic.partitions)]
        self._errors: list[KafkaError] = []
        self._producer = topic.cluster.producer(
            {
                "message.timeout.ms": 0,
                "queue.buffering.max.messages": 0,
                "linger.ms": 20,
                "delivery.report.only.error": True,
                "on_delivery": self._failed,
            }
        )

    @property
    def count(self) -> int:
        return sum(map(len, self._lanes))

    def send(self, count: int) -> None:
        """Sends up to `count` records, without waiting for the brokers."""
        self._producer.poll(0)
        count = min(count, MOST_UNACKNOWLEDGED - len(self._producer))
        for lane, script in zip(self._draw(LANES, count), self._draw(SCRIPTS, count), strict=True):
            partition = self._random.randrange(len(self._lanes))
            key = b"%d" % lane if lane else None
            self._producer.produce(self._topic.name, script, key, partition)
            self._lanes[partition].append(lane)

    def flush(self) -> None:
        unsent = self._producer.flush(RECOVERY_SECONDS)
        assert unsent == 0 and not self._errors, (
            f"the producer failed: {unsent}, {self._errors[:3]}"
        )
        sent = [len(lanes) for lanes in self._lanes]
        # A broker that has just been thawed answers for a moment as the leader that it was.
        wait_until(lambda: self._topic.log_ends() == sent, f"Kafka to hold {sent} records")

    def ledger(self) -> Iterator[str]:
        """In the checker's words."""
        for partition, lanes in enumerate(self._lanes):
            name = f"{self._topic.name} {partition}"
            yield f"partition {name} {len(lanes)}"
            yield from (f"record {name} {offset} {lane}" for offset, lane in enumerate(lanes))

    def _draw[T](self, weights: dict[T, int], count: int) -> list[T]:
        return self._random.choices([*weights], [*weights.values()], k=count)

    def _failed(self, error: KafkaError | None, _message: Message) -> None:
        if error:
            self._errors.append(error)
