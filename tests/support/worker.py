"""One `penstock run`, seen from outside: its log, its HTTP endpoints and its exit code."""

import json
import os
import re
import signal
import subprocess
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from support.build import PENSTOCK
from support.cluster import Settings
from support.waiting import PATIENCE, wait_until

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def as_yaml(settings: Settings) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False)  # JSON is YAML.


class Sample(NamedTuple):
    name: str
    labels: dict[str, str]
    value: float


class Worker:
    """Runs in `home`, which holds its configuration (`app.yaml`) and its output."""

    def __init__(
        self,
        home: Path,
        settings: Settings | str,
        arguments: Sequence[str] = (),
        environment: dict[str, str] | None = None,
    ) -> None:
        self.home = home
        self.file = home / "app.yaml"
        home.mkdir(parents=True, exist_ok=True)
        self.file.write_text(settings if isinstance(settings, str) else as_yaml(settings))
        with open(home / "stdout", "wb") as stdout, open(home / "stderr", "wb") as stderr:
            self.process = subprocess.Popen(
                [PENSTOCK, "run", self.file, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=home,
                env=os.environ | (environment or {}),
            )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def signal(self, number: signal.Signals) -> None:
        self.process.send_signal(number)

    def wait(self, timeout: float = PATIENCE) -> int:
        """The exit code, or minus the signal that ended it."""
        return self.process.wait(timeout)

    def stop(self) -> None:
        """Sends SIGTERM and expects a clean exit."""
        self.signal(signal.SIGTERM)
        code = self.wait()
        assert code == 0, f"{self.home.name} exited with {code}"

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Stops the process until the block ends."""
        self.signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.signal(signal.SIGCONT)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def output(self) -> str:
        return (self.home / "stdout").read_text()

    @property
    def log(self) -> str:
        return (self.home / "stderr").read_text(errors="replace")

    def logged(self, *patterns: str) -> list[str]:
        """The lines that match every pattern, in any order and any case."""
        lines = self.log.splitlines()
        return [line for line in lines if all(re.search(p, line, re.IGNORECASE) for p in patterns)]

    def wait_logged(self, *patterns: str, timeout: float = PATIENCE) -> str:
        __tracebackhide__ = True
        what = f"{self.home.name} to log {patterns}"
        wait_until(lambda: not self.running or self.logged(*patterns), what, timeout)
        lines = self.logged(*patterns)
        assert lines, f"it exited while we waited for {what}"
        return lines[0]

    @cached_property
    def url(self) -> str:
        line = self.wait_logged("listening on http://")
        return str(re.findall(r"http://[\d.]+:\d+", line)[0])

    def get(self, path: str) -> str:
        """Raises `urllib.error.HTTPError` unless the answer is a success."""
        with HTTP.open(self.url + path, timeout=PATIENCE) as response:
            return str(response.read().decode())

    def status(self) -> Any:
        return json.loads(self.get("/status"))

    def samples(self) -> list[Sample]:
        lines = re.findall(r"^(\w+)(\{.*\})? (\S+)$", self.get("/metrics"), re.MULTILINE)
        return [
            Sample(name, dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels)), float(value))
            for name, labels, value in lines
        ]

    def metric(self, name: str, **labels: object) -> float:
        """The sum of the series of `penstock_<name>` that have these labels; 0 if none has."""
        wanted = {label: str(value) for label, value in labels.items()}.items()
        samples = (s for s in self.samples() if s.name == f"penstock_{name}")
        return sum(sample.value for sample in samples if wanted <= sample.labels.items())

    def memory(self) -> int:
        """Resident bytes, less mapped files such as the scripted plugin's journal."""
        return self._process_status("RssAnon") * 1024

    def threads(self) -> int:
        return self._process_status("Threads")

    def _process_status(self, field: str) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0])
