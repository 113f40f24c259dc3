"""A record that fails holds its key, is tried again, and is never dropped."""

import itertools

import pytest
from support.scenario import MILLISECOND, STATIC, Scenario
from support.topic import Record, distinct, keyed
from support.waiting import stays_true, wait_until

SHAPES = ["single", "batch", "async"]


def gaps(calls):
    """Milliseconds from the end of each call to the start of the next."""
    return [(after.start - before.end) / MILLISECOND for before, after in itertools.pairwise(calls)]


@pytest.mark.parametrize("failure", ["retry", "reject", "throw", "throw-int", "unknown-code"])
def test_with_no_dead_letter_topic_the_commit_waits_at_a_failing_record(lab, failure):
    topic = lab.topic()
    topic.produce(distinct("", f"until=fixed {failure}", ""))
    scenario = Scenario(lab, topic, retry={"attempts": 2})
    first = scenario.start()
    scenario.wait_calls(2 + 4)
    first.wait_logged(topic.name, "warn|error")
    first.stop()
    assert scenario.group.checkpoint(topic) == (1, [2])
    scenario.open("fixed")
    assert scenario.started(scenario.run_to_end()) == [1]
    scenario.check()


def test_attempts_are_numbered_and_back_off(lab):
    topic = lab.topic()
    topic.produce(distinct("times=3 retry"))
    scenario = Scenario(lab, topic, retry={"backoff": "50ms", "max_backoff": "10s"})
    scenario.run_to_end()
    assert [call.attempt for call in scenario.calls()] == [1, 2, 3, 4]
    assert all(
        gap >= least for gap, least in zip(gaps(scenario.calls()), [50, 100, 200], strict=True)
    )


def test_unavailable_waits_for_as_long_as_it_was_told(lab):
    topic = lab.topic()
    topic.produce(distinct("times=1 unavailable=700"))
    scenario = Scenario(lab, topic)
    scenario.run_to_end()
    assert gaps(scenario.calls())[0] >= 700


def test_a_backoff_holds_no_worker(lab):
    topic = lab.topic()
    topic.produce(distinct("retry", "retry", ""))
    scenario = Scenario(lab, topic, concurrency=1, retry={"backoff": "1h", "max_backoff": "1h"})
    scenario.start()
    scenario.wait_checkpoint(0, [2])


def test_a_long_backoff_delays_neither_a_revocation_nor_a_stop(lab, assignor):
    topic = lab.topic(2)
    topic.produce(Record("key", value, p) for p in (0, 1) for value in ("retry", ""))
    scenario = Scenario(
        lab, topic, assignor=assignor, retry={"backoff": "10m", "max_backoff": "10m"}
    )
    worker = scenario.start(top={"shutdown_timeout": "150s"}, drain_timeout="140s")
    scenario.wait_calls(2)
    scenario.rebalance_twice()
    worker.stop()
    assert {(call.offset, call.attempt) for call in scenario.calls()} == {(0, 1)}
    assert scenario.group.offsets(topic) == [0, 0]


@pytest.mark.sanitized
@pytest.mark.parametrize("plugin", SHAPES)
def test_a_timeout_cancels_the_call_and_holds_its_key_until_it_ends(lab, plugin):
    topic = lab.topic()
    topic.produce(
        [Record("key", "times=1 await-cancel open=cancelled gate=go retry"), Record("key")]
    )
    scenario = Scenario(lab, topic, plugin=plugin, timeout="200ms")
    scenario.start()
    wait_until((scenario.gates / "cancelled").exists, "the cancellation")
    stays_true(lambda: scenario.call_count() == 1, 0.5)
    scenario.open("go")
    scenario.finish()


@pytest.mark.parametrize("plugin", SHAPES)
def test_an_outage_slows_to_probes_and_dead_letters_nothing(lab, plugin):
    topic = lab.topic(2)
    topic.produce(keyed(2_000, keys=500, value="until=up unavailable"))
    scenario = Scenario(lab, topic, plugin=plugin, retry={"attempts": 2}, batch=None)
    letters = scenario.use_dead_letters()
    worker = scenario.start(**({"batch": {"records": 5}} if plugin == "batch" else {}))
    worker.wait_logged("prob")
    stays_true(lambda: worker.running, 0.5)
    calls = scenario.call_count()
    stays_true(lambda: scenario.call_count() < calls + 200, 1.5)  # Not 500 keys, 10 times a second.
    scenario.wait_calls(calls + 1)
    scenario.open("up")
    scenario.finish()
    assert letters.log_ends() == [0]


def test_an_outage_with_a_single_record_uses_none_of_its_attempts(lab):
    topic = lab.topic()
    topic.produce(distinct("times=8 unavailable"))
    scenario = Scenario(lab, topic, retry={"attempts": 2})
    scenario.use_dead_letters()
    scenario.run_to_end()
    assert scenario.done() == [0]


def test_a_record_that_is_unavailable_while_others_succeed_runs_out_of_attempts(lab):
    topic = lab.topic()
    topic.produce([*keyed(5), Record("odd", "unavailable")])
    scenario = Scenario(lab, topic, retry={"attempts": 3})
    letters = scenario.use_dead_letters()
    scenario.start()
    with topic.traffic(keyed(10**6), per_second=100):
        wait_until(lambda: letters.log_ends() == [1])
    scenario.finish()


@pytest.mark.parametrize("plugin", SHAPES)
def test_the_rate_limit_is_for_the_whole_pipeline(lab, plugin):
    topic = lab.topic(2)
    scenario = Scenario(lab, topic, plugin=plugin, rate_limit="200/s", consumers=2)
    scenario.start()
    scenario.wait_settled(2)
    topic.produce(keyed(400))
    scenario.finish()
    calls = scenario.calls()
    assert (calls[-1].start - calls[0].start) / MILLISECOND > 1_700


def test_a_crash_in_the_plugin_names_it_and_the_record_last(lab):
    topic = lab.topic()
    topic.produce(keyed(2, keys=1))
    topic.produce([Record("key-0", "until=fixed crash")])
    scenario = Scenario(lab, topic, properties=STATIC)
    worker = scenario.start()
    assert worker.wait() != 0
    scenario.crash(worker)
    last = worker.log.splitlines()[-1]
    assert "scripted" in last and f"{topic.name}/0@2" in last
    scenario.open("fixed")
    scenario.run_to_end()
    scenario.check()
