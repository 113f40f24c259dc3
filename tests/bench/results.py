"""Measured rounds, the file in which they accumulate, and the statistics over them."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.job import Figures
from bench.row import FIGURES, PEER, SUBJECT, Row, Target


@dataclass
class Round:
    """One run of each contender in a row, close together in time."""

    row: str
    # Rounds of one invocation share this: its start and the commit that it measured.
    invocation: str
    scale: float
    runs: dict[str, Figures] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def load(path: Path) -> list[Round]:
    return [Round(**saved) for saved in json.loads(path.read_text())] if path.exists() else []


def append(path: Path, new: Round) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps([asdict(saved) for saved in (*load(path), new)], indent=1))
    draft.replace(path)


class RowResults:
    """The code changes between invocations, so only the latest to run a contender speaks for it."""

    def __init__(self, row: Row, rounds: Iterable[Round]) -> None:
        self.row = row
        self._rounds = [measured for measured in rounds if measured.row == row.name]

    @property
    def contenders(self) -> list[str]:
        names = (name for each in self._rounds for name in (*each.runs, *each.failures))
        return sorted(set(names), key=lambda name: (name != SUBJECT, name))

    def rounds(self, name: str) -> list[Round]:
        entered = [each for each in self._rounds if name in each.runs or name in each.failures]
        return [each for each in entered if each.invocation == entered[-1].invocation]

    def failures(self, name: str) -> list[str]:
        return [each.failures[name] for each in self.rounds(name) if name in each.failures]

    def values(self, name: str, figure: str) -> list[float]:
        runs = (each.runs.get(name, {}) for each in self.rounds(name))
        return [run[figure] for run in runs if figure in run]

    def paired(self, rival: str, figure: str, by: str = "ratio") -> list[float]:
        """Penstock's figure against the rival's, in each round that both completed."""
        both = (each.runs for each in self.rounds(rival) if {SUBJECT, rival} <= each.runs.keys())
        pairs = [(runs[SUBJECT][figure], runs[rival][figure]) for runs in both]
        if by == "difference":
            return [ours - theirs for ours, theirs in pairs]
        return [ours / theirs for ours, theirs in pairs if theirs]

    def best_peer(self) -> str | None:
        headline = self.row.headline
        peers = [name for name, entry in self.row.rivals.items() if entry.contender.peer]
        ratios = {name: self.paired(name, headline) for name in peers}
        # One that never gave a figure may well be the best: it can outrun its own warm-up.
        if any(self.failures(name) and not ratios[name] for name in peers):
            return None
        medians = {name: statistics.median(each) for name, each in ratios.items() if each}
        closest = min if FIGURES[headline].higher_is_better else max
        return closest(medians, key=medians.__getitem__) if medians else None

    def rival_of(self, target: Target) -> str | None:
        return self.best_peer() if target.against == PEER else target.against

    def reached(self, target: Target) -> list[float]:
        if target.against is None:
            return self.values(SUBJECT, target.figure)
        rival = self.rival_of(target)
        return self.paired(rival, target.figure, target.by) if rival else []

    def verdict(self, target: Target) -> str:
        if self.failures(SUBJECT):
            return "**failed**"
        if not (values := self.reached(target)):
            return "not measured"
        # One repeated record is one too many, whatever the other rounds did.
        value = max(values) if target.bound == 0 else statistics.median(values)
        higher = FIGURES[target.figure].higher_is_better
        return (
            "met" if (value >= target.bound if higher else value <= target.bound) else "**missed**"
        )
