"""One worker process from start to exit, and the verdict on its memory and its stop."""

import re
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from support.worker import Worker

MEBIBYTE = 1 << 20
WINDOW_BYTES = 4 * MEBIBYTE
MEMORY_BOUND = 48 * MEBIBYTE + 2 * WINDOW_BYTES
# An allocator keeps some of what a deeper backlog than any before made it take.
MEMORY_DRIFT = 4 * MEBIBYTE
# A process with fewer samples, at ten a second, may still be warming up.
SAMPLES_TO_LEVEL = 1_500

SHUTDOWN_SECONDS = 8
# For the kernel to deliver the signal, and the harness to see the exit, on a crowded machine.
SCHEDULING_SECONDS = 1


class Life:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.memory: list[int] = []
        self.told_to_end = False
        self.ended_at = 0  # Nanoseconds since the Unix epoch.
        self.stop_seconds: float | None = None

    @property
    def exit_code(self) -> int | None:
        return self.worker.process.poll()

    def watch(self) -> None:
        """Samples its memory. No fault is a reason for it to exit by itself."""
        code = self.exit_code
        assert code is None or self.told_to_end, f"{self.worker.home.name} exited with {code}"
        with suppress(OSError, IndexError):  # It is just exiting.
            self.memory.append(self.worker.memory())

    def kill(self) -> None:
        self.told_to_end = True
        self.worker.kill()
        self.ended_at = self.ended_at or time.time_ns()

    def terminate(self) -> None:
        self.worker.wait_logged("listening on")  # By then it handles the signal.
        self.told_to_end = True
        self.worker.signal(signal.SIGTERM)
        began = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            self.worker.wait(2 * SHUTDOWN_SECONDS)
        self.stop_seconds = time.monotonic() - began
        self.kill()

    def violations(self) -> Iterator[str]:
        found = [*judge_memory(self.memory)]
        if self.stop_seconds is not None:
            found += judge_stop(self.stop_seconds, self.exit_code, self.worker.log)
        return (f"{self.worker.home.name}: {text}" for text in found)


def memory_growth(samples: Sequence[int]) -> int | None:
    """How far the usual memory of a life's last third is above the peak of its first."""
    if len(samples) < SAMPLES_TO_LEVEL:
        return None
    third = len(samples) // 3
    return statistics.median_low(samples[-third:]) - max(samples[:third])


def judge_memory(samples: Sequence[int]) -> Iterator[str]:
    if (peak := max(samples, default=0)) > MEMORY_BOUND:
        yield f"its memory reached {peak / MEBIBYTE:.1f} MiB, past {MEMORY_BOUND // MEBIBYTE} MiB"
    if (growth := memory_growth(samples) or 0) > MEMORY_DRIFT:
        yield f"its memory is not level: it grew by {growth / MEBIBYTE:.1f} MiB"


def judge_stop(seconds: float, code: int | None, log: str) -> Iterator[str]:
    """Holds the code against the log. The checker, in turn, excuses no repeat after a 0."""
    if seconds > SHUTDOWN_SECONDS + SCHEDULING_SECONDS:
        yield f"it took {seconds:.1f} s to stop, with a shutdown_timeout of {SHUTDOWN_SECONDS} s"
    ending = log.partition("stopping: ")[2]
    unconfirmed = re.search(r"was not confirmed|\] lost ", ending) is not None
    if code != int(unconfirmed):
        yield f"it exited with {code}, and logged {'an' if unconfirmed else 'no'} unconfirmed commit"
