"""One broker with every unusual setting that a test needs, since each broker is slow to start.

It has a small limit on commit metadata, an assignor of our own, access control lists, a listener
that wants a login, and one that advertises a name which cannot resolve.
"""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from support.broker import KAFKA_POM, Broker, classpath, exclusive, free_port

METADATA_LIMIT = 128
UNRESOLVABLE_HOST = "broker.penstock.invalid"


class Addresses(NamedTuple):
    address: str
    login: str
    misadvertised: str


def settings(addresses: Addresses) -> dict[str, str]:
    controller = f"127.0.0.1:{free_port()}"
    usable = f"PLAINTEXT://{addresses.address},LOGIN://{addresses.login}"
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    return {
        "listeners": f"{usable},ASTRAY://{addresses.misadvertised},CONTROLLER://{controller}",
        "advertised.listeners": f"{usable},ASTRAY://{UNRESOLVABLE_HOST}:9092",
        "listener.security.protocol.map": (
            "PLAINTEXT:PLAINTEXT,LOGIN:SASL_PLAINTEXT,ASTRAY:PLAINTEXT,CONTROLLER:PLAINTEXT"
        ),
        "controller.quorum.voters": f"1@{controller}",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.login.plain.sasl.jaas.config": f'{module} required user_alice="right";',
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        "offset.metadata.max.bytes": str(METADATA_LIMIT),
        "group.consumer.assignors": "uniform,range,StandbyAssignor",
    }


def start(folder: Path) -> Addresses:
    """Starts it, unless it is already running in `folder`."""
    broker, known = Broker(folder / "broker", folder), folder / "addresses"
    with exclusive("special-broker"):
        if broker.pid is None:
            source = KAFKA_POM.with_name("StandbyAssignor.java")
            compiler = ["javac", "-proc:none", "-cp", classpath(), "-d", str(folder)]
            subprocess.run([*compiler, source], check=True)
            addresses = Addresses(*(f"127.0.0.1:{free_port()}" for _ in range(3)))
            known.write_text(json.dumps(addresses))
            broker.format(settings(addresses))
            (broker.home / "address").write_text(addresses.address)
            broker.start()
    return Addresses(*json.loads(known.read_text()))


def stop(folder: Path) -> None:
    Broker(folder / "broker").kill()
    shutil.rmtree(folder)
