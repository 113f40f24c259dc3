"""Partitions change hands with nothing lost and nothing repeated, under each protocol."""

import itertools
import signal

import pytest
from support.scenario import Scenario
from support.topic import Record, keyed, spread
from support.waiting import stays_true, wait_until
from support.wire import Api

SOAK = pytest.mark.soak
EAGERLY = {"interval": "10ms"}


def restart_in_turn(scenario, members, restarts):
    for _ in range(members):
        scenario.start()
    for turn in range(restarts):
        scenario.wait_settled(members)
        scenario.wait_calls(scenario.call_count() + 5)
        scenario.workers[turn].stop()
        scenario.start()
    scenario.wait_settled(members)


def test_eager_commits_never_pass_unfinished_work_while_members_restart(lab, assignor):
    topic = lab.topic(4)
    records = (Record(f"key-{i % 7}", f"sleep={i * 37 % 200}") for i in itertools.count())
    scenario = Scenario(lab, topic, assignor=assignor, commit=EAGERLY)
    with topic.traffic(records, per_second=20):
        restart_in_turn(scenario, members=2, restarts=4)
    scenario.finish()


def test_rolling_restarts_repeat_nothing_behind_a_slow_key(lab, assignor):
    topic = lab.topic(6)
    records = (
        r._replace(value="until=end sleep=300") if r.key == "key-0" else r for r in keyed(10**6)
    )
    scenario = Scenario(lab, topic, assignor=assignor, commit={"interval": "1s"})
    with topic.traffic(records, per_second=1_000):
        restart_in_turn(scenario, members=3, restarts=10)
    scenario.open("end")
    scenario.finish()


def test_scaling_up_and_down_under_constant_commits_loses_no_assignment(lab, assignor):
    topic = lab.topic(6)
    scenario = Scenario(lab, topic, assignor=assignor, commit=EAGERLY)
    with topic.traffic(keyed(10**6, value="sleep=2"), per_second=400):
        for members in range(1, 7):
            scenario.start()
            scenario.wait_settled(members)
        for members in range(5, 0, -1):
            assert all(
                w.metric("rebalances_total", kind="lost") == 0
                for w in scenario.workers[: members + 1]
            )
            scenario.workers[members].stop()
            scenario.wait_settled(members)
    assert scenario.workers[0].metric("rebalances_total", kind="lost") == 0
    scenario.finish()


