"""A row of the table: who is compared with whom, how, and what Penstock must reach."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bench.job import Figures, Job
from bench.penstock import PENSTOCK
from bench.run import Contender, Run
from bench.throughput import throughput

# The name of a row's own contender in the results.
SUBJECT = "penstock"
# As a target's rival: whichever peer did best on the row's headline figure.
PEER = "peer"


class Figure(NamedTuple):
    label: str
    higher_is_better: bool = False


FIGURES = {
    "rate": Figure("records/s", higher_is_better=True),
    "cpu_us": Figure("CPU µs a record"),
    "rss_mib": Figure("peak RSS MiB"),
    "start_ms": Figure("ms to first record"),
    "of_limit": Figure("share of the limit", higher_is_better=True),
    "busy": Figure("share of time busy", higher_is_better=True),
    "fetched": Figure("bytes fetched a byte handled"),
    "cores": Figure("cores used"),
    "idle_cores": Figure("cores used when idle"),
    "p99_ms": Figure("p99 latency ms"),
    "stayed_ms": Figure("pause ms, partition stayed"),
    "moved_ms": Figure("pause ms, partition moved"),
    "repeats": Figure("repeated records"),
    "scrape_ms": Figure("ms a scrape"),
    "status_ms": Figure("ms for `penstock status`"),
}


@dataclass(frozen=True)
class Target:
    """A bound on a figure, or on how it compares with a rival's, in the figure's good direction."""

    figure: str
    bound: float
    against: str | None = None
    by: Literal["ratio", "difference"] = "ratio"


class Entry(NamedTuple):
    contender: Contender
    # By default, the row's.
    job: Job | None = None


@dataclass(frozen=True)
class Row:
    name: str
    description: str
    job: Job
    targets: Sequence[Target] = ()
    rivals: Mapping[str, Entry] = field(default_factory=dict)
    measure: Callable[[Run], Figures] = throughput
    # The figure on which contenders are compared.
    headline: str = "rate"
    subject: Contender = PENSTOCK
