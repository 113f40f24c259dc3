"""The archive, unpacked elsewhere, with the checkout and the toolchain hidden."""

import re
import shutil
import ssl
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support.author import COMPILERS, Author
from support.broker import CACHE
from support.build import ROOT
from support.cluster import Cluster
from support.http_server import HttpServer
from support.secure_broker import secure_broker
from support.topic import keyed
from support.worker import as_yaml

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def secure():
    with secure_broker() as broker:
        yield broker


@pytest.fixture(scope="module")
def cluster(secure):
    return Cluster(secure.address)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    command = ["scripts/package.sh", folder]
    made = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    subprocess.run(["tar", "-xf", made.stdout.strip(), "-C", folder], check=True)
    return next(folder.glob("penstock-*/")).rename(folder / "moved elsewhere")


@pytest.fixture
def author(tmp_path, unpacked):
    nothing = tmp_path / "nothing"
    nothing.mkdir()
    author = Author(tmp_path, {ROOT: nothing, CACHE: nothing})
    author.install(unpacked)
    assert author.run("find", ROOT, CACHE, "-mindepth", "1") == ""
    return author


def trust_system_wide(author, authority):
    trust = author.folder / "trust"
    trust.mkdir()
    shutil.copy(authority, trust / "ca-certificates.crt")
    author.mounts = {**author.mounts, Path("/etc/ssl/certs"): trust}


def configure_login(author, project, secure, own_trust=True):
    """Has the project log in with SCRAM over TLS, by the line that its template suggests."""
    properties = secure.login() | {"ssl.ca.location": shutil.copy(secure.ca, author.folder)}
    if not own_trust:
        del properties["ssl.ca.location"]
    lines = "".join(f"{name}={value}\n" for name, value in properties.items())
    (author.folder / project / "client.properties").write_text(lines)
    file = author.folder / project / "app.yaml"
    text = file.read_text().replace("# properties_file", "properties_file")
    file.write_text(text + "http: {listen: off}\n")


def assert_greets_a_topic(author, project, lab, secure):
    topic = lab.topic(partitions=2)
    topic.produce(keyed(20, value="Ada"))
    environment = {"KAFKA_BROKERS": secure.listener("sasl"), "KAFKA_TOPIC": topic.name}
    log = author.run("penstock", "run", f"{project}/app.yaml", "--until-end", **environment)
    expected = [f"{topic.name}/{partition}@{offset}" for partition, offset, _ in topic.ledger]
    assert sorted(re.findall(r"Hello, (\S+)", log)) == sorted(expected)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_new_project_runs_over_tls_with_scram(author, compiler, lab, secure):
    project = lab.group().name
    author.run("penstock", "new", project)
    author.build(project, compiler)
    author.run("ctest", "--test-dir", f"{project}/build", "--no-tests=error")
    configure_login(author, project, secure)
    assert_greets_a_topic(author, project, lab, secure)


def test_a_project_that_takes_the_sdk_from_git_runs_on_the_systems_trust(author, lab, secure):
    repository, project = author.folder / "penstock.git", lab.group().name
    subprocess.run(["git", "clone", "--quiet", "--bare", ROOT, repository], check=True)
    author.run("penstock", "new", project)
    page = (ROOT / "docs/installing.md").read_text()
    recipe = re.findall(r"```cmake\n(include\(FetchContent.*?)```", page, re.DOTALL)[0]
    recipe = recipe.replace("charge.cpp", "handler.cpp").replace("charge", project)
    (author.folder / project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(app CXX)\n" + recipe.replace("main", "HEAD")
    )
    author.build(project, "g++", f"-DPENSTOCK_URL={repository.as_uri()}")

    trust_system_wide(author, secure.ca)
    configure_login(author, project, secure, own_trust=False)
    assert_greets_a_topic(author, project, lab, secure)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_program_links_to_the_library(author, compiler):
    shutil.copytree(ROOT / "examples/embedding", author.folder / "tally")
    author.build("tally", compiler)
    result = author.attempt("tally/build/tally", "absent.yaml")
    assert (result.returncode, "absent.yaml" in result.stderr) == (78, True), result.stderr


def test_the_http_plugin_trusts_what_the_system_trusts(author, lab, secure):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(secure.home / "broker.pem")
    with closing(HttpServer(context)) as server:
        handler = {"plugin": "http", "config": {"url": server.url}}
        settings = lab.settings(post={"group": "g", "topics": ["t"], "handler": handler})
        (author.folder / "app.yaml").write_text(as_yaml(settings))
        (author.folder / "one.jsonl").write_text('{"value": "x"}')

        before = author.attempt("penstock", "test", "app.yaml", "one.jsonl")
        trust_system_wide(author, secure.ca)
        after = author.attempt("penstock", "test", "app.yaml", "one.jsonl")
    assert "t/0@0 unavailable" in before.stdout
    assert "t/0@0 done" in after.stdout


def test_every_library_resolves_and_none_refers_to_the_toolchain(author, unpacked):
    assert "not found" not in author.run("ldd", *unpacked.glob("lib/**/*.so*"))
    files = [file for file in unpacked.rglob("*") if file.is_file()]
    assert [file.name for file in files if bytes(CACHE) in file.read_bytes()] == []
