"""What a contender is asked to do, and on what data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Figures = dict[str, float]


class RunFailed(Exception):
    """The run has no figures."""


@dataclass(frozen=True)
class Shape:
    """The contents of a topic. Key k is in partition k modulo the number of busy partitions."""

    records: int
    partitions: int = 16
    # How many of the partitions hold records; all by default.
    busy: int | None = None
    keys: int = 100_000
    # The exponent of the keys' distribution; 0 is uniform.
    zipf: float = 0
    # At least 32, or 128 for a document.
    value_bytes: int = 100
    content: Literal["letters", "constant", "document"] = "letters"
    codec: str = "none"
    headers: int = 0
    # The most that the producer puts in one record batch.
    batch_bytes: int = 65_536
    seed: int = 1

    @property
    def busy_partitions(self) -> int:
        return self.busy or self.partitions


@dataclass(frozen=True)
class Job:
    shape: Shape
    handler: Literal["single", "batch", "async"] = "single"
    work: Literal["none", "sleep", "compute", "json"] = "none"
    # How long a call sleeps or computes.
    microseconds: int = 0
    # By default, each contender's own choice.
    concurrency: int | None = None
    ordering: str = "key"
    # The most records that may be unfinished.
    window: int = 10_000
    # The most records in one call of a batch handler.
    batch: int = 500
    failing_key: int = -1
    # Records a second from a live producer; 0 for a backlog.
    rate: int = 0
    # Run to the end of the topic, whatever the time limit.
    whole: bool = False
    # How many times the usual time limit the clock runs.
    stretch: int = 1
    # What a peer should be tuned for.
    goal: Literal["throughput", "latency", "memory"] = "throughput"
    # A built-in plugin, in place of the benchmark's.
    builtin: str | None = None
    # More of Penstock's pipeline configuration.
    pipeline: Mapping[str, object] = field(default_factory=dict)
    scraped: bool = True


def write_settings(path: Path, settings: Mapping[str, object]) -> Path:
    """Writes the `name=value` file that every driver takes as its argument."""
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return path


def prefixed(prefix: str, settings: Mapping[str, object]) -> dict[str, object]:
    return {f"{prefix}.{name}": value for name, value in settings.items()}
