"""Fixtures for tests that run the `penstock` binary against real Kafka."""

import os
import tempfile
from pathlib import Path

import pytest
from support import special_broker
from support.broker import shared_broker
from support.cluster import Cluster
from support.lab import Lab
from support.scenario import PROTOCOLS


def special_home():
    return Path(os.environ["PENSTOCK_SPECIAL_BROKER"])


def pytest_configure(config):
    """All of a run's processes share one special broker, which the first process clears away."""
    config.addinivalue_line("markers", "special_broker: `lab` uses support/special_broker.py")
    if not hasattr(config, "workerinput"):
        os.environ["PENSTOCK_SPECIAL_BROKER"] = tempfile.mkdtemp(prefix="penstock-broker-")
        config.add_cleanup(lambda: special_broker.stop(special_home()))


@pytest.fixture(scope="session")
def special():
    return special_broker.start(special_home())


@pytest.fixture(scope="session")
def cluster():
    """The broker of `./dev kafka`. A module that needs another overrides this fixture."""
    return Cluster(shared_broker().address)


@pytest.fixture
def lab(request, cluster, tmp_path):
    if request.node.get_closest_marker("special_broker"):
        cluster = Cluster(request.getfixturevalue("special").address)
    lab = Lab(cluster, tmp_path)
    yield lab
    lab.close()


@pytest.fixture
def proxy(lab):
    return lab.proxy()


@pytest.fixture(autouse=True)
def runtime(monkeypatch):
    """Keeps the workers' sockets out of the developer's own `penstock status`."""
    with tempfile.TemporaryDirectory() as folder:  # `tmp_path` is too long for a socket.
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder)


@pytest.fixture(params=PROTOCOLS)
def assignor(request):
    """Runs a test under each of the rebalance protocols."""
    return PROTOCOLS[request.param]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Shows the workers' logs with a failure."""
    report = yield
    if report.failed and (lab := (item.funcargs or {}).get("lab")):
        report.sections.extend(lab.logs())
    return report
