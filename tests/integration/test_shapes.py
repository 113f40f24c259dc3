"""What is particular to batch handlers, asynchronous handlers and `emit`."""

import pytest
from support.scenario import MILLISECOND, Scenario
from support.topic import Record, distinct, keyed, spread
from support.waiting import stays_true, wait_until
from support.wire import Api


@pytest.mark.parametrize(("limit", "largest"), [({"records": 7}, 7), ({"bytes": "35KiB"}, 3)])
def test_a_batch_is_closed_by_count_or_by_bytes(lab, limit, largest):
    topic = lab.topic()
    topic.produce(keyed(100, keys=5, value="|" + "x" * 10_000))
    scenario = Scenario(lab, topic, plugin="batch", batch=limit | {"linger": "200ms"})
    scenario.run_to_end()
    assert max(call.batch_size for call in scenario.calls()) == largest
    scenario.check()


def test_a_batch_that_does_not_fill_is_closed_by_linger(lab):
    topic = lab.topic()
    scenario = Scenario(lab, topic, plugin="batch", batch={"linger": "5s"})
    scenario.start()
    scenario.wait_checkpoint(0)
    for _ in range(3):
        topic.produce(distinct(""))
    scenario.finish()
    first = scenario.calls()[0]
    assert first.batch_size == 3
    assert first.start / MILLISECOND - topic.read()[0].timestamp()[1] >= 5_000


def test_a_batch_that_outlasts_the_drain_learns_which_of_its_records_have_moved(lab):
    topic = lab.topic(2)
    topic.produce(spread(2, 1, "gate=go") + spread(2, 1))
    scenario = Scenario(lab, topic, plugin="batch", drain_timeout="200ms", concurrency=1)
    first = scenario.start(batch={"records": 4, "linger": "1h"})
    scenario.wait_calls(1)
    second = scenario.start()
    scenario.wait_calls(1, second)
    [moved] = {call.partition for call in scenario.calls(second)}
    scenario.open("go")
    scenario.group.wait_drained(topic)
    assert {call.partition for call in scenario.calls(first)[1:]} == {1 - moved}


@pytest.mark.sanitized
def test_a_rejected_batch_is_halved_until_the_bad_record_is_alone(lab):
    topic = lab.topic()
    topic.produce(Record(f"key-{i % 10}", "poison" if i == 613 else "") for i in range(1_000))
    scenario = Scenario(lab, topic, plugin="batch")
    letters = scenario.use_dead_letters()
    scenario.run_to_end()
    sizes = [call.batch_size for call in scenario.calls() if not call.done]
    assert sizes[0] > 1 and sizes[-1] == 1 and len(sizes) <= 10
    assert len(scenario.done()) == 999 and letters.log_ends() == [1]
    scenario.check()


def test_a_failed_record_of_a_batch_holds_back_only_the_rest_of_its_key(lab):
    topic = lab.topic()
    topic.produce(
        [Record("a"), Record("a", "until=fixed retry"), Record("b"), Record("a"), Record("b")]
    )
    scenario = Scenario(lab, topic, plugin="batch")
    scenario.start()
    scenario.wait_checkpoint(1, [2, 4])
    scenario.open("fixed")
    scenario.finish()


def test_tens_of_thousands_of_asynchronous_calls_are_in_flight_on_a_few_threads(lab):
    topic = lab.topic(4)
    topic.produce(keyed(25_000, keys=25_000, value="until=go sleep=3000 gate=go"))
    scenario = Scenario(lab, topic, plugin="async", concurrency=20_000, window={"records": 50_000})
    worker = scenario.start()
    scenario.wait_calls(20_000)
    stays_true(lambda: scenario.call_count() == 20_000, 0.3)
    assert worker.threads() < 200
    scenario.open("go")
    scenario.finish()


@pytest.mark.sanitized
@pytest.mark.parametrize("script", ["drop", "sleep=5 drop"], ids=["in the call", "later"])
def test_a_dropped_completion_is_a_visible_failure(lab, script):
    topic = lab.topic()
    topic.produce(distinct(f"until=fixed {script}", ""))
    scenario = Scenario(lab, topic, plugin="async", concurrency=1)
    worker = scenario.start()
    worker.wait_logged("dropped")
    scenario.wait_calls(4)
    scenario.wait_checkpoint(0, [1])
    scenario.open("fixed")
    scenario.finish()


@pytest.mark.sanitized
def test_a_second_completion_is_reported_and_frees_no_second_slot(lab):
    topic = lab.topic()
    topic.produce(distinct("twice", "sleep=5 twice"))
    scenario = Scenario(lab, topic, plugin="async", concurrency=2)
    worker = scenario.start()
    scenario.wait_checkpoint(2)
    topic.produce(keyed(10, value="gate=go"))
    scenario.wait_calls(2 + 2)
    stays_true(lambda: scenario.call_count() == 2 + 2 and scenario.group.offsets(topic) == [2], 0.5)
    worker.wait_logged("warn|error", "twice|second|again|more than once")
    scenario.open("go")
    scenario.finish()


@pytest.mark.sanitized
@pytest.mark.parametrize("plugin", ["single", "batch", "async"])
def test_an_emitted_record_lands_on_the_partition_that_java_would_choose(lab, plugin):
    # Murmur2 of each key, as asserted by the tests of Kafka's Java client.
    hashes = {b"21": -973932308, b"foobar": -790332482, b"abc": 479470107}
    topic, target = lab.topic(), lab.topic(13)
    topic.produce(Record(key, f"emit={target.name} |{i}") for i in range(20) for key in hashes)
    scenario = Scenario(lab, topic, plugin=plugin)
    scenario.run_to_end()
    scenario.check()
    for key, value in hashes.items():
        copies = [message for message in target.read() if message.key() == key]
        assert {message.partition() for message in copies} == {(value & 0x7FFFFFFF) % 13}
        assert [int(message.value().split(b"|")[1]) for message in copies] == list(range(20))


def test_a_record_is_finished_only_when_what_it_emitted_is_acknowledged(lab):
    topic, target, proxy = lab.topic(), lab.topic(), lab.proxy()
    topic.produce(distinct(f"emit={target.name}", ""))
    scenario = Scenario(lab, topic)
    with proxy.holding(Api.PRODUCE):
        scenario.start(via=proxy)
        wait_until(lambda: proxy.requests[Api.PRODUCE])
        scenario.wait_checkpoint(0, [1])
    scenario.finish()
    assert target.log_ends() == [1]


def test_a_call_that_fails_emits_nothing(lab):
    topic, target = lab.topic(), lab.topic()
    topic.produce(distinct(f"emit={target.name} times=2 retry"))
    Scenario(lab, topic).run_to_end()
    assert target.log_ends() == [1]
