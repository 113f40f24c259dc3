"""A replicated cluster, which each worker reaches through proxies of its own."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from confluent_kafka import KafkaException
from support.broker import Broker
from support.cluster import Cluster
from support.group import OFFSETS_TOPIC
from support.proxy import Proxy
from support.waiting import wait_until

BROKERS = 3
WORKERS = 3
SESSION_SECONDS = 6
# How long anything may take to recover once the faults are over.
RECOVERY_SECONDS = 120

# This variable outranks the command line. The quick compiler halves the cost of a restart.
JAVA = {"_JAVA_OPTIONS": "-Xmx384m -XX:TieredStopAtLevel=1"}
SETTINGS = {
    "default.replication.factor": "3",
    "offsets.topic.replication.factor": "3",
    "min.insync.replicas": "2",
    "inter.broker.listener.name": "DIRECT",
    "num.network.threads": "1",
    "num.io.threads": "2",
    # A fault of a few seconds is to move leaders and evict members.
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "4000",
    "replica.lag.time.max.ms": "5000",
    "leader.imbalance.check.interval.seconds": "30",
    "group.consumer.heartbeat.interval.ms": "500",
    "group.consumer.session.timeout.ms": str(SESSION_SECONDS * 1000),
    # The checker reads every commit from the offsets topic, so that must not be compacted.
    "offsets.topic.segment.bytes": str(2**31 - 1),
}


class Brokers:
    """`links[w][b]` is worker w's only way to broker b, so that one worker can be cut off.

    The brokers reach each other directly, as do the harness's own clients in `cluster`.
    `cleanup` ends all that this starts.
    """

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        os.environ.update(JAVA)
        self._cleanup = cleanup
        self.nodes = [Broker(folder / f"broker-{b}") for b in range(BROKERS)]
        names = ["DIRECT", "CONTROLLER", *(f"WORKER{w}" for w in range(WORKERS))]
        self._listeners = [{name: self._reserve() for name in names} for _ in self.nodes]
        self.links = [
            [cleanup.enter_context(closing(Proxy(own[f"WORKER{w}"]))) for own in self._listeners]
            for w in range(WORKERS)
        ]
        for node in self.nodes:
            cleanup.callback(node.kill)
        with ThreadPoolExecutor(BROKERS) as pool:  # None answers until a majority is up.
            list(pool.map(self._format, range(BROKERS)))
            list(pool.map(Broker.start, self.nodes))
        self.cluster = self.connect()
        self.wait_whole()

    def connect(self) -> Cluster:
        direct = [node.address for node in self.nodes]
        properties = {"log_level": 0, "reconnect.backoff.max.ms": 500}
        return Cluster(direct[0], {"bootstrap.servers": ",".join(direct), **properties})

    def coordinator(self) -> int:
        """The broker that coordinates every group, since the offsets topic has one partition."""

        def leader() -> list[int]:
            with suppress(KafkaException, KeyError):
                topics = self.cluster.admin.list_topics(OFFSETS_TOPIC, 2).topics
                if (node := topics[OFFSETS_TOPIC].partitions[0].leader) >= 0:
                    return [node]
            return []

        return wait_until(leader, "a coordinator", RECOVERY_SECONDS)[0]

    def wait_whole(self) -> None:
        """Waits until every broker is registered and every replica is in sync."""

        def whole() -> bool:
            with suppress(KafkaException):
                metadata = self.cluster.admin.list_topics(timeout=2)
                partitions = (p for t in metadata.topics.values() for p in t.partitions.values())
                return {len(metadata.brokers), *(len(p.isrs) for p in partitions)} == {BROKERS}
            return False

        wait_until(whole, "every replica to be in sync", RECOVERY_SECONDS)

    def _reserve(self) -> str:
        """An address that a broker can listen on, and that nothing takes while it is down."""
        holder = self._cleanup.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{holder.getsockname()[1]}"

    def _format(self, index: int) -> None:
        node, own = self.nodes[index], self._listeners[index]
        advertised = own | {f"WORKER{w}": row[index].address for w, row in enumerate(self.links)}
        voters = (f"{b}@{each['CONTROLLER']}" for b, each in enumerate(self._listeners))
        identity = {
            "node.id": str(index),
            "controller.quorum.voters": ",".join(voters),
            "listeners": _listed(own),
            "advertised.listeners": _listed(advertised),
            "listener.security.protocol.map": ",".join(f"{name}:PLAINTEXT" for name in own),
        }
        node.format(SETTINGS | identity)
        (node.home / "address").write_text(own["DIRECT"])


def _listed(listeners: dict[str, str]) -> str:
    return ",".join(f"{name}://{address}" for name, address in listeners.items())
