"""A real PostgreSQL on loopback."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.broker import free_port
from support.waiting import PATIENCE, wait_until

# PostgreSQL refuses to run as root. A user namespace gives it another id, and unlike a change of
# user it leaves a toolchain in root's home within reach.
UNPRIVILEGED = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


class Postgres:
    """Running once made. Unless `durable`, it syncs nothing to disk, which suits tests."""

    def __init__(self, durable: bool = False) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="penstock-postgres-"))
        self.port = free_port()
        self.dsn = f"postgresql://penstock@127.0.0.1:{self.port}/postgres"
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": durable,
        }
        options = ["--username=penstock", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        command = [*UNPRIVILEGED, "initdb", *options, "--no-sync", str(self.home / "data")]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        self.start()

    def start(self) -> None:
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        command = [*UNPRIVILEGED, "postgres", "-D", str(self.home / "data"), *options]
        with open(self.home / "log", "ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

        def ready() -> bool:
            assert self.process.poll() is None, self.log
            return subprocess.call(["pg_isready", "--quiet", "-d", self.dsn]) == 0

        wait_until(ready, "PostgreSQL to start")

    def stop(self, crash: bool = False) -> None:
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait(PATIENCE)

    @contextmanager
    def down(self, crash: bool = False) -> Iterator[None]:
        self.stop(crash)
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Connections, old and new, get no answer until the block ends."""
        backends = self.rows("select pid from pg_stat_activity where pid <> pg_backend_pid()")
        pids = [self.process.pid, *(pid for [pid] in backends)]
        try:
            _signal_all(pids, signal.SIGSTOP)
            yield
        finally:
            _signal_all(pids, signal.SIGCONT)

    def close(self) -> None:
        self.stop(crash=True)
        shutil.rmtree(self.home)

    @property
    def log(self) -> str:
        return (self.home / "log").read_text(errors="replace")

    def psql(self, *arguments: str) -> list[str]:
        """The command line of a client of this server."""
        return ["psql", "-XqAt", "--set=ON_ERROR_STOP=1", "-d", self.dsn, *arguments]

    def execute(self, sql: str) -> str:
        environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
        return subprocess.check_output(self.psql("-c", sql), env=environment).decode()

    def rows(self, query: str) -> list[list[Any]]:
        found = json.loads(self.execute(f"select coalesce(json_agg(q), '[]') from ({query}) q"))
        return [list(row.values()) for row in found]

    def count(self, table: str) -> int:
        return int(self.execute(f"select count(*) from {table}"))


def _signal_all(pids: list[int], number: signal.Signals) -> None:
    for pid in pids:
        if Path(f"/proc/{pid}").exists():
            os.kill(pid, number)
