"""The results as an SVG chart: each paired comparison, on a logarithmic axis."""

import math
import statistics
from collections.abc import Iterator, Sequence
from fractions import Fraction
from html import escape

from bench.report import number
from bench.results import RowResults
from bench.row import FIGURES, SUBJECT

WIDTH, LEFT, RIGHT, TOP, LINE = 900, 400, 70, 64, 22
AHEAD, BEHIND, INK = "#1f6fb2", "#c4552d", "#24292f"
STYLE = f'font-family="sans-serif" font-size="13" fill="{INK}"'


def advantages(rows: Sequence[RowResults]) -> Iterator[tuple[str, list[float]]]:
    """Paired ratios, turned so that above 1 is always in Penstock's favour."""
    for results in rows:
        figure = FIGURES[results.row.headline]
        for rival in results.contenders:
            if rival != SUBJECT and (ratios := results.paired(rival, results.row.headline)):
                turned = ratios if figure.higher_is_better else [1 / ratio for ratio in ratios]
                yield f"{results.row.name}, {figure.label}: {rival}", turned


def text(x: float, y: float, anchor: str, content: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def stroke(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x1:.1f} {y1}L{x2:.1f} {y2}" stroke="{colour}" stroke-width="{width}"/>'


def svg(rows: Sequence[RowResults]) -> str:
    bars = list(advantages(rows))
    powers = [math.log2(ratio) for _, ratios in bars for ratio in ratios]
    low, high = math.floor(min([-1, *powers])), math.ceil(max([1, *powers]))
    bottom = TOP + LINE * len(bars)

    def x(ratio: float) -> float:
        return LEFT + (math.log2(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" {STYLE}>',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 22, "middle", "How many times better Penstock does: median and range"),
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(stroke(x(tick), TOP - 6, x(tick), bottom, INK if tick == 1 else "#d8dee4"))
        parts.append(text(x(tick), TOP - 12, "middle", f"{Fraction(tick)}×"))
    for index, (label, ratios) in enumerate(bars):
        y = TOP + LINE * index + LINE // 2
        middle = statistics.median(ratios)
        parts += [
            text(LEFT - 10, y + 4, "end", label),
            stroke(x(1), y, x(middle), y, AHEAD if middle >= 1 else BEHIND, 14),
            stroke(x(min(ratios)), y, x(max(ratios)), y, INK, 2),
            text(x(max(1, *ratios)) + 6, y + 4, "start", f"{number(middle)}×"),
        ]
    return "\n".join([*parts, "</svg>\n"])
