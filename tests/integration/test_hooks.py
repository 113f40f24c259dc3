"""What a plugin's own code can see of the group, and ask of it."""

import pytest
from support.scenario import Scenario
from support.topic import Record, distinct, keyed
from support.waiting import stays_true, wait_until


def events(worker):
    return [line.split() for line in (worker.home / "hooks").read_text().splitlines()]


@pytest.mark.sanitized
def test_each_partition_is_assigned_and_revoked_in_turn(lab, assignor):
    topic = lab.topic(2)
    topic.produce(distinct("", "", ""))
    scenario = Scenario(lab, topic, plugin="hooked", assignor=assignor)
    scenario.group.commit(topic, 0, 1)
    worker = scenario.start()
    scenario.group.wait_drained(topic)
    scenario.rebalance_twice()
    worker.stop()
    assert ["assigned", topic.name, "0", "1"] in events(worker)
    assert ["assigned", topic.name, "1", "-1"] in events(worker)
    for partition in "0", "1":
        kinds = [event[0] for event in events(worker) if event[2] == partition]
        assert kinds == ["assigned", "revoked"] * (len(kinds) // 2)


@pytest.mark.parametrize("committed", [2, 8])
def test_the_assigned_hook_may_choose_where_to_start(lab, committed):
    topic = lab.topic()
    topic.produce(keyed(10))
    scenario = Scenario(lab, topic, plugin="hooked", handler={"config": {"start_at": 5}})
    scenario.group.commit(topic, 0, committed)
    scenario.run_to_end()
    assert scenario.done() == [5, 6, 7, 8, 9]
    assert scenario.group.offsets(topic) == [10]


@pytest.mark.sanitized
def test_code_can_seek_back(lab):
    topic = lab.topic()
    topic.produce(keyed(5, keys=1))
    scenario = Scenario(lab, topic)
    scenario.start()
    scenario.wait_checkpoint(5)
    topic.produce([Record("key-0", "until=sought open=sought seek=2 await-cancel retry")])
    scenario.finish("rewinds")
    assert [call.offset for call in scenario.calls() if call.done] == [0, 1, 2, 3, 4, 2, 3, 4, 5]


def test_code_can_seek_past_records(lab):
    topic = lab.topic()
    topic.produce([Record("key-0", "seek=7 await-cancel retry"), *keyed(9, keys=1)])
    scenario = Scenario(lab, topic)
    scenario.start()
    scenario.group.wait_drained(topic)
    assert scenario.started() == [0, 7, 8, 9]


def test_code_can_pause_and_resume_a_partition(lab):
    topic = lab.topic(2)
    topic.produce(distinct("pause=1"))
    scenario = Scenario(lab, topic)
    worker = scenario.start()
    wait_until(lambda: worker.metric("partition_state", partition=1, state="paused"))
    topic.produce(distinct("", "", partition=1) + distinct(""))
    scenario.wait_checkpoint(2)
    stays_true(lambda: scenario.call_count() == 2, 0.5)
    topic.produce(distinct("resume=1"))
    scenario.finish()


def test_code_can_stop_the_process(lab):
    topic = lab.topic()
    topic.produce(distinct("stop"))
    scenario = Scenario(lab, topic, commit={"interval": "1h"})
    assert scenario.start().wait() == 0
    scenario.check()
