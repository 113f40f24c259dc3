"""Penstock as a contender: the release binary, a YAML file, a loaded plugin, and a scraper."""

import copy
import http.client
import re
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]
from support.build import BUILD, library

from bench.job import RunFailed
from bench.process import Process
from bench.run import Contender, Run

SCRAPE_SECONDS = 1


def handler(run: Run, job_file: Path) -> dict[str, object]:
    columns = {"part": "partition", "place": "offset", "id": "key", "label": "/n"}
    builtins: dict[str, dict[str, object]] = {
        "jsonl": {},
        "http": {"url": run.destination},
        "forward": {"topic": run.destination},
        "postgres": {
            "dsn": run.destination,
            "table": "bench",
            "columns": columns,
            "conflict": ["part", "place"],
        },
    }
    if run.contender is EMBEDDED:
        return {"plugin": "lambda"}
    if run.job.builtin:
        return {"plugin": run.job.builtin, "config": builtins[run.job.builtin]}
    return {"plugin": library(f"bench_{run.job.handler}"), "config": {"job": str(job_file)}}


def override(pipeline: dict[str, Any], path: str, value: str) -> None:
    """`path` is a key, or a key and one below it; the latter may itself hold dots."""
    key, _, below = path.partition(".")
    if below:
        pipeline.setdefault(key, {})[below] = value
    else:
        pipeline[key] = value


def configuration(run: Run, job_file: Path, overridden: bool) -> dict[str, Any]:
    job = run.job
    pipeline = {
        "group": f"${{BENCH_GROUP:-{run.group}}}",
        "topics": [run.topic],
        "handler": handler(run, job_file),
        "ordering": job.ordering,
        "window": {"records": job.window},
        **({"concurrency": job.concurrency} if job.concurrency else {}),
        **({"batch": {"records": job.batch}} if job.handler == "batch" else {}),
        **copy.deepcopy(job.pipeline),
    }
    for path, value in run.options.pipeline.items() if overridden else ():
        override(pipeline, path, value)
    return {
        "kafka": {"brokers": run.brokers},
        "pipelines": {"bench": pipeline},
        "http": {"listen": "127.0.0.1:0" if job.scraped else "off"},
    }


def http_address(worker: Process) -> str | None:
    found = re.search(r"listening on http://([\d.]+:\d+)", worker.log.read_text(errors="replace"))
    return found[1] if found else None


def get(address: str, path: str) -> bytes:
    try:
        with closing(http.client.HTTPConnection(address, timeout=30)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            if response.status != 200:
                raise RunFailed(f"{path} answered {response.status}")
            return response.read()
    except (OSError, http.client.HTTPException) as error:
        raise RunFailed(f"{path} did not answer: {error}") from error


@contextmanager
def scraping(worker: Process) -> Iterator[None]:
    """A scrape that fails while the worker serves fails the run."""
    stopped = threading.Event()

    def scrape() -> None:
        while not stopped.wait(SCRAPE_SECONDS):
            try:
                if address := http_address(worker):
                    get(address, "/metrics")
            except RunFailed:
                # A worker that was told to leave closes its port just before it exits.
                if not stopped.wait(SCRAPE_SECONDS) and worker.running():
                    raise

    with ThreadPoolExecutor(1) as pool:
        scraper = pool.submit(scrape)
        try:
            yield
        finally:
            stopped.set()
        scraper.result()


@contextmanager
def attached(command: str, worker: Process) -> Iterator[None]:
    """Runs a profiler beside the worker, and interrupts it at the end so that it saves its data."""
    with subprocess.Popen(shlex.split(command.replace("{pid}", str(worker.pid)))) as profiler:
        try:
            yield
        finally:
            profiler.send_signal(signal.SIGINT)


def explain(run: Run, command: list[str | Path]) -> None:
    board = shlex.quote(str(run.board.path))
    reset = f"truncate -s 0 {board} && truncate -s {run.board.size} {board}"
    again = f"BENCH_GROUP=again-$RANDOM {shlex.join(map(str, command))}"
    print(
        f"to repeat this run (add --until-end to have it stop):\n  {reset} && {again}",
        file=sys.stderr,
    )


def launch(run: Run, member: int, program: list[str | Path], overridden: bool = True) -> Process:
    name = f"penstock-{member}"
    job_file = run.job_file(name, {"member": member})
    file = run.directory / f"{name}.yaml"
    file.write_text(yaml.safe_dump(configuration(run, job_file, overridden), sort_keys=False))
    command = [*program, file]
    if run.options.keep:
        explain(run, command)
    worker = run.spawn(name, command, stdout=run.output)
    if run.job.scraped:
        run.enter_context(scraping(worker))
    if run.options.attach and overridden:
        run.enter_context(attached(run.options.attach, worker))
    return worker


def command_line(run: Run, binary: Path) -> list[str | Path]:
    until_end = run.job.builtin in ("forward", "postgres")
    return [binary, "run", *(["--until-end"] if until_end else [])]


def start(run: Run, member: int) -> Process:
    return launch(run, member, command_line(run, run.options.penstock))


def start_baseline(run: Run, member: int) -> Process:
    assert run.options.baseline
    return launch(run, member, command_line(run, run.options.baseline), overridden=False)


PENSTOCK = Contender(start)
BASELINE = Contender(start_baseline)
EMBEDDED = Contender(lambda run, member: launch(run, member, [BUILD / "bin" / "bench_embedded"]))
