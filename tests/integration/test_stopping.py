"""A signal ends the process in time, and the exit code says whether the last commit landed."""

import signal

import pytest
from support.scenario import Scenario
from support.topic import distinct, keyed
from support.waiting import stays_true, wait_until
from support.wire import Api

HURRIED = {"top": {"shutdown_timeout": "8s"}, "drain_timeout": "500ms"}
ONLY_AT_THE_END = {"interval": "1h"}


def terminate(worker):
    """The exit code, within `shutdown_timeout` and a margin for a crowded machine."""
    worker.signal(signal.SIGTERM)
    return worker.wait(timeout=12)


@pytest.mark.sanitized
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_a_signal_waits_for_running_calls_starts_no_more_and_commits(lab, number):
    topic = lab.topic()
    topic.produce(keyed(2, keys=1, value="gate=go"))
    scenario = Scenario(lab, topic, commit=ONLY_AT_THE_END)
    worker = scenario.start()
    scenario.wait_calls(1)
    worker.signal(number)
    stays_true(lambda: worker.running)
    scenario.open("go")
    assert worker.wait() == 0
    assert scenario.started() == [0]
    assert scenario.group.offsets(topic) == [1]
    assert not scenario.group.members()


def test_a_second_signal_exits_at_once(lab):
    topic = lab.topic()
    topic.produce(distinct("gate=never"))
    scenario = Scenario(lab, topic, drain_timeout="100s")
    worker = scenario.start(top={"shutdown_timeout": "120s"})
    scenario.wait_calls(1)
    worker.signal(signal.SIGTERM)
    stays_true(lambda: worker.running, 0.5)
    assert terminate(worker) != 0
    scenario.check("unfinished")


@pytest.mark.sanitized
@pytest.mark.parametrize("plugin", ["single", "async"])
def test_a_call_that_never_returns_does_not_keep_the_rest_from_being_committed(lab, plugin):
    topic = lab.topic()
    topic.produce(distinct("", "gate=never", ""))
    scenario = Scenario(lab, topic, plugin=plugin, commit=ONLY_AT_THE_END)
    worker = scenario.start(**HURRIED)
    wait_until(lambda: scenario.done() == [0, 2])
    assert terminate(worker) == 0
    assert scenario.group.checkpoint(topic) == (1, [2])


@pytest.mark.parametrize("outage", ["down", "holding"])
def test_with_the_brokers_out_of_reach_the_exit_code_owns_up_to_the_lost_commit(lab, outage):
    topic, proxy = lab.topic(), lab.proxy()
    topic.produce(keyed(10))
    scenario = Scenario(lab, topic, commit=ONLY_AT_THE_END)
    worker = scenario.start(via=proxy, **HURRIED)
    scenario.wait_calls(10)
    with getattr(proxy, outage)():
        assert terminate(worker) == 1
        assert scenario.group.offsets(topic) != [10]
    assert worker.logged("last commit", "not confirmed")


def test_with_everything_committed_unreachable_brokers_do_not_spoil_the_exit(lab):
    topic, proxy = lab.topic(), lab.proxy()
    topic.produce(keyed(10))
    scenario = Scenario(lab, topic)
    worker = scenario.start(via=proxy, **HURRIED)
    wait_until(lambda: worker.metric("partition_committed_offset") == 10)
    with proxy.holding():
        assert terminate(worker) == 0


@pytest.mark.parametrize(
    "api", [Api.METADATA, Api.JOIN_GROUP, Api.OFFSET_FETCH], ids=lambda a: a.name
)
def test_a_stop_before_the_first_assignment_is_clean(lab, api):
    proxy = lab.proxy()
    with proxy.holding(api):
        worker = Scenario(lab, lab.topic()).start(via=proxy, **HURRIED)
        wait_until(lambda: proxy.requests[api])
        assert terminate(worker) == 0


@pytest.mark.parametrize("assignor", ["range", "cooperative-sticky"])
def test_a_stop_in_the_middle_of_a_rebalance_tells_the_truth(lab, assignor):
    topic, proxy = lab.topic(2), lab.proxy()
    topic.produce(keyed(10))
    scenario = Scenario(lab, topic, assignor=assignor, commit=ONLY_AT_THE_END)
    worker = scenario.start(via=proxy, **HURRIED)
    scenario.wait_calls(10)
    syncs = proxy.requests[Api.SYNC_GROUP]
    with proxy.holding(Api.SYNC_GROUP), scenario.visitor():
        wait_until(lambda: proxy.requests[Api.SYNC_GROUP] > syncs)
        code = terminate(worker)
        assert code == (0 if scenario.group.offsets(topic) == topic.log_ends() else 1)
        proxy.close()
