"""A pipeline that runs a built-in plugin, and the topics around it."""

from collections.abc import Iterable

from support.cluster import Settings
from support.lab import Lab
from support.topic import Record
from support.worker import Worker


class BuiltIn:
    def __init__(
        self, lab: Lab, plugin: str, config: Settings, partitions: int = 1, **options: object
    ) -> None:
        self.lab = lab
        self.topic, self.dead_letters, self.group = lab.topic(partitions), lab.topic(), lab.group()
        self.pipeline = {
            "group": self.group.name,
            "topics": [self.topic.name],
            "handler": {"plugin": plugin, "config": config},
            "dead_letter": {"topic": self.dead_letters.name},
            "retry": {"backoff": "20ms", "max_backoff": "500ms"},
            "commit": {"interval": "100ms"},
            **options,
        }

    def start(self, *arguments: str, environment: dict[str, str] | None = None) -> Worker:
        settings = self.lab.settings(main=self.pipeline)
        return self.lab.run(settings, *arguments, environment=environment)

    def run(self, records: Iterable[Record]) -> Worker:
        """Produces the records, and runs a worker until it has finished them all."""
        self.topic.produce(records)
        worker = self.start("--until-end")
        assert worker.wait() == 0
        return worker

    def wait_drained(self) -> None:
        self.group.wait_drained(self.topic)

    def errors(self) -> dict[int, str]:
        """Why each dead letter is one, by its record's offset."""
        found = {}
        for letter in self.dead_letters.read():
            headers: Settings = dict(letter.headers() or [])
            found[int(headers["penstock.offset"])] = headers["penstock.error"].decode()
        return found
