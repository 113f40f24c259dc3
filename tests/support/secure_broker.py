"""A second Kafka broker, with a listener for each way to connect securely.

    @pytest.fixture(scope="session")
    def secure():
        with secure_broker() as broker:
            yield broker

The test processes that are inside that block share one broker, and the last to leave stops it.
"""

import fcntl
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from confluent_kafka.admin import (  # type: ignore[attr-defined]
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from support.broker import CACHE, Broker, exclusive, free_port
from support.cluster import Cluster

USER = "alice"
PASSWORD = "correct-horse-9"
SECURITY = "org.apache.kafka.common.security"

# "tls" checks only the broker, "mtls" also the client, and "sasl" is a login over TLS.
LISTENERS = {"tls": "SSL", "mtls": "SSL", "sasl": "SASL_SSL"}


def make_certificate(folder: Path, name: str, *options: str) -> None:
    """Writes NAME.key, NAME.crt, and NAME.pem with both."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
    command = ["openssl", "req", "-x509", "-subj", f"/CN={name}", *key, *files, *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    parts = ((folder / f"{name}.{suffix}").read_text() for suffix in ("key", "crt"))
    (folder / f"{name}.pem").write_text("".join(parts))


class SecureBroker(Broker):
    """`address` is a plain listener, for the tests' own clients."""

    def listener(self, name: Literal["tls", "mtls", "sasl"]) -> str:
        return (self.home / f"{name}.address").read_text()

    @property
    def ca(self) -> Path:
        return self.home / "ca.crt"

    def client(self, suffix: Literal["key", "crt", "pem"]) -> Path:
        """The client's key, its certificate, or both in one file."""
        return self.home / f"client.{suffix}"

    def login(self, mechanism: str = "SCRAM-SHA-512") -> dict[str, str]:
        """The properties for a password login on the "sasl" listener."""
        return {
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": str(self.ca),
            "sasl.mechanism": mechanism,
            "sasl.username": USER,
            "sasl.password": PASSWORD,
        }

    def create(self) -> None:
        ports = {name: free_port() for name in ("plaintext", "controller", *LISTENERS)}
        self.format(self._settings(ports))
        (self.home / "address").write_text(f"127.0.0.1:{ports['plaintext']}")
        for name in LISTENERS:
            (self.home / f"{name}.address").write_text(f"127.0.0.1:{ports[name]}")
        signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        make_certificate(self.home, "ca")
        make_certificate(self.home, "broker", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
        make_certificate(self.home, "client", *signed)
        self.start()
        self._add_scram_user()

    def _settings(self, ports: dict[str, int]) -> dict[str, str]:
        protocols = {"plaintext": "PLAINTEXT", "controller": "PLAINTEXT", **LISTENERS}
        scram = f"{SECURITY}.scram.ScramLoginModule required;"
        logins = {
            "plain": f'{SECURITY}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";',
            "scram-sha-256": scram,
            "scram-sha-512": scram,
            "oauthbearer": f"{SECURITY}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker";',
        }
        return {
            "listeners": ",".join(f"{n.upper()}://127.0.0.1:{port}" for n, port in ports.items()),
            "listener.security.protocol.map": ",".join(
                f"{name.upper()}:{protocol}" for name, protocol in protocols.items()
            ),
            "controller.quorum.voters": f"1@127.0.0.1:{ports['controller']}",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(self.home / "broker.pem"),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(self.ca),
            "listener.name.mtls.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(logins).upper(),
            **{f"listener.name.sasl.{name}.sasl.jaas.config": j for name, j in logins.items()},
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
            "super.users": "User:ANONYMOUS",
        }

    def _add_scram_user(self) -> None:
        cluster = Cluster(self.address)
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            info = ScramCredentialInfo(mechanism, 4096)
            user = UserScramCredentialUpsertion(USER, info, PASSWORD.encode())
            cluster.admin.alter_user_scram_credentials([user])[USER].result()


@contextmanager
def secure_broker() -> Iterator[SecureBroker]:
    broker = SecureBroker(CACHE / "secure-kafka")
    with open(CACHE / "secure-kafka.users", "w") as users:
        try:
            with exclusive("secure-kafka"):
                fcntl.flock(users, fcntl.LOCK_SH)
                if broker.pid is None:
                    broker.create()
            yield broker
        finally:
            with exclusive("secure-kafka"), suppress(BlockingIOError):
                fcntl.flock(users, fcntl.LOCK_UN)
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                broker.kill()
                shutil.rmtree(broker.home, ignore_errors=True)
                fcntl.flock(users, fcntl.LOCK_UN)
