"""Every record runs, once and in key order, through stops and crashes."""

import pytest
from support.scenario import STATIC, Scenario
from support.topic import Record, distinct, keyed
from support.waiting import wait_until


@pytest.mark.parametrize(
    "count",
    [
        pytest.param(20_000, marks=pytest.mark.sanitized),
        pytest.param(1_000_000, marks=pytest.mark.soak),
    ],
)
def test_keyed_records_run_once_and_in_order_through_a_stop_and_a_crash(lab, count):
    topic = lab.topic(8)
    topic.produce(keyed(count * 3 // 4, keys=5_000))
    topic.produce([Record("key-0", "until=last retry")])  # No worker but the last can finish.
    topic.produce(keyed(count // 4 - 1, keys=5_000))
    scenario = Scenario(lab, topic, properties=STATIC)

    stopped = scenario.start()
    scenario.wait_calls(count // 4, stopped)
    stopped.stop()
    killed = scenario.start()
    scenario.wait_calls(1, killed)
    scenario.wait_calls(count // 2)
    scenario.crash(killed)
    scenario.open("last")
    scenario.run_to_end()

    assert len(topic.ledger) == count
    assert scenario.group.offsets(topic) == topic.log_ends()
    scenario.check()


@pytest.mark.sanitized
@pytest.mark.parametrize("plugin", ["single", "batch", "async"])
@pytest.mark.parametrize("ordering", ["key", "partition", "none"])
def test_each_shape_keeps_each_ordering_through_failures(lab, plugin, ordering):
    topic = lab.topic(3)
    scripts = {0: "times=1 retry", 50: "sleep=2", 100: "times=1 unavailable"}
    topic.produce(Record(f"key-{i % 37}", scripts.get(i % 150, "")) for i in range(1_500))
    scenario = Scenario(lab, topic, plugin=plugin, ordering=ordering)
    scenario.run_to_end()
    scenario.check()


def test_one_partition_keeps_every_worker_busy(lab):
    topic = lab.topic()
    topic.produce(keyed(64, keys=64, value="gate=go"))
    scenario = Scenario(lab, topic, concurrency=64)
    scenario.start()
    scenario.wait_calls(64)
    scenario.open("go")
    scenario.finish()


def test_null_keys_do_not_wait_for_each_other_but_empty_keys_do(lab):
    topic = lab.topic()
    topic.produce([Record(None, "gate=go"), Record(None), Record("", "gate=go"), Record("")])
    scenario = Scenario(lab, topic)
    scenario.start()
    scenario.wait_checkpoint(0, [1])
    scenario.wait_calls(3)
    assert scenario.started() == [0, 1, 2]
    scenario.open("go")
    scenario.finish()


def test_a_blocked_call_holds_up_only_its_own_key(lab):
    topic = lab.topic()
    topic.produce(keyed(5_000))  # Cheap records first, so that jobs have grown large.
    topic.produce([Record("slow", "gate=go"), Record("slow"), *keyed(5_000)])
    scenario = Scenario(lab, topic)
    scenario.start()
    scenario.wait_checkpoint(5_000, range(5_002, 10_002))
    scenario.open("go")
    scenario.finish()


def test_a_record_larger_than_the_window_still_runs(lab):
    topic = lab.topic(2)
    topic.produce(keyed(10, value="|" + "x" * 900_000))
    scenario = Scenario(lab, topic, window={"bytes": "256KiB"})
    scenario.run_to_end()
    scenario.check()


def test_until_end_stops_at_the_end_that_it_was_assigned(lab):
    topic = lab.topic(3)  # Two stay empty.
    topic.produce(distinct("gate=go"))
    scenario = Scenario(lab, topic)
    worker = scenario.start("--until-end")
    scenario.wait_calls(1)
    with topic.traffic(distinct(*["until=never retry"] * 1_000), per_second=20):
        wait_until(lambda: len(topic.ledger) > 1)
        scenario.open("go")
        assert worker.wait() == 0
    assert scenario.group.offsets(topic) == [1, 0, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"concurency": 4}, "concurency"),
        ({"handler": {"plugin": "./libmissing.so"}}, "libmissing"),
        ({"handler": {"config": {"journal": "no/such/folder"}}}, "no/such/folder"),
    ],
    ids=["unknown key", "missing plugin", "constructor throws"],
)
def test_a_broken_start_names_its_cause_and_touches_nothing(lab, change, cause):
    scenario = Scenario(lab, lab.topic())
    worker = scenario.start(**change)
    assert worker.wait() == 78
    assert worker.logged(cause)
    assert not scenario.group.committed()
