"""A child process, as seen from outside."""

import re
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bench.job import RunFailed

Command = Sequence[str | Path]


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads, from the clock that `clock_getcpuclockid` would name."""
    return time.clock_gettime(~pid << 3 | 2)


class Process:
    def __init__(
        self,
        command: Command,
        log: Path,
        stdin: int = subprocess.DEVNULL,
        stdout: int | None = None,
    ) -> None:
        self.log = log
        self.started = time.time_ns()
        with open(log, "wb") as errors:
            output = errors if stdout is None else stdout
            self._child = subprocess.Popen(command, stdin=stdin, stdout=output, stderr=errors)
        self.pid = self._child.pid
        self._cpu = self._peak_kib = 0.0

    def cpu_seconds(self) -> float:
        self._read_usage()
        return self._cpu

    def peak_rss_mib(self) -> float:
        self._read_usage()
        return self._peak_kib / 1024

    def received_bytes(self, peer: str) -> int:
        """The kernel's count, over the connections that it has open to `peer`."""
        listing = subprocess.check_output(["ss", "-tinpHO", "dst", peer], text=True)
        return sum(map(int, re.findall(rf"pid={self.pid},.* bytes_received:(\d+)", listing)))

    def running(self) -> bool:
        """Raises if it has failed."""
        self._read_usage()
        if code := self._child.poll():
            tail = " | ".join(self.log.read_text(errors="replace").splitlines()[-4:])
            raise RunFailed(f"{self.log.stem} exited with {code}: {tail}")
        return code is None

    def terminate(self) -> None:
        self._child.terminate()

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def _read_usage(self) -> None:
        """Once the process has gone, the last reading stands."""
        with suppress(OSError):
            self._cpu = cpu_seconds(self.pid)
            status = Path(f"/proc/{self.pid}/status").read_text()
            if peak := re.search(r"VmHWM:\s*(\d+)", status):
                self._peak_kib = float(peak[1])
