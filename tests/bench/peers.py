"""Other frameworks as contenders, each with the settings that suit it. Their drivers are in java/
and franz-go/; they themselves come from their registries."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

from support.broker import classpath

from bench.job import Job, prefixed
from bench.paths import HERE, OUTPUT
from bench.process import Process
from bench.run import CORES, Contender, Run

COLLECTORS = {
    "throughput": ["-XX:+UseParallelGC", "-Xms2g"],
    "latency": ["-XX:+UseZGC", "-Xms512m"],
    # Starts small and grows only under need, so that its RSS is not just a generous heap.
    "memory": ["-XX:+UseSerialGC", "-Xms32m"],
}


def fetch_sizes(job: Job) -> dict[str, object]:
    """A whole fetch is buffered, and with 1 MiB a partition the default allows 50 MiB."""
    fetch = 1 << 20 if job.goal == "memory" else 4 << 20
    return {"fetch.max.bytes": fetch, "max.partition.fetch.bytes": 1 << 18}


def java_client(job: Job) -> dict[str, object]:
    return fetch_sizes(job) | {
        "max.poll.records": 500 if job.microseconds else 2_500,
        # Leaves the socket buffer to the kernel; the default is 64 KiB.
        "receive.buffer.bytes": -1,
        # librdkafka does not check them either.
        "check.crcs": "false",
        "partition.assignment.strategy": (
            "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
        ),
    }


def parallel_consumer(job: Job) -> dict[str, object]:
    """Batches spread its cost a call over a cheap handler, but would serialise a slow one.

    With a handler that blocks, it does better when it sizes its own buffer.
    """
    blocks = job.work == "sleep" and job.handler != "async"
    buffer: dict[str, object] = {"window": 0} if blocks else {}
    return buffer | {"batch": 1 if job.work == "sleep" or job.rate else 100}


def spring(job: Job) -> dict[str, object]:
    """Its concurrency is a consumer a thread. In a rescale, three members share the partitions."""
    useful = job.shape.partitions // 3 if job.rate and job.microseconds else job.shape.partitions
    return {"consumers": min(job.concurrency or CORES, useful)}


def job_file(
    run: Run, name: str, member: int, consumer: dict[str, object], own: dict[str, object]
) -> Path:
    """An override with a dot in its name is a consumer property, and any other the driver's own."""
    settings = prefixed("consumer", consumer) | own | {"member": member}
    for key, value in run.options.client.items():
        settings[f"consumer.{key}" if "." in key else key] = value
    return run.job_file(f"{name}-{member}", settings)


@cache
def newest_jdk() -> Path:
    """Of the JDK on the PATH and those installed beside it."""
    javac = shutil.which("javac")
    if javac is None:
        raise SystemExit("the Java peers need a JDK on the PATH; or leave them out with --against")
    default = Path(javac).resolve().parents[1]

    def version(home: Path) -> int:
        found = re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text())
        return int(found[1]) if found else 0

    return max((each.parents[1] for each in default.parent.glob("*/bin/javac")), key=version)


@cache
def java_driver(name: str) -> str:
    """Compiles a driver unless it is up to date, and returns its class path."""
    folder, classes = HERE / "java" / name, OUTPUT / "java" / name
    jars = classpath(folder / "pom.xml")
    sources = [*(HERE / "java" / "common").glob("*.java"), folder / "Driver.java"]
    built = classes / "Driver.class"
    if not built.exists() or any(each.stat().st_mtime > built.stat().st_mtime for each in sources):
        javac = newest_jdk() / "bin" / "javac"
        subprocess.run([javac, "-proc:none", "-cp", jars, "-d", classes, *sources], check=True)
    return f"{classes}{os.pathsep}{jars}"


def java_peer(name: str, own_settings: Callable[[Job], dict[str, object]]) -> Contender:
    def start(run: Run, member: int) -> Process:
        file = job_file(run, name, member, java_client(run.job), own_settings(run.job))
        java = [f"{newest_jdk()}/bin/java", *COLLECTORS[run.job.goal], "-cp", java_driver(name)]
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"
        return run.spawn(file.stem, [*java, quiet, "Driver", file])

    return Contender(start, peer=True, jvm=True, prepare=lambda: java_driver(name))


@cache
def go_driver() -> Path:
    if shutil.which("go") is None:
        raise SystemExit("franz-go needs Go on the PATH; or leave it out with --against")
    binary = OUTPUT / "franz-go"
    subprocess.run(["go", "build", "-o", binary], cwd=HERE / "franz-go", check=True)
    return binary


def start_franz_go(run: Run, member: int) -> Process:
    job = run.job
    # The window is divided among the polls in flight. A live poll has only a record or two.
    polls = 250 if job.rate else 16 if job.microseconds else 4
    file = job_file(run, "franz-go", member, fetch_sizes(job), {"polls": polls})
    collector = [] if job.goal == "memory" else ["env", "GOGC=400"]
    return run.spawn(file.stem, [*collector, go_driver(), file])


PARALLEL_CONSUMER = java_peer("parallel-consumer", parallel_consumer)
SPRING = java_peer("spring", spring)
FRANZ_GO = Contender(start_franz_go, prepare=go_driver)
