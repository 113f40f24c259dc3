"""Work that is finished beyond a gap is handed to the next owner, and never more than that."""

import random

import pytest
from support.scenario import Scenario
from support.special_broker import METADATA_LIMIT
from support.topic import Record, distinct
from support.waiting import wait_until

HELD = "until=fixed retry"


def offsets_by_partition(calls):
    result = {}
    for call in calls:
        result.setdefault(call.partition, set()).add(call.offset)
    return result


def test_after_a_restart_exactly_the_unfinished_records_run_in_every_pattern_of_six(lab):
    topic = lab.topic(64)
    held = {p: {offset for offset in range(6) if p >> offset & 1} for p in range(1, 64)}
    for p in range(64):
        topic.produce(distinct(*(HELD if p >> i & 1 else "" for i in range(6)), partition=p))
    scenario = Scenario(lab, topic, commit={"interval": "1h"})
    first = scenario.start()
    wait_until(lambda: len(scenario.done()) == 64 * 3)
    first.stop()
    scenario.open("fixed")
    assert offsets_by_partition(scenario.calls(scenario.run_to_end())) == held
    scenario.check()


def test_handovers_on_a_quiet_partition_never_claim_unfinished_work(lab):
    topic, chance = lab.topic(), random.Random(1)
    gated = chance.sample(range(99), 9) + [99]
    topic.produce(distinct(*(f"gate={i}" if i in gated else "" for i in range(100))))
    scenario = Scenario(lab, topic, concurrency=16, commit={"interval": "10ms"})
    chance.shuffle(gated)
    while gated:
        worker = scenario.start(drain_timeout="100ms")
        wait_until(lambda w=worker: set(gated) <= set(scenario.started(w)))
        scenario.open(str(gated.pop()))
        wait_until(lambda: len(scenario.done()) == 100 - len(gated))
        wait_until(lambda w=worker: w.metric("records_finished_total") == len(scenario.done(w)))
        worker.stop()
        scenario.crash(worker)  # Its gated calls ended with it.
    assert scenario.done() == list(range(100))
    scenario.check()


def test_a_last_commit_that_changes_only_the_metadata_is_made(lab, assignor):
    topic = lab.topic()
    topic.produce(distinct(HELD, "", ""))
    scenario = Scenario(lab, topic, assignor=assignor, commit={"interval": "1h"})
    worker = scenario.start()
    wait_until(lambda: scenario.done() == [1, 2])
    worker.stop()
    assert scenario.group.checkpoint(topic) == (0, [1, 2])


def test_inherited_ranges_outlive_an_owner_that_never_reached_them(lab):
    topic = lab.topic()
    topic.produce(distinct("until=first retry", *[HELD] * 20, *[""] * 20))
    scenario = Scenario(lab, topic)
    first = scenario.start()
    scenario.wait_checkpoint(0, range(21, 41))
    first.stop()
    scenario.open("first")
    scenario.start(window={"records": 8})
    scenario.wait_checkpoint(1, range(21, 41))
    scenario.open("fixed")
    scenario.finish()


@pytest.mark.sanitized
def test_metadata_that_cannot_be_trusted_is_reported_and_everything_after_the_offset_runs(lab):
    spoilers = [
        lambda offset, text: (offset, "written by another consumer"),
        lambda offset, text: (offset, text[:-2]),
        lambda offset, text: (offset, text[:-3] + ("A" if text[-3] != "A" else "B") + text[-2:]),
        lambda offset, text: (offset, text.replace("1:", "2:", 1)),
        lambda offset, text: (offset, text + "_" * 4_000),
        lambda offset, text: (offset - 1, text),
    ]
    topic = lab.topic(len(spoilers) + 1)  # The last keeps its metadata.
    scenario = Scenario(lab, topic)
    first = scenario.start()
    for partition in range(topic.partitions):
        topic.produce(distinct("", HELD, "", "", partition=partition))
    for partition in range(topic.partitions):
        scenario.wait_checkpoint(1, [2, 3], partition)
    first.stop()

    expected = {len(spoilers): {1}}
    for partition, spoil in enumerate(spoilers):
        commit = scenario.group.committed()[topic.name, partition]
        offset, text = spoil(commit.offset, commit.metadata)
        scenario.group.commit(topic, partition, offset, text)
        expected[partition] = set(range(offset, 4))
    scenario.open("fixed")
    second = scenario.run_to_end()
    assert offsets_by_partition(scenario.calls(second)) == expected
    assert len(second.logged("warn", "metadata", topic.name)) == len(spoilers)


@pytest.mark.parametrize(
    "limit", [4_096, pytest.param(METADATA_LIMIT, marks=pytest.mark.special_broker)]
)
def test_offsets_still_commit_when_the_finished_ranges_do_not_fit(lab, limit):
    topic, chance = lab.topic(), random.Random(1)
    values = [""] * 1_000 + [HELD] + chance.choices(["", HELD], k=98_999)
    topic.produce(Record(f"key-{i}", value) for i, value in enumerate(values))
    patient = {"backoff": "500ms", "max_backoff": "500ms"}
    scenario = Scenario(lab, topic, window={"records": 200_000}, retry=patient)
    worker = scenario.start()
    scenario.wait_calls(200_000)

    def commit():
        return scenario.group.committed()[topic.name, 0]

    wait_until(lambda: commit().offset == 1_000 and len(commit().metadata) > limit // 2)
    memory = worker.memory()
    scenario.wait_calls(scenario.call_count() + 150_000)
    assert worker.memory() < memory * 1.1
    assert len(worker.log.splitlines()) < 1_000
    worker.stop()
    scenario.open("fixed")
    scenario.run_to_end()
    scenario.check("forgotten-ranges")
