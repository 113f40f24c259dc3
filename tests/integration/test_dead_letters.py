"""A record is finished as a dead letter only once the broker holds its copy."""

from contextlib import nullcontext

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)
from support.cluster import fresh_name
from support.scenario import STATIC, Scenario
from support.topic import Record, distinct, keyed, spread
from support.waiting import stays_true, wait_until
from support.wire import Api


def origins(letters):
    return sorted(int(dict(letter.headers())["penstock.offset"]) for letter in letters.read())


def forbid_writing(topic):
    def rule(operation, permission):
        resource = (ResourceType.TOPIC, topic.name, ResourcePatternType.LITERAL)
        return AclBinding(*resource, "User:*", "*", operation, permission)

    rules = [
        rule(AclOperation.ALL, AclPermissionType.ALLOW),
        rule(AclOperation.WRITE, AclPermissionType.DENY),
    ]
    for answer in topic.cluster.admin.create_acls(rules).values():
        answer.result()


@pytest.mark.sanitized
@pytest.mark.parametrize(("failure", "attempts"), [("reject", 1), ("retry", 3)])
def test_a_dead_letter_keeps_the_record_and_says_where_it_came_from(lab, failure, attempts):
    topic, value = lab.topic(2), failure.encode() + b"|\xff\0"
    headers = [("trace", b"\xfe"), ("empty", None), ("penstock.error", b"from an earlier life")]
    topic.produce(
        [Record(b"\0key", "", 1), Record(b"\0key", value, 1, headers), Record(b"\0key", "", 1)]
    )
    scenario = Scenario(lab, topic, retry={"attempts": 3})
    letters = scenario.use_dead_letters()
    scenario.run_to_end()
    scenario.check()

    [letter] = letters.read()
    assert (letter.key(), letter.value()) == (b"\0key", value)
    assert letter.headers()[:2] == headers[:2]
    assert sorted((name, text.decode()) for name, text in letter.headers()[2:]) == [
        ("penstock.attempts", str(attempts)),
        ("penstock.error", "scripted rejection" if failure == "reject" else "scripted retry"),
        ("penstock.group", scenario.group.name),
        ("penstock.offset", "1"),
        ("penstock.partition", "1"),
        ("penstock.timestamp", str(topic.read()[1].timestamp()[1])),
        ("penstock.topic", topic.name),
    ]


def test_a_dead_letter_does_not_carry_the_commit_past_an_earlier_record(lab):
    topic = lab.topic()
    topic.produce(distinct(*({2: "gate=go", 7: "reject"}.get(i, "") for i in range(10))))
    scenario = Scenario(lab, topic, properties=STATIC)
    letters = scenario.use_dead_letters()
    first = scenario.start()
    scenario.wait_checkpoint(2, range(3, 10))
    scenario.crash(first)
    scenario.open("go")
    assert scenario.started(scenario.run_to_end()) == [2]
    assert origins(letters) == [7]
    scenario.check()


@pytest.mark.parametrize(
    "trouble", ["down", "missing", pytest.param("forbidden", marks=pytest.mark.special_broker)]
)
def test_nothing_is_committed_without_an_acknowledged_copy(lab, trouble):
    topic, broken, proxy = lab.topic(), lab.topic(), lab.proxy()
    topic.produce(distinct("", "reject", ""))
    scenario = Scenario(
        lab, topic, properties=STATIC, retry={"backoff": "100ms", "max_backoff": "1s"}
    )
    letters = scenario.use_dead_letters()
    if trouble == "forbidden":
        forbid_writing(broken)
    name = fresh_name("missing") if trouble == "missing" else broken.name
    with proxy.holding(Api.PRODUCE) if trouble == "down" else nullcontext():
        first = scenario.start(via=proxy, dead_letter={"topic": name})
        scenario.wait_checkpoint(1, [2])
        first.wait_logged("warn|error", "dead.letter", timeout=45)
        tries = proxy.requests[Api.PRODUCE] + proxy.requests[Api.METADATA]
        stays_true(lambda: proxy.requests[Api.PRODUCE] + proxy.requests[Api.METADATA] < tries + 50)
        scenario.crash(first)
    assert scenario.group.checkpoint(topic) == (1, [2])
    assert scenario.started() == [0, 1, 2]
    scenario.run_to_end()
    assert origins(letters) == [1]
    scenario.check()


def test_a_copy_that_is_too_large_is_held_and_reported_until_it_fits(lab):
    topic = lab.topic()
    topic.produce(distinct("reject |" + fresh_name("") * 1_000, ""))
    scenario = Scenario(lab, topic)
    letters = scenario.use_dead_letters(config={"max.message.bytes": "100"})
    worker = scenario.start()
    worker.wait_logged("dead.letter", "large")
    wait_until(lambda: worker.metric("dead_letters_total", result="failed"))
    scenario.wait_checkpoint(0, [1])
    letters.configure("max.message.bytes", "1000000")
    scenario.finish()


def test_a_record_near_the_brokers_size_limit_can_be_dead_lettered(lab):
    topic = lab.topic()
    topic.produce(distinct("reject |" + "x" * 1_030_000))
    scenario = Scenario(lab, topic)
    scenario.use_dead_letters()
    scenario.start()
    scenario.finish()


def test_the_dead_letter_topic_may_have_fewer_partitions(lab):
    topic = lab.topic(4)
    topic.produce(spread(4, 2, "reject"))
    scenario = Scenario(lab, topic)
    letters = scenario.use_dead_letters(partitions=1)
    scenario.run_to_end()
    assert letters.log_ends() == [8]
    scenario.check()


def test_a_bad_release_cannot_empty_a_topic(lab):
    topic = lab.topic()
    topic.produce(keyed(100, value="until=fixed reject"))
    scenario = Scenario(lab, topic, dead_letter={"max_consecutive": 10})
    letters = scenario.use_dead_letters()
    worker = scenario.start()
    worker.wait_logged("max_consecutive")
    scenario.wait_calls(300)
    wait_until(lambda: letters.log_ends() == [10])
    scenario.open("fixed")
    scenario.finish()
    assert len(scenario.done()) + letters.log_ends()[0] == 100
    assert len(scenario.done()) >= 80


def test_a_success_between_dead_letters_resets_their_limit(lab):
    topic = lab.topic()
    topic.produce(Record("key", "reject" if i % 3 else "") for i in range(30))
    scenario = Scenario(lab, topic, dead_letter={"max_consecutive": 3})
    letters = scenario.use_dead_letters()
    scenario.run_to_end()
    assert letters.log_ends() == [20]
    scenario.check()
