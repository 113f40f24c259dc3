"""TLS and SASL against a real broker, configured as Java's clients are."""

import base64
import json
import re
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from confluent_kafka import admin
from support.cluster import Cluster
from support.commands import save, validate
from support.scenario import Scenario
from support.secure_broker import PASSWORD, SECURITY, USER, secure_broker
from support.topic import distinct, keyed
from support.waiting import wait_until

OAUTH = f"{SECURITY}.oauthbearer.OAuthBearerLoginModule required"


@pytest.fixture(scope="session")
def secure():
    with secure_broker() as broker:
        yield broker


@pytest.fixture(scope="session")
def cluster(secure):
    return Cluster(secure.address)


@pytest.fixture
def connect(lab, secure):
    """Makes a configuration from a listener and the lines of a Java properties file."""
    topic = lab.topic(2)
    topic.produce(keyed(20))

    def settings(listener, properties):
        protocol = "SASL_SSL" if listener == "sasl" else "SSL"
        properties = {
            "bootstrap.servers": secure.listener(listener),
            "security.protocol": protocol,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": secure.ca,
        } | properties
        file = lab.folder / "client.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
        pipeline = {"group": topic.name, "topics": [topic.name], "handler": {"plugin": "jsonl"}}
        return lab.settings(secure=pipeline) | {"kafka": {"properties_file": str(file)}}

    return settings


