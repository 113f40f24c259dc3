"""A consumer that cannot get started says why, and what to do, within seconds."""

import socket

import pytest
from support.cluster import fresh_name
from support.scenario import Scenario
from support.special_broker import UNRESOLVABLE_HOST
from support.topic import keyed

SOON = 20  # Well below any of the client's own timeouts.


def test_an_unreachable_bootstrap_address(lab):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        worker = Scenario(lab, lab.topic()).start(top={"kafka": {"brokers": address}})
        worker.wait_logged(address, "refused", r"kafka\.brokers", timeout=SOON)
        worker.stop()


@pytest.mark.special_broker
def test_an_advertised_name_that_does_not_resolve(lab, special):
    worker = Scenario(lab, lab.topic()).start(top={"kafka": {"brokers": special.misadvertised}})
    worker.wait_logged(UNRESOLVABLE_HOST, r"advertised\.listeners", timeout=SOON)


@pytest.mark.special_broker
def test_a_refused_login(lab, special):
    login = {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": "alice",
        "sasl.password": "mistaken",
    }
    scenario = Scenario(lab, lab.topic(), properties=login)
    worker = scenario.start(top={"kafka": {"brokers": special.login}})
    worker.wait_logged("authentication|login", r"sasl\.password", timeout=SOON)
    assert "mistaken" not in worker.log


def test_a_missing_topic_which_is_read_once_it_exists(lab, assignor):
    name = fresh_name("missing")
    scenario = Scenario(lab, topics=[name], assignor=assignor)
    worker = scenario.start(properties={"topic.metadata.refresh.interval.ms": 200})
    worker.wait_logged(name, "exist", "create", timeout=SOON)
    scenario.topics.append(lab.topic(name=name))
    scenario.topics[0].produce(keyed(10))
    scenario.finish()


@pytest.mark.parametrize("wanted", ["all", [5]], ids=["topic", "partition"])
def test_a_standalone_consumer_of_something_missing(lab, wanted):
    name = fresh_name("missing") if wanted == "all" else lab.topic().name
    worker = Scenario(lab, topics=None, assign={name: wanted}).start()
    worker.wait_logged(name, "warn|error", "exist|partition", timeout=SOON)


def test_a_group_that_uses_another_assignor(lab):
    scenario = Scenario(lab, lab.topic())
    scenario.start(assignor="range")
    scenario.wait_settled(1)
    scenario.start().wait_logged("warn|error", "assignor", "member", timeout=SOON)


def test_an_assignor_that_the_broker_does_not_have(lab):
    worker = Scenario(lab, lab.topic(), assignor={"broker": "absent"}).start()
    worker.wait_logged("assignor", r"group\.consumer\.assignors", timeout=SOON)
