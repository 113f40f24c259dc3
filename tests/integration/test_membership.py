"""Who reads what: subscriptions, assignors, standalone consumers and static members."""

import json
from collections import Counter

import pytest
from support.build import ROOT
from support.cluster import fresh_name
from support.scenario import Scenario
from support.topic import keyed, spread
from support.waiting import stays_true, wait_until

WATCHFUL = {"topic.metadata.refresh.interval.ms": 200}


def wait_split(group, *shares):
    wait_until(lambda: sorted(len(m.partitions) for m in group.members()) == sorted(shares))


def test_ten_partitions_split_evenly_over_two_to_five_members(lab, assignor):
    topic = lab.topic(10)
    scenario = Scenario(lab, topic, assignor=assignor)
    with topic.traffic(keyed(10**6), per_second=200):
        for shares in [(10,), (5, 5), (4, 3, 3), (3, 3, 2, 2), (2, 2, 2, 2, 2)]:
            scenario.start()
            wait_split(scenario.group, *shares)
            scenario.wait_settled(len(shares))
    scenario.finish()


def test_a_fourth_member_on_three_partitions_idles_and_says_so(lab, assignor):
    scenario = Scenario(lab, lab.topic(3), assignor=assignor)
    workers = [scenario.start() for _ in range(4)]
    wait_split(scenario.group, 1, 1, 1, 0)

    def idle():
        return [w for w in workers if not any("partition" in s.labels for s in w.samples())]

    wait_until(lambda: len(found := idle()) == 1 and found[0].logged("idle", "partitions"))


@pytest.mark.parametrize(
    ("assignor", "shares"),
    [
        ("range", (6, 4, 4)),
        ("roundrobin", (5, 5, 4)),
        (["range", "roundrobin"], (6, 4, 4)),
        ("cooperative-sticky", (5, 5, 4)),
        ({"broker": "uniform"}, (5, 5, 4)),
    ],
)
def test_two_topics_of_seven_partitions_over_three_members(lab, assignor, shares):
    scenario = Scenario(lab, lab.topic(7), lab.topic(7), assignor=assignor)
    scenario.start(consumers=3)
    wait_split(scenario.group, *shares)
    for topic in scenario.topics:
        topic.produce(keyed(200))
    scenario.finish()


@pytest.mark.special_broker
def test_a_custom_assignor_is_chosen_by_its_name_on_the_broker(lab):
    topic = lab.topic(4)
    scenario = Scenario(lab, topic, assignor={"broker": "standby"})
    scenario.start(consumers=3)
    wait_split(scenario.group, 4, 0, 0)
    topic.produce(keyed(200))
    scenario.finish()


@pytest.mark.parametrize(
    ("assignor", "remedy"), [("sticky", "cooperative-sticky"), ("com.example.Mine", "broker")]
)
def test_an_assignor_that_the_client_lacks_is_refused_with_what_to_use(lab, assignor, remedy):
    worker = Scenario(lab, lab.topic(), assignor=assignor).start()
    assert worker.wait() == 78
    assert worker.logged(remedy)


def test_assignments_and_revocations_are_logged_with_their_partitions(lab, assignor):
    topic = lab.topic(2)
    scenario = Scenario(lab, topic, assignor=assignor)
    worker = scenario.start()
    worker.wait_logged("assigned", topic.name, r"\b0\b", r"\b1\b")
    scenario.rebalance_twice()
    worker.wait_logged("revo", topic.name)


def test_a_pattern_picks_up_topics_that_appear_later_and_matches_whole_names(lab, assignor):
    prefix = fresh_name("shop")
    first, other = lab.topic(name=f"{prefix}.a"), lab.topic(name=f"{prefix}.a.old")
    for topic in first, other:
        topic.produce(keyed(20))
    scenario = Scenario(lab, first, assignor=assignor, topics=None, pattern=rf"{prefix}\.[a-z]")
    scenario.start(properties=WATCHFUL)
    scenario.group.wait_drained(first)
    scenario.topics.append(lab.topic(2, name=f"{prefix}.b"))
    scenario.topics[1].produce(keyed(20))
    scenario.finish()


@pytest.mark.parametrize("start_from", ["earliest", "latest"])
def test_partitions_that_are_added_later_lose_nothing(lab, assignor, start_from):
    topic = lab.topic()
    scenario = Scenario(lab, topic, assignor=assignor, start_from=start_from)
    worker = scenario.start(properties=WATCHFUL)
    scenario.wait_checkpoint(0)
    with worker.frozen():  # The records are there before it can see their partitions.
        topic.grow(3)
        topic.produce(spread(3, 10))
    scenario.finish()


def test_members_of_one_group_may_subscribe_to_different_topics(lab, assignor):
    topics = [lab.topic(2), lab.topic(2)]
    scenario = Scenario(lab, *topics, assignor=assignor)
    for topic in topics:
        topic.produce(keyed(50))
        scenario.start(topics=[topic.name])
    scenario.finish()
    for topic, worker in zip(topics, scenario.workers, strict=True):
        assert {call.topic for call in scenario.calls(worker)} == {topic.name}


