"""Works out from the workers' logs where the guarantees allow a repeat or an overlap.

A fault alone excuses nothing. A repeat needs a tenure that ended with no confirmed commit, and an
overlap also needs the partition to have gone to another worker while this one still held it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from support.scenario import MILLISECOND

from chaos.brokers import SESSION_SECONDS

SECOND = 1_000 * MILLISECOND
EVENT = re.compile(
    r"^(\S+) \w+ +\[\w+\] (assigned|revoked|released|lost|calls on|the last commit of) "
    r"[\w-]+/([\d,-]+)",
    re.MULTILINE,
)


class Ending(Enum):
    CLEAN = "handed over"
    ABANDONED = "lost or cut short"  # Also a drain that timed out, or an unconfirmed commit.
    KILLED = "killed"


@dataclass
class Tenure:
    """The time for which one process believed that it owned one partition, in nanoseconds."""

    worker: int
    partition: int
    start: int
    end: int
    ending: Ending


def read_tenures(worker: int, log: str, exit_code: int | None, ended_at: int) -> list[Tenure]:
    at_exit = Ending.CLEAN if exit_code == 0 else Ending.KILLED
    tenures: list[Tenure] = []
    held: dict[int, Tenure] = {}
    for stamp, event, partitions in EVENT.findall(log):
        at = round(datetime.fromisoformat(stamp).timestamp() * 1_000) * MILLISECOND
        for partition in _numbers(partitions):
            if event == "assigned":
                held[partition] = Tenure(worker, partition, at, ended_at, at_exit)
                tenures.append(held[partition])
            elif tenure := held.pop(partition, None):  # A warning comes before its "revoked".
                tenure.end = at
                tenure.ending = Ending.CLEAN if event.startswith("re") else Ending.ABANDONED
    return tenures


def interruptions(tenures: Sequence[Tenure]) -> Iterator[str]:
    """In the checker's words."""
    unclean = [(t, _stale_since(t, tenures)) for t in tenures if t.ending != Ending.CLEAN]
    for tenure, _ in unclean:
        at = _last_start(tenure, tenures)
        # The checker goes by a call's earliest interruption: so the loss is dated first, and
        # speaks for the worker's other partitions too.
        stale = [
            since
            for other, since in unclean
            if other.worker == tenure.worker and since and since <= tenure.end <= other.end
        ]
        if stale:
            yield f"loss {tenure.worker} {at - 1} {min(stale)}"
        yield f"crash {tenure.worker} {at} {tenure.start}"


def _stale_since(tenure: Tenure, tenures: Sequence[Tenure]) -> int | None:
    """From when its calls may have run beside those of the partition's true owner."""
    abandoned = tenure.ending == Ending.ABANDONED
    if abandoned and tenure.end - tenure.start < SESSION_SECONDS * SECOND:
        return tenure.start  # The assignment may have been out of date when it was taken up.
    rivals = (
        other.start
        for other in tenures
        if other.partition == tenure.partition and tenure.start < other.start < tenure.end
    )
    return min(rivals, default=tenure.end if abandoned else None)


def _last_start(tenure: Tenure, tenures: Sequence[Tenure]) -> int:
    """A thread that had claimed a record may begin its call just after the log line."""
    if tenure.ending == Ending.KILLED:
        return tenure.end
    later = (t.start for t in tenures if t.worker == tenure.worker and t.start > tenure.end)
    return min([tenure.end + SECOND, *later])


def _numbers(ranges: str) -> Iterator[int]:
    """Those of a list such as `0-3,7`."""
    for each in ranges.split(","):
        first, _, last = each.partition("-")
        yield from range(int(first), int(last or first) + 1)
