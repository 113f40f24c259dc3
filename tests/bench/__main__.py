"""Measures Penstock on real Kafka, beside bare loops and other frameworks."""

import argparse
import subprocess
import sys
import time
from dataclasses import fields
from pathlib import Path

from support.broker import shared_broker
from support.build import ROOT

from bench import chart, fresh, report, results, rounds, rows
from bench.options import Options
from bench.paths import OUTPUT
from bench.row import Row
from bench.topics import Topics


class Assign(argparse.Action):
    """Collects NAME=VALUE arguments in a dictionary."""

    def __call__(
        self, parser: argparse.ArgumentParser, space: argparse.Namespace, text: object, *_: object
    ) -> None:
        name, equals, value = str(text).partition("=")
        if not equals:
            parser.error(f"expected NAME=VALUE, not {text}")
        setattr(space, self.dest, getattr(space, self.dest) | {name: value})


def parser() -> argparse.ArgumentParser:
    result = argparse.ArgumentParser("./dev bench", description=__doc__)
    result.set_defaults(**vars(Options()))
    add = result.add_argument_group("what to run").add_argument
    add("rows", nargs="*", metavar="ROW", help="a name, a family such as memory, or a pattern")
    add("--fresh", nargs=2, type=int, metavar=("SEED", "COUNT"), help="rows drawn from seeds")
    add("--against", nargs="*", metavar="RIVAL", help="only these rivals; `peer` is every peer")
    add("--best-peer", action="store_true", help="after one round, keep only the best peer")
    add("--rounds", type=int, default=5, help="default: %(default)s")
    add("--seconds", type=float, help="time limit of a run; default: %(default)s")
    add("--warm", type=float, help="seconds of warm-up for a JVM; default: %(default)s")
    add("--scale", type=float, help="multiplies the records in each topic")
    add("--seed", type=int, help="of the generated topics")
    add("--smoke", action="store_true", help="a brief pass of Penstock's side, on tiny topics")

    add = result.add_argument_group("experiments, whose figures are not saved").add_argument
    add("--set", dest="pipeline", action=Assign, metavar="KEY=VALUE", help="e.g. window.bytes=8MiB")
    add(
        "--client",
        action=Assign,
        metavar="NAME=VALUE",
        help="a setting of the rivals; see peers.py",
    )
    add("--rivals-only", action="store_true", help="leave Penstock out")
    add("--penstock", type=Path, metavar="BINARY", help="in place of the release build")
    add("--baseline", type=Path, metavar="BINARY", help="another build as a rival, without --set")
    add("--attach", metavar="COMMAND", help="beside Penstock, e.g. 'perf record -g -p {pid}'")

    add = result.add_argument_group("other").add_argument
    add("--keep", action="store_true", help="keep YAML and logs, and print Penstock's command")
    add("--results", type=Path, default=OUTPUT / "results.json", metavar="FILE")
    add("--list", action="store_true", help="describe the rows and their rivals")
    add("--prepare", action="store_true", help="only generate topics and build the peers")
    add("--report", action="store_true", help="only print the tables of the saved results")
    add("--publish", action="store_true", help="only redraw tables and chart in docs/")
    add("--clean", action="store_true", help="only delete the generated topics")
    return result


def selected(arguments: argparse.Namespace) -> list[Row]:
    seed, count = arguments.fresh or (0, 0)
    patterns = arguments.rows + [f"{fresh.PREFIX}{seed + index}" for index in range(count)]
    chosen = rows.select(patterns or (rows.SMOKE if arguments.smoke else ["*"]))
    known = {"peer", *(name for row in rows.ROWS for name in row.rivals)}
    if unknown := set(arguments.against or ()) - known:
        raise LookupError(f"no rival is called {unknown.pop()}; --list shows them")
    return chosen


def redraw(file: Path, publish: bool) -> None:
    saved = results.load(file)
    if not saved:
        sys.exit(f"{file} holds no results")
    names = {measured.row for measured in saved}
    drawn = sorted(name for name in names if name.startswith(fresh.PREFIX))
    measured = [results.RowResults(row, saved) for row in rows.select(["*", *drawn])]
    measured = [each for each in measured if each.contenders]
    text = report.markdown(measured)
    folder = ROOT / "docs" if publish else file.parent
    (folder / "performance.svg").write_text(chart.svg(measured))
    if publish:
        picture = "![Penstock against each rival](performance.svg)"
        page = f"Measured on {report.hardware()}\n\n{picture}\n\n{text}"
        report.publish(folder / "performance.md", page)
    print(text)


def schedule_of(arguments: argparse.Namespace) -> rounds.Schedule:
    describe = ["git", "describe", "--always", "--dirty"]
    commit = subprocess.run(describe, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    return rounds.Schedule(
        invocation=f"{time.strftime('%FT%T')} {commit}".strip(),
        rounds=1 if arguments.smoke else arguments.rounds,
        against=(arguments.against or []) if arguments.smoke else arguments.against,
        best_peer=arguments.best_peer,
        rivals_only=arguments.rivals_only,
    )


def benchmark(chosen: list[Row], arguments: argparse.Namespace) -> int:
    if arguments.smoke:
        arguments.seconds, arguments.warm = 1, 0
    options = Options(**{each.name: getattr(arguments, each.name) for each in fields(Options)})
    schedule = schedule_of(arguments)
    topics = Topics(shared_broker())
    for row in chosen:
        rounds.prepare(row, schedule, topics, options)
    if arguments.prepare:
        return 0
    done = []
    for row in chosen:
        print(f"{row.name}: {row.description}", file=sys.stderr)
        for measured in rounds.measure(row, schedule, topics, options):
            done.append(measured)
            if not (options.experimental or schedule.rivals_only):
                results.append(arguments.results, measured)
    print(report.markdown([results.RowResults(row, done) for row in chosen]))
    return any(measured.failures for measured in done)


def main() -> int:
    command_line = parser()
    arguments = command_line.parse_args()
    try:
        chosen = selected(arguments)
    except LookupError as error:
        command_line.error(str(error))
    if arguments.list:
        lines = ([row.name, row.description, ", ".join(row.rivals)] for row in chosen)
        print(report.table(["Row", "Workload", "Rivals"], lines))
    elif arguments.report or arguments.publish:
        redraw(arguments.results, arguments.publish)
    elif arguments.clean:
        topics = Topics(shared_broker())
        topics.delete(topics.existing())
    else:
        return benchmark(chosen, arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())