@pytest.fixture
def token_endpoint():
    """An OIDC provider that gives one client an unsigned token, which the broker accepts."""

    def encoded(part):
        return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")

    class Provider(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"]))
            login = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
            known = login == f"{USER}:{PASSWORD}" and b"scope=kafka" in form
            claims = {"sub": USER, "iat": int(time.time()) - 60, "exp": int(time.time()) + 3600}
            token = f"{encoded({'alg': 'none'})}.{encoded(claims)}."
            self.send_response(200 if known else 401)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": token} if known else {}).encode())

    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/token"
        server.shutdown()


def assert_reads_everything(lab, settings):
    worker = lab.run(settings, "--until-end")
    assert worker.wait() == 0
    assert len(worker.output.splitlines()) == 20
    assert PASSWORD not in worker.log


def password_login(mechanism, password=PASSWORD):
    module = "plain.PlainLoginModule" if mechanism == "PLAIN" else "scram.ScramLoginModule"
    jaas = f'{SECURITY}.{module} required \\\n  username="{USER}" \\\n  password="{password}";'
    return {"sasl.mechanism": mechanism, "sasl.jaas.config": jaas}


def shell(command, folder, typed=""):
    """In a session of its own, so that keytool asks for passwords on standard input."""
    subprocess.run(
        command, shell=True, cwd=folder, input=typed, text=True, check=True, start_new_session=True
    )


def test_tls(lab, connect):
    assert_reads_everything(lab, connect("tls", {}))


def test_mutual_tls_with_a_pem_file(lab, secure, connect):
    assert_reads_everything(lab, connect("mtls", {"ssl.keystore.location": secure.client("pem")}))


def test_mutual_tls_with_pem_text_on_continued_lines(lab, secure, connect):
    def inline(file):
        return " \\\n  ".join(file.read_text().splitlines())

    properties = {
        "ssl.truststore.location": "",
        "ssl.truststore.certificates": inline(secure.ca),
        "ssl.keystore.certificate.chain": inline(secure.client("crt")),
        "ssl.keystore.key": inline(secure.client("key")),
    }
    assert_reads_everything(lab, connect("mtls", properties))


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_password_login(lab, connect, mechanism):
    assert_reads_everything(lab, connect("sasl", password_login(mechanism)))


def test_oauthbearer_with_an_unsigned_token(lab, connect):
    jaas = f'{OAUTH} unsecuredLoginStringClaim_sub="{USER}";'
    properties = {"sasl.mechanism": "OAUTHBEARER", "sasl.jaas.config": jaas}
    assert_reads_everything(lab, connect("sasl", properties))


def test_oauthbearer_with_client_credentials(lab, connect, token_endpoint):
    properties = {
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.oauthbearer.token.endpoint.url": token_endpoint,
        "sasl.login.callback.handler.class": f"{SECURITY}.oauthbearer.OAuthBearerLoginCallbackHandler",
        "sasl.jaas.config": f'{OAUTH} clientId="{USER}" clientSecret="{PASSWORD}" scope="kafka";',
    }
    assert_reads_everything(lab, connect("sasl", properties))


def test_dead_letters_use_the_same_login(lab, secure):
    topic = lab.topic()
    topic.produce(distinct("reject"))
    scenario = Scenario(lab, topic)
    letters = scenario.use_dead_letters()
    kafka = {"brokers": secure.listener("sasl"), "properties": secure.login()}
    scenario.run_to_end(top={"kafka": kafka})
    assert len(letters.read()) == 1


def test_a_refused_login_is_explained_without_the_password(lab, connect):
    settings = connect("sasl", password_login("SCRAM-SHA-512", "wrong-horse"))
    worker = lab.run(settings)
    worker.wait_logged("login was refused", "sasl.password")
    result = validate(worker.file, "--connect", "--print")
    assert result.returncode == 78 and "login was refused" in result.stderr
    assert "wrong-horse" not in worker.log + result.stdout + result.stderr


def test_a_broker_that_the_system_does_not_trust_is_refused(lab, connect):
    settings = connect("tls", {"ssl.truststore.location": ""})
    result = validate(save(lab.folder, settings), "--connect")
    assert result.returncode == 78
    assert "certificate verify failed" in result.stderr and "ssl.ca.location" in result.stderr


def test_a_certificate_for_another_name_is_refused(lab, secure, connect):
    address = secure.listener("tls").replace("127.0.0.1", "localhost")
    settings = connect("tls", {"bootstrap.servers": address, "broker.address.family": "v4"})
    result = validate(save(lab.folder, settings), "--connect")
    assert result.returncode == 78 and "certificate verify failed" in result.stderr


def test_a_missing_client_certificate_is_explained(lab, connect):
    result = validate(save(lab.folder, connect("mtls", {})), "--connect")
    assert result.returncode != 0 and "certificate" in result.stderr


def test_a_key_that_does_not_open_is_a_configuration_fault(lab, secure, connect):
    shell(
        f"openssl pkcs12 -export -in {secure.client('pem')} -out k.p12 -passout pass:x", lab.folder
    )
    properties = {"ssl.keystore.location": "k.p12", "ssl.keystore.password": "wrong-horse"}
    worker = lab.run(connect("mtls", properties))
    result = validate(worker.file)
    assert worker.wait() == result.returncode == 78
    assert "k.p12" in result.stderr and "wrong-horse" not in worker.log + result.stderr


def test_a_group_that_the_user_may_not_read_is_named(lab, connect):
    settings = connect("sasl", password_login("PLAIN"))
    file = save(lab.folder, settings)
    assert validate(file, "--connect").returncode == 0
    rule = admin.AclBinding(
        admin.ResourceType.GROUP,
        settings["pipelines"]["secure"]["group"],
        admin.ResourcePatternType.LITERAL,
        f"User:{USER}",
        "*",
        admin.AclOperation.ALL,
        admin.AclPermissionType.DENY,
    )
    lab.cluster.admin.create_acls([rule])[rule].result()
    wait_until(lambda: "Group authorization failed" in validate(file, "--connect").stderr)
    assert validate(file, "--connect").returncode == 78


def test_the_commands_printed_for_jks_stores_convert_them(lab, secure, connect):
    shell(
        f"keytool -importcert -noprompt -file {secure.ca} -storetype JKS -keystore 'my trust.jks'"
        f" -storepass {PASSWORD} && openssl pkcs12 -export -in {secure.client('pem')} -out k.p12"
        f" -passout pass:{PASSWORD} && keytool -importkeystore -srckeystore k.p12 -srcstorepass"
        f" {PASSWORD} -destkeystore key.jks -deststoretype JKS -deststorepass {PASSWORD}",
        lab.folder,
    )
    properties = {
        "ssl.truststore.type": "JKS",
        "ssl.truststore.location": "my trust.jks",
        "ssl.truststore.password": PASSWORD,
        "ssl.keystore.location": "key.jks",
        "ssl.keystore.password": PASSWORD,
    }
    result = validate(save(lab.folder, connect("mtls", properties)))
    assert result.returncode == 78 and PASSWORD not in result.stderr

    remedies = re.findall(
        r"(ssl\.\S+) must be .* set it to (.+) after running: (.+)", result.stderr
    )
    assert len(remedies) == 2
    for name, converted, command in remedies:
        shell(command, lab.folder, typed=f"{PASSWORD}\n" * 3)
        properties[name] = converted
    assert_reads_everything(lab, connect("mtls", properties))
