"""How long it takes to look at a running worker."""

import statistics
import subprocess
import time
from collections.abc import Callable

from bench.job import Figures, RunFailed
from bench.penstock import get, http_address
from bench.run import Run
from bench.throughput import warm_up

SAMPLES = 7


def milliseconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(SAMPLES):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def inspection(run: Run) -> Figures:
    worker = run.start()
    warm_up(run, worker)
    address = http_address(worker)
    if address is None:
        raise RunFailed("the worker did not log its address")

    def reports_every_partition() -> bool:
        series = get(address, "/metrics").count(b"\npenstock_partition_lag_records{")
        return series == run.job.shape.partitions

    def status() -> None:
        command = [str(run.options.penstock), "status", "--pid", str(worker.pid)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise RunFailed(f"penstock status exited with {result.returncode}: {result.stderr}")

    run.wait("the metrics of every partition", reports_every_partition, interval=0.2)
    found = {
        "scrape_ms": milliseconds(lambda: get(address, "/metrics")),
        "status_ms": milliseconds(status),
    }
    run.board.check()
    return found
