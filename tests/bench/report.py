"""The results as Markdown tables."""

import os
import platform
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bench.results import RowResults
from bench.row import FIGURES, SUBJECT, Target
from bench.run import CORES

# What the method asks of a figure. The report says where it has less.
ENOUGH_ROUNDS = 5
ENOUGH_SECONDS = 4.9


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def median(values: Sequence[float]) -> str:
    return number(statistics.median(values)) if values else ""


def with_range(values: Sequence[float]) -> str:
    if len(values) < 2:
        return median(values)
    return f"{median(values)} ({number(min(values))} to {number(max(values))})"


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    cells = [header, ["---"] * len(header), *lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def describe(results: RowResults, target: Target) -> str:
    label = FIGURES[target.figure].label
    if target.against is None:
        return label
    rival = results.rival_of(target) or "the best peer"
    return f"{label}, {'ratio to' if target.by == 'ratio' else 'above'} {rival}"


def target_lines(results: RowResults) -> Iterator[list[str]]:
    for target in results.row.targets:
        sign = "≥" if FIGURES[target.figure].higher_is_better else "≤"
        yield [
            results.row.name,
            describe(results, target),
            with_range(results.reached(target)),
            f"{sign} {number(target.bound)}",
            results.verdict(target),
        ]


def notes(results: RowResults, name: str) -> Iterator[str]:
    rounds = results.rounds(name)
    if len(rounds) < ENOUGH_ROUNDS:
        yield f"{len(rounds)} of {ENOUGH_ROUNDS} rounds"
    if (seconds := results.values(name, "seconds")) and statistics.median(seconds) < ENOUGH_SECONDS:
        yield f"ran {median(seconds)} s"
    if rounds[0].scale != 1:
        yield f"topic scaled by {rounds[0].scale:g}"
    if failures := results.failures(name):
        yield f"{len(failures)} failed"


def contender_lines(results: RowResults) -> Iterator[list[str]]:
    headline = results.row.headline
    for name in results.contenders:
        value = median(results.values(name, headline))
        yield [
            results.row.name,
            name,
            value and f"{value} {FIGURES[headline].label}",
            with_range(results.paired(name, headline)) if name != SUBJECT else "",
            *(median(results.values(name, each)) for each in ("cpu_us", "rss_mib", "start_ms")),
            "; ".join(notes(results, name)),
        ]


def markdown(rows: Sequence[RowResults]) -> str:
    targets = table(
        ["Row", "Figure", "Median (range)", "Target", "Result"],
        (line for results in rows for line in target_lines(results)),
    )
    header = ["Row", "Contender", "Median", "Penstock's ratio to it (range)", "CPU µs a record"]
    contenders = table(
        [*header, "Peak RSS MiB", "First record ms", "Notes"],
        (line for results in rows for line in contender_lines(results)),
    )
    return f"{targets}\n{contenders}"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor = model[1] if model else platform.machine()
    return f"{CORES} cores ({processor}) and {memory:.0f} GiB, shared with the broker."


def publish(page: Path, text: str) -> None:
    """Replaces the part of a page between its two markers."""
    before, start, rest = page.read_text().partition("<!-- results -->\n")
    _, end, after = rest.partition("<!-- end of results -->\n")
    if not end:
        raise ValueError(f"{page} has lost the markers around its results")
    page.write_text(before + start + text + end + after)
