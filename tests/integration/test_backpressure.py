"""A full window stops reading and nothing else, and memory follows the configuration."""

import os
import random

import pytest
from support.console import tell
from support.scenario import Scenario
from support.topic import Record, distinct, keyed, spread
from support.waiting import PATIENCE, stays_true, wait_until

MIB = 1 << 20


def memory_bound(window_bytes):
    return 48 * MIB + 2 * window_bytes


def test_partitions_move_again_after_a_member_came_and_went_while_the_window_was_full(
    lab, assignor
):
    topic = lab.topic(4)
    topic.produce(spread(4, 200, "until=go retry"))
    scenario = Scenario(lab, topic, assignor=assignor, window={"records": 16})
    worker = scenario.start()
    wait_until(lambda: worker.metric("window_records") == 16)
    wait_until(lambda: worker.metric("backpressure_seconds_total"))
    scenario.rebalance_twice()
    scenario.open("go")
    scenario.finish()


def test_a_pause_outlasts_a_member_that_comes_and_goes_and_then_ends(lab, assignor):
    topic = lab.topic(4)
    topic.produce(spread(4, 50))
    scenario = Scenario(lab, topic, assignor=assignor)
    worker = scenario.start("--paused")
    scenario.wait_checkpoint(0)
    scenario.rebalance_twice()
    stays_true(lambda: scenario.call_count() == 0, 0.5)
    tell(worker, "resume")
    scenario.finish()


def test_a_tiny_window_runs_each_record_once_while_members_join(lab, assignor):
    topic = lab.topic(6)
    topic.produce(keyed(16_000))
    scenario = Scenario(lab, topic, assignor=assignor, window={"records": 8})
    with topic.traffic(keyed(10**6), per_second=2_000):
        for members in 1, 2, 3:
            scenario.wait_calls(100, scenario.start())
            scenario.wait_settled(members)
    scenario.finish()


@pytest.mark.sanitized
def test_quiet_partitions_lose_and_repeat_nothing_while_they_rest_for_a_backlog(lab):
    topic = lab.topic(4)
    # Each fills its queue, and so leaves the next fetch to the partitions that have caught up.
    topic.produce(Record(f"{i}", b"|" + bytes(40_000), 0) for i in range(1_000))
    scenario = Scenario(lab, topic, window={"bytes": "1MiB"})
    with topic.traffic((Record("quiet", "", 1 + i % 3) for i in range(10**6)), per_second=20):
        scenario.start()
        scenario.wait_checkpoint(1_000)
    scenario.finish()


def test_a_key_that_always_fails_stalls_only_its_partition_whose_lag_keeps_rising(lab):
    topic = lab.topic(4)
    stuck = [
        Record("bad", "retry", 0) if i % 5 == 0 else Record(f"{i}", "", 0) for i in range(5_000)
    ]
    scenario = Scenario(lab, topic, window={"records": 400})
    worker = scenario.start()
    for total in 5_000, 10_000:
        topic.produce(stuck + [r for r in spread(4, 5_000) if r.partition != 0])
        wait_until(lambda total=total: scenario.group.offsets(topic) == [0, total, total, total])
        wait_until(lambda total=total: worker.metric("partition_lag_records", partition=0) == total)
    worker.stop()
    scenario.check("unfinished")


def test_stalled_partitions_leave_room_for_one_that_wakes_later(lab):
    topic = lab.topic(40)  # More than may hold prefetch at once.
    topic.produce(r for r in spread(40, 1_000, "retry") if r.partition != 39)
    scenario = Scenario(
        lab, topic, window={"records": 400, "bytes": "4MiB"}, retry={"max_backoff": "5s"}
    )
    worker = scenario.start()
    wait_until(lambda: worker.metric("window_records") >= 390)
    topic.produce(distinct(*[""] * 1_000, partition=39))
    scenario.wait_checkpoint(1_000, partition=39)


def test_memory_stays_bounded_when_a_full_member_is_handed_more_backlog(lab, assignor):
    topic = lab.topic(8)
    topic.produce(spread(8, 2_000, "until=go retry |" + "x" * 10_000))
    slowly = {"backoff": "1s", "max_backoff": "1s"}
    scenario = Scenario(lab, topic, assignor=assignor, window={"bytes": "8MiB"}, retry=slowly)
    with scenario.visitor():
        worker = scenario.start()
        scenario.wait_settled(2)
        wait_until(lambda: worker.metric("window_bytes") > 7 * MIB)
    scenario.wait_settled(1)
    stays_true(lambda: worker.memory() < memory_bound(8 * MIB), 2)
    scenario.open("go")
    scenario.finish()


@pytest.mark.parametrize("each", [6, pytest.param(30, marks=pytest.mark.soak)])
def test_memory_stays_bounded_when_each_compressed_fetch_leaves_a_record_behind(lab, each):
    topic, chance = lab.topic(100), random.Random(1)
    producer = lab.cluster.producer({"compression.type": "zstd", "linger.ms": 100})

    def padding(size):  # It compresses a hundredfold.
        return b"sleep=10 |" + os.urandom(size // 100) + bytes(size - size // 100)

    for _ in range(each):
        records = spread(100, 1, "until=go retry")
        for size in 100, 10_000, 900_000:
            records += [Record(f"{chance.random()}", padding(size), p) for p in range(100)]
        topic.produce(records, producer)
    scenario = Scenario(lab, topic, window={"bytes": "16MiB"})
    worker = scenario.start()
    # Each of the 16 partitions that hold prefetch may have one fetch of 64 KiB, decompressed.
    bound = memory_bound(16 * MIB) + 16 * min(each * 910_100, 100 * 64 * 1024)

    def all_but_the_held_are_finished():
        assert worker.memory() < bound
        return worker.metric("records_finished_total") == 300 * each

    wait_until(all_but_the_held_are_finished, "every record of another key", PATIENCE * each / 6)
    scenario.open("go")
    scenario.finish()


@pytest.mark.soak
@pytest.mark.timeout(1_800)
def test_memory_and_series_level_off_over_millions_of_keys_and_many_rebalances(lab):
    topic = lab.topic(8)
    scenario = Scenario(lab, topic, retry={"backoff": "1ms", "max_backoff": "1ms"})
    worker = scenario.start(handler={"config": {"journal": None}})
    memory, series = [], []
    for turn in range(100):
        keys = range(turn * 100_000, (turn + 1) * 100_000)
        topic.produce(Record(str(key), "" if key % 10 else "times=1 retry") for key in keys)
        topic.ledger.clear()
        scenario.rebalance_twice()
        scenario.group.wait_drained(topic)
        memory.append(worker.memory())
        series.append(len(worker.samples()))
    assert max(memory[50:]) < max(memory[:50]) + 8 * MIB
    assert max(series[50:]) <= max(series[:50])
    wait_until(lambda: worker.metric("records_finished_total") >= 10_000_000)
