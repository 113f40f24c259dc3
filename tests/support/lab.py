"""Owns what one test starts, and clears it away."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from confluent_kafka import KafkaException

from support.cluster import Cluster, Settings
from support.group import Group
from support.proxy import Proxy
from support.topic import Topic
from support.worker import SANITIZER_REPORT, Worker


class Lab:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.cluster = cluster
        self.folder = folder
        self.topics: list[Topic] = []
        self.workers: list[Worker] = []
        self.proxies: list[Proxy] = []

    def topic(self, partitions: int = 1, config: Settings | None = None, name: str = "") -> Topic:
        self.topics.append(Topic(self.cluster, partitions, config, name))
        return self.topics[-1]

    def group(self, name: str = "") -> Group:
        return Group(self.cluster, name)

    def proxy(self) -> Proxy:
        self.proxies.append(Proxy(self.cluster.address))
        return self.proxies[-1]

    def settings(self, **pipelines: Settings) -> Settings:
        """A whole configuration around the given pipelines."""
        return {
            "kafka": {"brokers": self.cluster.address},
            "pipelines": pipelines,
            "http": {"listen": "127.0.0.1:0"},
        }

    def run(
        self, settings: Settings | str, *arguments: str, environment: dict[str, str] | None = None
    ) -> Worker:
        home = self.folder / f"worker-{len(self.workers)}"
        self.workers.append(Worker(home, settings, arguments, environment))
        return self.workers[-1]

    def logs(self) -> Sequence[tuple[str, str]]:
        """A title and the end of the log, for the latest workers."""
        return [
            (f"{w.home.name} (exit code {w.process.poll()})", "\n".join(w.log.splitlines()[-60:]))
            for w in self.workers[-8:]
        ]

    def close(self) -> None:
        for worker in self.workers:
            worker.kill()
        for proxy in self.proxies:
            proxy.close()
        for topic in self.topics:
            with suppress(KafkaException):  # The test may have deleted it.
                topic.delete()
        for worker in self.workers:
            assert not SANITIZER_REPORT.search(worker.log), worker.log
