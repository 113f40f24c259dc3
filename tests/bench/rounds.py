"""Runs a row: its contenders in turn, round after round."""

import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bench.job import RunFailed
from bench.options import Options
from bench.penstock import BASELINE
from bench.report import number
from bench.results import Round, RowResults
from bench.row import PEER, SUBJECT, Entry, Row
from bench.run import Run
from bench.topics import Topics


@dataclass(frozen=True)
class Schedule:
    invocation: str
    rounds: int
    # Rivals by name, or PEER for all the peers; None for every rival.
    against: Collection[str] | None
    # After the first round, drop every peer but the best.
    best_peer: bool
    # Leave Penstock out, to tune a rival.
    rivals_only: bool


def entries(row: Row, schedule: Schedule, options: Options) -> dict[str, Entry]:
    chosen = {} if schedule.rivals_only else {SUBJECT: Entry(row.subject)}
    for name, entry in row.rivals.items():
        names = {name, PEER} if entry.contender.peer else {name}
        if schedule.against is None or names.intersection(schedule.against):
            chosen[name] = entry
    if options.baseline:
        chosen["baseline"] = Entry(BASELINE)
    return chosen


def prepare(row: Row, schedule: Schedule, topics: Topics, options: Options) -> None:
    """Does the slow set-up, so that none of it falls between two runs of a pair."""
    for contender, job in entries(row, schedule, options).values():
        contender.prepare()
        if not (job := job or row.job).rate:
            topics.backlog(options.sized(job.shape))


def measure(row: Row, schedule: Schedule, topics: Topics, options: Options) -> Iterator[Round]:
    chosen = entries(row, schedule, options)
    for index in range(schedule.rounds):
        measured = Round(row.name, schedule.invocation, options.scale)
        # Reversing every other round cancels a steady drift in the machine's speed.
        for name, entry in list(chosen.items())[:: -1 if index % 2 else 1]:
            try:
                with Run(entry.contender, entry.job or row.job, topics, options) as run:
                    figures = row.measure(run)
                measured.runs[name] = figures
                outcome = " ".join(f"{key}={number(value)}" for key, value in figures.items())
            except RunFailed as failure:
                measured.failures[name] = str(failure)
                outcome = f"FAILED: {failure}"
            print(f"{row.name} {index + 1}/{schedule.rounds} {name}: {outcome}", file=sys.stderr)
        yield measured
        if schedule.best_peer and (best := RowResults(row, [measured]).best_peer()):
            chosen = {
                name: entry
                for name, entry in chosen.items()
                if name == best or not entry.contender.peer
            }
