"""Generated topics. They stay on the broker, named by their shape, for later runs to use."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from confluent_kafka.cimpl import NewTopic
from support.broker import Broker, exclusive
from support.cluster import Cluster
from support.waiting import wait_until

from bench.job import Shape, prefixed, write_settings
from bench.paths import HERE, TOOL

PREFIX = "penstock-bench-"


def generator_settings(shape: Shape, rate: int = 0) -> dict[str, object]:
    # A request for each of 10,000 records a second would queue at the broker, and hide the consumer.
    live_linger = 5 if rate >= 10_000 else 0
    producer = {
        "compression.codec": shape.codec,
        "batch.size": shape.batch_bytes,
        "batch.num.messages": 100_000,
        "linger.ms": live_linger if rate else 200,
        "socket.nagle.disable": "true",
        "queue.buffering.max.messages": max(100_000, 1000 * shape.busy_partitions),
        "queue.buffering.max.kbytes": 262_144,
    }
    derived = {"busy_partitions": shape.busy_partitions, "rate": rate}
    return asdict(shape) | derived | prefixed("producer", producer)


class Topics:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self._cluster = Cluster(broker.address)
        self._admin = self._cluster.admin
        self._ready: dict[Shape, str] = {}

    def backlog(self, shape: Shape) -> str:
        """The name of a topic of this shape, which is generated unless it is there in full."""
        if shape not in self._ready:
            recipe = repr(shape) + (HERE / "native" / "generate.cpp").read_text()
            name = PREFIX + hashlib.sha256(recipe.encode()).hexdigest()[:12]
            with exclusive(name):
                if not self._complete(name, shape):
                    self._generate(name, shape)
            self._ready[shape] = name
        return self._ready[shape]

    def create(self, name: str, partitions: int) -> None:
        """Returns once every partition answers."""
        topic = NewTopic(name, partitions, 1, config={"retention.ms": "-1"})
        self._admin.create_topics([topic])[name].result()
        # Asking for offsets before the metadata is there would cache the topic as unknown.
        wait_until(lambda: self._admin.list_topics(name).topics[name].partitions)
        self._cluster.log_ends(name, partitions)

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            self._admin.delete_topics([name])[name].result()

    def existing(self) -> list[str]:
        return [name for name in self._admin.list_topics().topics if name.startswith(PREFIX)]

    def log_bytes(self, name: str) -> int:
        """What a consumer must fetch to read the topic once."""
        return sum(segment.stat().st_size for segment in self._segments(name))

    def warm(self, name: str) -> None:
        """Reads the topic into the page cache, so that no contender pays for the broker's disk."""
        buffer = bytearray(1 << 18)
        for segment in self._segments(name):
            with segment.open("rb", buffering=0) as log:
                while log.readinto(buffer):
                    pass

    def _segments(self, name: str) -> Iterable[Path]:
        return (self.broker.home / "data").glob(f"{name}-*/*.log")

    def _complete(self, name: str, shape: Shape) -> bool:
        if name not in self.existing():
            return False
        return sum(self._cluster.log_ends(name, shape.partitions)) == shape.records

    def _generate(self, name: str, shape: Shape) -> None:
        print(f"generating {shape}", file=sys.stderr)
        self.delete({name}.intersection(self.existing()))
        self.create(name, shape.partitions)
        settings = generator_settings(shape) | {"brokers": self.broker.address, "topic": name}
        with tempfile.TemporaryDirectory() as scratch:
            job = write_settings(Path(scratch) / "job", settings)
            subprocess.run([TOOL, "generate", job], check=True)
