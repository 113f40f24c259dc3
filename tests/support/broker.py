"""Real Apache Kafka on loopback, in KRaft mode."""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

CACHE = Path(os.environ["PENSTOCK_CACHE"])
KAFKA_POM = Path(__file__).with_name("kafka") / "pom.xml"
PORTS = range(10_000, 15_000)
CLUSTER_ID = "cGVuc3RvY2stdGVzdHMtMQ"
DEFAULTS = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "group.consumer.min.heartbeat.interval.ms": "200",
    "group.consumer.heartbeat.interval.ms": "200",
    "group.consumer.min.session.timeout.ms": "6000",
    "group.consumer.session.timeout.ms": "10000",
    "offsets.topic.num.partitions": "1",
    "offsets.topic.replication.factor": "1",
    "transaction.state.log.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    # This and the delay of deletes are short, but not so short as to keep an idle broker busy.
    "log.cleaner.backoff.ms": "1000",
    "log.cleaner.dedupe.buffer.size": "16777216",
    "log.index.size.max.bytes": "1048576",
    "log.segment.delete.delay.ms": "500",
}


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """Keeps other processes that share the cache out of the same step."""
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def classpath(pom: Path = KAFKA_POM) -> str:
    """Downloads a Maven project's dependencies, once, and returns their class path."""
    jars = CACHE / "jars" / pom.parent.name
    stamp = jars / "pom.xml"
    with exclusive("jars"):
        if not stamp.exists() or stamp.read_text() != pom.read_text():
            shutil.rmtree(jars, ignore_errors=True)
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
            subprocess.run(["mvn", "-q", "-B", "-f", pom, *goal], check=True, stdout=sys.stderr)
            shutil.copy(pom, stamp)
    return f"{jars}/*"


def free_port() -> int:
    """A port that stays free until its server starts, and while it restarts.

    They are handed out in turn, from below the range that the kernel gives to connections.
    """
    counter = CACHE / "port"
    with exclusive("ports"):
        last = int(counter.read_text()) if counter.exists() else 0
        for turn in range(last + 1, last + 1 + len(PORTS)):
            port = PORTS[turn % len(PORTS)]
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                counter.write_text(str(turn))
                return port
    raise RuntimeError(f"no port is free in {PORTS}")


class Broker:
    """One broker process, with its configuration, log and data in `home`.

    `classes` are folders to add to its class path.
    """

    def __init__(self, home: Path, *classes: Path) -> None:
        self.home = home
        self._classes = classes

    @property
    def address(self) -> str:
        return (self.home / "address").read_text()

    @property
    def pid(self) -> int | None:
        """The broker's process, or None if it is not running."""
        with suppress(OSError):
            pid = int((self.home / "pid").read_text())
            if str(self.home) in Path(f"/proc/{pid}/cmdline").read_text():
                return pid
        return None

    def format(self, overrides: dict[str, str] | None = None) -> None:
        """Makes an empty broker on free ports."""
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)
        address, controller = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        settings = DEFAULTS | {
            "listeners": f"PLAINTEXT://{address},CONTROLLER://{controller}",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": str(self.home / "data"),
        }
        settings |= overrides or {}
        (self.home / "address").write_text(address)
        Path(self._properties).write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        storage = ["kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", self._properties]
        java = ["java", "-XX:TieredStopAtLevel=1", "-cp", self._classpath]
        result = subprocess.run([*java, *storage], check=False, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    def start(self) -> None:
        """Returns once the broker answers."""
        # A large young generation makes its pauses rarer.
        java = ["java", "-Xmx2g", "-Xmn640m", "-XX:+UseSerialGC", "-cp", self._classpath]
        with open(self.home / "log", "ab") as log:
            process = subprocess.Popen(
                [*java, "kafka.Kafka", self._properties],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.home / "pid").write_text(str(process.pid))
        quiet = {"log_level": 0, "reconnect.backoff.max.ms": 200}
        admin = AdminClient({"bootstrap.servers": self.address, **quiet})
        deadline = time.monotonic() + 180
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(KafkaException):
                if admin.list_topics(timeout=1).brokers:
                    return
        raise RuntimeError(f"Kafka did not start: see {self.home / 'log'}")

    def kill(self) -> None:
        if pid := self.pid:
            os.kill(pid, signal.SIGKILL)
        while self.pid:
            time.sleep(0.02)

    @property
    def _classpath(self) -> str:
        return os.pathsep.join([classpath(), *map(str, self._classes)])

    @property
    def _properties(self) -> str:
        return str(self.home / "server.properties")


def shared_broker() -> Broker:
    """The broker of `./dev kafka`, started empty unless it is already running."""
    broker = Broker(CACHE / "kafka")
    with exclusive("kafka"):
        if broker.pid is None:
            broker.format()
            broker.start()
    return broker