@pytest.mark.parametrize(
    "rebalances", [pytest.param(6, marks=pytest.mark.sanitized), pytest.param(50, marks=SOAK)]
)
def test_rebalances_leak_no_room_in_the_window(lab, assignor, rebalances):
    topic = lab.topic(4)
    scripts = ["until=end sleep=40", "until=end retry", "reject", "times=2 retry", ""]
    topic.produce(Record(f"key-{i % 501}", scripts[i % 5]) for i in range(2_000))
    scenario = Scenario(
        lab, topic, assignor=assignor, window={"records": 64}, retry={"attempts": 3}
    )
    scenario.use_dead_letters()
    worker = scenario.start(dead_letter={"max_consecutive": 10_000}, concurrency=2)
    for _ in range(rebalances // 2):
        calls = scenario.call_count()
        topic.produce(Record(f"key-{i}", scripts[i % 5]) for i in range(100))
        scenario.wait_calls(calls + 10)
        scenario.rebalance_twice()
    scenario.open("end")
    scenario.group.wait_drained(topic)
    wait_until(lambda: worker.metric("window_records") == worker.metric("window_bytes") == 0)

    topic.produce(spread(4, 64, "gate=again"))
    wait_until(lambda: worker.metric("window_records") == 64)
    scenario.open("again")
    scenario.finish()


@pytest.mark.sanitized
def test_a_partition_that_comes_straight_back_waits_for_the_call_it_left_behind(lab, assignor):
    topic = lab.topic(2)
    topic.produce(spread(2, 1, "gate=go") + spread(2, 1))
    scenario = Scenario(lab, topic, assignor=assignor, drain_timeout="200ms")
    worker = scenario.start()
    scenario.wait_calls(2)
    scenario.rebalance_twice()
    wait_until(lambda: worker.metric("records_received_total") > 4)
    stays_true(lambda: scenario.call_count() == 2, 0.5)
    scenario.lost(worker)
    scenario.open("go")
    scenario.finish()
    assert scenario.done().count(0) > 2, "the old call finished the record that was read again"


def test_a_member_that_wakes_after_its_session_starts_and_commits_nothing_stale(lab, assignor):
    topic = lab.topic(2)
    topic.produce(keyed(2_000))
    brief = {} if isinstance(assignor, dict) else {"session.timeout.ms": 3_000}
    scenario = Scenario(lab, topic, assignor=assignor, plugin="hooked")
    sleeper = scenario.start(properties=brief, handler={"config": {"script": "sleep=100"}})
    scenario.wait_calls(10)
    with sleeper.frozen():
        scenario.start()
        scenario.group.wait_drained(topic)
    wait_until(lambda: sleeper.metric("rebalances_total", kind="lost"))
    scenario.lost(sleeper)
    scenario.wait_settled(2)
    topic.produce(keyed(10))
    scenario.finish()
    assert f"lost {topic.name} 0" in (sleeper.home / "hooks").read_text()


@pytest.mark.parametrize(("poll_interval", "call"), [(3, 5), pytest.param(10, 30, marks=SOAK)])
def test_a_long_call_and_a_full_window_evict_nobody(lab, assignor, poll_interval, call):
    topic = lab.topic(2)
    topic.produce(keyed(100, keys=2, value="gate=go"))
    limits = {"max.poll.interval.ms": poll_interval * 1_000}
    if not isinstance(assignor, dict):
        limits["session.timeout.ms"] = poll_interval * 1_000
    scenario = Scenario(lab, topic, assignor=assignor, window={"records": 8}, properties=limits)
    worker = scenario.start(timeout="5m")
    scenario.wait_calls(1)
    [member] = scenario.wait_settled(1)
    stays_true(lambda: scenario.group.members() == [member], call)

    scenario.start()
    assert member.id in [each.id for each in scenario.wait_settled(2)]
    assert worker.metric("rebalances_total", kind="lost") == 0
    scenario.lost(worker)  # Its calls outlast the drain.
    scenario.open("go")
    scenario.finish()


class TestADrainEndsWithItsWork:
    """Each drain here could last far longer than a test waits."""

    @pytest.fixture
    def scenario(self, lab, assignor):
        return Scenario(lab, lab.topic(2), assignor=assignor, drain_timeout="140s")

    @staticmethod
    def start(scenario, **options):
        return scenario.start(top={"shutdown_timeout": "150s"}, **options)

    def test_with_nothing_handled_yet(self, scenario):
        worker = self.start(scenario)
        scenario.wait_checkpoint(0)
        scenario.rebalance_twice()
        worker.stop()

    def test_with_a_commit_in_flight(self, lab, scenario):
        proxy = lab.proxy()
        worker = self.start(scenario, via=proxy)
        scenario.wait_checkpoint(0)
        with proxy.holding(Api.OFFSET_COMMIT):
            sent = proxy.requests[Api.OFFSET_COMMIT]
            scenario.topics[0].produce(spread(2, 1))
            wait_until(lambda: proxy.requests[Api.OFFSET_COMMIT] > sent)
            scenario.topics[0].produce(spread(2, 1))
            scenario.wait_calls(4)
            worker.signal(signal.SIGTERM)
            stays_true(lambda: worker.running, 0.3)
        assert worker.wait() == 0
        scenario.check()

    def test_with_a_dead_letter_in_flight(self, lab, scenario):
        proxy = lab.proxy()
        scenario.use_dead_letters()
        scenario.topics[0].produce(spread(2, 1, "reject"))
        with proxy.holding(Api.PRODUCE):
            worker = self.start(scenario, via=proxy)
            wait_until(lambda: proxy.requests[Api.PRODUCE] and scenario.call_count() == 2)
            self.start(scenario)
            wait_until(lambda: worker.metric("rebalances_total", kind="revoked"))
        scenario.wait_settled(2)
        scenario.finish()


@pytest.mark.sanitized
def test_an_assignment_that_was_lost_with_a_heartbeats_answer_is_asked_for_again(lab):
    heartbeat = Api.CONSUMER_GROUP_HEARTBEAT
    proxy, others = lab.proxy(), lab.proxy()
    scenario = Scenario(lab, lab.topic(2), assignor={"broker": "uniform"})
    scenario.start(via=proxy)
    scenario.wait_settled(1)
    proxy.unanswered = {heartbeat}
    scenario.start(via=others)
    wait_until(lambda: others.requests[heartbeat] >= 2)
    sent = proxy.requests[heartbeat]
    wait_until(lambda: proxy.requests[heartbeat] >= sent + 2)
    proxy.unanswered = set()
    scenario.wait_settled(2)
    scenario.topics[0].produce(spread(2, 1))
    scenario.finish()


def test_a_cooperative_drain_keeps_the_rest_of_the_window_moving(lab):
    topic = lab.topic(2)
    script = [("slow", "gate=last"), ("key", "gate=first"), ("key", "")]
    topic.produce(Record(key, value, p) for p in (0, 1) for key, value in script)
    scenario = Scenario(lab, topic, drain_timeout="140s")
    worker = scenario.start(top={"shutdown_timeout": "150s"})
    scenario.wait_calls(4)
    with scenario.visitor():
        wait_until(lambda: worker.metric("rebalances_total", kind="revoked"))
        scenario.open("first")
        wait_until(lambda: scenario.done() == [1, 1, 2])  # Only the partition that stays goes on.
        scenario.open("last")
        scenario.wait_settled(2)
    scenario.finish()
