"""Where reading starts, and what happens when the log is not as it was left."""

import os
import time
from datetime import UTC, datetime

import pytest
from support.broker import Broker
from support.cluster import Cluster, fresh_name
from support.lab import Lab
from support.scenario import STATIC, Scenario
from support.topic import Record, distinct, keyed
from support.waiting import PATIENCE, wait_until


def test_latest_is_committed_at_once_so_that_a_crash_skips_nothing(lab):
    topic = lab.topic()
    topic.produce(keyed(5))
    scenario = Scenario(
        lab, topic, start_from="latest", commit={"interval": "1h"}, properties=STATIC
    )
    first = scenario.start()
    scenario.wait_checkpoint(5)
    scenario.crash(first)
    topic.produce(keyed(3))
    scenario.run_to_end()
    assert scenario.done() == [5, 6, 7]


def test_a_timestamp_starts_at_the_first_record_from_then_on(lab):
    topic, start = lab.topic(2), int(time.time()) - 3_600
    topic.produce(Record("a", "", 0, timestamp=(start + i) * 1_000) for i in range(5))
    topic.produce([Record("b", "", 1, timestamp=start * 1_000)])  # Nothing here is late enough.
    when = datetime.fromtimestamp(start + 3, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    scenario = Scenario(lab, topic, start_from=when)
    scenario.run_to_end()
    assert scenario.done() == [3, 4]
    assert scenario.group.offsets(topic) == [5, 1]


@pytest.mark.parametrize("start_from", ["earliest", "latest", "error"])
def test_a_committed_offset_comes_before_start_from(lab, start_from):
    topic = lab.topic()
    topic.produce(keyed(5))
    scenario = Scenario(lab, topic, start_from=start_from)
    scenario.group.commit(topic, 0, 3)
    scenario.run_to_end()
    assert scenario.done() == [3, 4]


@pytest.mark.parametrize("committed", [None, 2], ids=["no commit", "out of range"])
def test_start_from_error_stops_rather_than_guess(lab, committed):
    topic = lab.topic()
    topic.produce(keyed(10))
    topic.trim(5)
    scenario = Scenario(lab, topic, start_from="error")
    if committed:
        scenario.group.commit(topic, 0, committed)
    worker = scenario.start()
    assert worker.wait() == 1
    assert worker.logged(topic.name, "start_from")
    assert not scenario.calls()
    assert scenario.group.offsets(topic) == [committed]


@pytest.mark.sanitized
@pytest.mark.parametrize("start_from", ["earliest", "latest"])
def test_an_offset_lost_to_retention_resumes_at_the_log_start_and_is_counted(lab, start_from):
    topic = lab.topic()
    topic.produce(keyed(10))
    topic.trim(5)
    scenario = Scenario(lab, topic, start_from=start_from)
    scenario.group.commit(topic, 0, 2)
    worker = scenario.start()
    worker.wait_logged(topic.name, "retention|deleted")
    wait_until(lambda: worker.metric("records_lost_to_retention_total") == 3)
    scenario.finish()


def test_an_offset_past_the_log_end_never_jumps_to_the_end(lab):
    topic = lab.topic()
    topic.produce(keyed(10))
    scenario = Scenario(lab, topic, start_from="latest")
    scenario.group.commit(topic, 0, 500)
    worker = scenario.start()
    scenario.group.wait_drained(topic)
    assert scenario.done() == list(range(10))
    assert worker.logged("warn|error", topic.name)


def test_aborted_records_never_run_and_the_commit_passes_the_markers(lab):
    topic = lab.topic()
    producer = lab.cluster.producer({"transactional.id": fresh_name("writer")})
    producer.init_transactions(PATIENCE)
    for count, commit in [(3, True), (800, False), (3, True), (3, False)]:
        ledger = list(topic.ledger)
        producer.begin_transaction()
        topic.produce(keyed(count), producer)
        (producer.commit_transaction if commit else producer.abort_transaction)(PATIENCE)
        topic.ledger = topic.ledger if commit else ledger
    wait_until(lambda: topic.log_ends() == [809 + 4])
    scenario = Scenario(lab, topic, window={"records": 8})
    worker = scenario.start()
    wait_until(lambda: worker.metric("partition_committed_offset") == 813)
    assert worker.metric("partition_lag_records") == 0
    assert worker.metric("empty_offsets_total") == 813 - 6
    scenario.finish()


def test_the_commit_crosses_a_wide_compaction_gap_when_records_finish_in_reverse(lab):
    eager = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    topic = lab.topic(config=eager)
    topic.produce([Record("a", "gate=a"), *[Record("b", "gate=b")] * 800])
    topic.produce([Record("c", "gate=c", timestamp=int(time.time() * 1_000) + 10)])
    wait_until(lambda: len(topic.read()) == 3, "compaction")
    topic.ledger = [written for written in topic.ledger if written.offset in (0, 800, 801)]
    scenario = Scenario(lab, topic, window={"records": 8})
    scenario.start()
    scenario.wait_calls(3)
    wait_until(lambda: scenario.group.offsets(topic) == [0])
    for gate, offset in ("c", 801), ("b", 800):
        scenario.open(gate)
        wait_until(lambda offset=offset: offset in scenario.group.checkpoint(topic)[1])
        assert scenario.group.offsets(topic) == [0]
    scenario.open("a")
    scenario.finish()


def hold_one_in_the_middle(scenario):
    """Offset 100 fails for ever, and everything else up to 200 is finished and committed."""
    worker = scenario.start(properties={"topic.metadata.refresh.interval.ms": 500})
    scenario.wait_checkpoint(100, range(101, 201))
    return worker


def done_since(scenario, moment):
    return {call.offset for call in scenario.calls() if call.done and call.start > moment}


@pytest.mark.parametrize("regrown", [50, 150, 300])
def test_every_record_of_a_topic_that_was_made_again_runs(lab, regrown):
    topic = lab.topic()
    topic.produce(distinct(*[""] * 100, "retry", *[""] * 100))
    scenario = Scenario(lab, topic)
    worker = hold_one_in_the_middle(scenario)
    moment = time.time_ns()
    with worker.frozen():
        topic.delete()
        wait_until(lambda: topic.name not in lab.cluster.admin.list_topics().topics)
        topic = lab.topic(name=topic.name)
        topic.produce(keyed(regrown))
    wait_until(lambda: done_since(scenario, moment) == set(range(regrown)))
    scenario.group.wait_drained(topic)


@pytest.mark.soak
@pytest.mark.parametrize("running", [True, False], ids=["while running", "between runs"])
class TestALogThatIsCutAndRegrows:
    """The broker loses its unflushed tail, as in a power cut, so offsets are used again."""

    @pytest.fixture
    def broker(self, tmp_path):
        broker = Broker(tmp_path / "broker")
        broker.format()
        broker.start()
        yield broker
        broker.kill()

    @pytest.fixture
    def lab(self, broker, tmp_path):
        lab = Lab(Cluster(broker.address), tmp_path)
        yield lab
        lab.close()

    @pytest.mark.parametrize("end", [170, 250])
    def test_every_new_record_runs(self, broker, lab, running, end):
        topic = lab.topic()
        segment = broker.home / "data" / f"{topic.name}-0" / f"{0:020}.log"
        topic.produce(distinct(*[""] * 100, "until=fixed retry", *[""] * 49))
        size = segment.stat().st_size
        topic.produce(keyed(51))
        scenario = Scenario(lab, topic)
        worker = hold_one_in_the_middle(scenario)
        if not running:
            worker.stop()

        moment = time.time_ns()
        with worker.frozen():
            broker.kill()
            os.truncate(segment, size)
            broker.start()
            assert topic.log_ends() == [150]
            topic.produce(keyed(end - 150), lab.cluster.producer())
        if not running:
            scenario.start()
        wait_until(lambda: done_since(scenario, moment) >= set(range(150, end)))
        scenario.open("fixed")
        scenario.group.wait_drained(topic)
        assert 100 in done_since(scenario, moment)


def overwrite(old, new):
    return lambda answer: answer.replace(old, new)


@pytest.mark.parametrize(
    ("codec", "damage"),
    [("none", overwrite(b"fragile", b"FRAGILE")), ("gzip", overwrite(b"\x1f\x8b\x08", b"\0\0\0"))],
    ids=["wrong checksum", "will not decompress"],
)
def test_a_damaged_batch_stalls_only_its_partition_and_is_never_skipped(lab, codec, damage):
    topic, proxy = lab.topic(2), lab.proxy()
    proxy.damage = damage
    topic.produce(distinct("", ""))
    topic.produce(distinct("|fragile" * 100), lab.cluster.producer({"compression.type": codec}))
    topic.produce(distinct("", ""))
    scenario = Scenario(lab, topic)
    worker = scenario.start(via=proxy)
    worker.wait_logged(f"{topic.name}/0", "crc|decompress|damaged|corrupt")
    topic.produce(distinct(*[""] * 20, partition=1))
    wait_until(lambda: scenario.group.offsets(topic) == [2, 20])
    wait_until(lambda: worker.metric("partition_state", partition=0, state="fetch_failing"))
    assert [
        call.offset for call in scenario.calls() if call.partition == 0 and call.offset > 1
    ] == []
    proxy.damage = bytes
    scenario.finish()
