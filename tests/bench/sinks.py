"""Ways to measure the built-in plugins, whose records are checked where they arrive."""

import fcntl
import os
import socket
import time

from bench.job import Figures
from bench.loops import BARE
from bench.paths import TOOL
from bench.run import Run
from bench.throughput import clocked, throughput


def into_pipe(run: Run) -> Figures:
    reader, writer = os.pipe()
    run.callback(os.close, reader)
    run.callback(os.close, writer)
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1 << 20)
    run.spawn("sink", [TOOL, "line-sink", run.job_file("sink", {})], stdin=reader)
    run.output = writer
    return throughput(run)


def over_http(run: Run) -> Figures:
    server = run.enter_context(socket.create_server(("127.0.0.1", 0), backlog=4096))
    run.spawn("sink", [TOOL, "http-sink", run.job_file("sink", {})], stdin=server.fileno())
    run.destination = f"http://127.0.0.1:{server.getsockname()[1]}/"
    return throughput(run)


def until_exit(run: Run) -> Figures:
    """Times a whole process, start-up included, since nothing outside sees its first record."""
    worker = run.start()
    run.wait("the contender to exit", lambda: not worker.running(), interval=0.01)
    seconds = (time.time_ns() - worker.started) / 1e9
    records = run.job.shape.records
    return {
        "records": records,
        "seconds": seconds,
        "rate": records / seconds,
        "cpu_us": worker.cpu_seconds() / records * 1e6,
        "rss_mib": worker.peak_rss_mib(),
    }


def into_topic(run: Run) -> Figures:
    run.destination = run.scratch_topic("forwarded")
    found = until_exit(run)
    run.topic, run.group = run.destination, f"{run.group}-check"
    clocked(run, BARE.start(run, 0))
    return found