@pytest.mark.sanitized
def test_one_process_runs_several_consumers(lab, assignor):
    topic = lab.topic(6)
    topic.produce(keyed(3_000))
    scenario = Scenario(lab, topic, assignor=assignor, consumers=3)
    scenario.start()
    wait_split(scenario.group, 2, 2, 2)
    topic.produce(keyed(3_000))
    scenario.finish()


@pytest.mark.sanitized
def test_one_pipelines_trouble_does_not_stall_another(lab):
    topic = lab.topic(2)
    topic.produce(keyed(500))
    blocked = Scenario(lab, topic, script="gate=go", window={"records": 20})
    homeless = Scenario(lab, topics=[fresh_name("missing")])
    healthy = Scenario(lab, topic)
    others = {"blocked": blocked.pipeline(), "homeless": homeless.pipeline()}
    blocked.workers.append(healthy.start(top={"pipelines": others}))
    healthy.group.wait_drained(topic)
    assert not blocked.done()
    blocked.open("go")
    blocked.finish()
    healthy.check()


def test_the_two_groups_example_hands_each_record_to_each_group_once(lab):
    topic, prefix = lab.topic(5), fresh_name("example") + "-"
    environment = {
        "KAFKA_BROKERS": lab.cluster.address,
        "ORDERS_TOPIC": topic.name,
        "GROUP_PREFIX": prefix,
        "LISTEN": "127.0.0.1:0",
    }
    settlement, audit = lab.group(prefix + "settlement"), lab.group(prefix + "audit")
    worker = lab.run(
        (ROOT / "examples/two-groups/orders.yaml").read_text(), environment=environment
    )
    with topic.traffic(keyed(10**6), per_second=200):
        wait_split(settlement, 2, 2, 1)
        wait_split(audit, 3, 2)
    topic.produce(keyed(1_000))
    for group in settlement, audit:
        group.wait_drained(topic)
    worker.stop()
    for name in "settlement", "audit":
        lines = map(json.loads, (worker.home / f"{name}.jsonl").read_text().splitlines())
        handled = Counter((line["partition"], line["offset"]) for line in lines)
        assert handled == Counter((written.partition, written.offset) for written in topic.ledger)


def test_a_standalone_consumer_with_no_group_reads_everything_every_time(lab):
    topic = lab.topic(3)
    topic.produce(spread(3, 5))
    scenario = Scenario(lab, topic, topics=None, group=None, assign={topic.name: "all"})
    for _ in range(2):
        worker = scenario.run_to_end()
        assert scenario.done(worker) == sorted(written.offset for written in topic.ledger)
    assert not scenario.group.committed()


@pytest.mark.sanitized
def test_a_standalone_consumer_with_a_group_commits_its_partitions_without_joining(lab):
    topic = lab.topic(3)
    topic.produce(spread(3, 5))
    scenario = Scenario(lab, topic, topics=None)
    worker = scenario.start(assign={topic.name: [0, 2]})
    wait_until(lambda: scenario.group.offsets(topic) == [5, None, 5])
    assert not scenario.group.members()
    worker.stop()
    scenario.run_to_end(assign={topic.name: "all"})
    scenario.check()


def test_a_standalone_consumer_of_all_partitions_picks_up_new_ones(lab):
    topic = lab.topic()
    scenario = Scenario(lab, topic, topics=None, assign={topic.name: "all"})
    scenario.start(properties=WATCHFUL)
    scenario.wait_checkpoint(0)
    topic.grow(2)
    topic.produce(spread(2, 5))
    scenario.finish()


def test_a_static_member_restarts_with_no_rebalance(lab, assignor):
    topic = lab.topic(4)
    scenario = Scenario(lab, topic, assignor=assignor)
    with topic.traffic(keyed(10**6), per_second=200):
        staying = scenario.start(properties={"group.instance.id": "staying"})
        scenario.wait_settled(1)
        leaving = scenario.start(properties={"group.instance.id": "leaving"})
        wait_split(scenario.group, 2, 2)
        scenario.wait_calls(50, leaving)
        wait_until(lambda: staying.metric("partitions") == 2)
        rebalances = staying.metric("rebalances_total")
        leaving.stop()
        scenario.wait_calls(50, scenario.start(properties={"group.instance.id": "leaving"}))
        stays_true(lambda: staying.metric("rebalances_total") == rebalances, 0.5)
    scenario.finish()


def test_of_two_processes_with_one_instance_id_the_fenced_one_fails(lab, assignor):
    scenario = Scenario(lab, lab.topic(), assignor=assignor, properties={"group.instance.id": "a"})
    scenario.start()
    scenario.wait_checkpoint(0)
    scenario.start()
    [fenced] = wait_until(lambda: [worker for worker in scenario.workers if not worker.running])
    assert fenced.wait() == 1
    assert fenced.logged("instance")
    scenario.topics[0].produce(keyed(20))
    scenario.finish()


def test_the_consumers_of_one_process_get_distinct_instance_ids(lab, assignor):
    scenario = Scenario(lab, lab.topic(3), assignor=assignor, properties={"group.instance.id": "a"})
    worker = scenario.start(consumers=3)
    ids = {member.instance_id for member in scenario.wait_settled(3)}
    assert len(ids - {None}) == 3
    worker.stop()
