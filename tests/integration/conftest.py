"""Fixtures for tests that run the `penstock` binary against real Kafka."""

import pytest
from support.broker import shared_broker
from support.cluster import Cluster
from support.lab import Lab
from support.scenario import PROTOCOLS


@pytest.fixture(scope="session")
def cluster():
    """The broker of `./dev kafka`. A module that needs another overrides this fixture."""
    return Cluster(shared_broker().address)


@pytest.fixture
def lab(cluster, tmp_path):
    lab = Lab(cluster, tmp_path)
    yield lab
    lab.close()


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
