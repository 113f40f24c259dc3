"""When commits are made, what they carry, and what happens when one is refused."""

import pytest
from support.scenario import Scenario
from support.topic import distinct, keyed, spread
from support.waiting import stays_true, wait_until
from support.wire import Api

RARELY = "1h"


def test_the_interval_commits_only_the_partitions_that_changed(lab):
    topic = lab.topic(3)
    scenario = Scenario(lab, topic)
    worker = scenario.start()
    wait_until(lambda: scenario.group.offsets(topic) == [0, 0, 0])
    for offset in 1, 2:
        topic.produce(distinct("", partition=1))
        scenario.wait_checkpoint(offset, partition=1)
    worker.stop()
    commits = sorted((commit.partition, commit.offset) for commit in scenario.group.history())
    assert commits == [(0, 0), (1, 0), (1, 1), (1, 2), (2, 0)]


@pytest.mark.parametrize("every", [1, 5])
def test_a_commit_follows_every_n_records(lab, every):
    topic = lab.topic()
    scenario = Scenario(lab, topic, commit={"interval": RARELY, "every": every})
    scenario.start()
    scenario.wait_checkpoint(0)
    for count in range(1, 11):
        topic.produce(keyed(1))
        wait_until(lambda count=count: len(scenario.done()) == count)
        scenario.wait_checkpoint(count - count % every)
    assert [commit.offset for commit in scenario.group.history()] == list(range(0, 11, every))


def test_code_can_ask_for_a_commit(lab):
    topic = lab.topic()
    scenario = Scenario(lab, topic, commit={"interval": RARELY})
    worker = scenario.start()
    scenario.wait_checkpoint(0)
    topic.produce(keyed(3))
    wait_until(lambda: worker.metric("records_finished_total") == 3)
    assert scenario.group.offsets(topic) == [0]
    topic.produce(distinct("commit gate=go"))
    scenario.wait_checkpoint(3)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_only_sync_mode_starts_no_record_while_a_commit_is_unanswered(lab, mode):
    topic, proxy = lab.topic(), lab.proxy()
    scenario = Scenario(lab, topic, commit={"mode": mode})
    worker = scenario.start(via=proxy)
    scenario.wait_checkpoint(0)
    sent = proxy.requests[Api.OFFSET_COMMIT]
    with proxy.holding(Api.OFFSET_COMMIT):
        topic.produce(keyed(1))
        wait_until(lambda: proxy.requests[Api.OFFSET_COMMIT] > sent)
        topic.produce(keyed(5))
        if mode == "sync":
            stays_true(lambda: scenario.call_count() == 1)
        else:
            wait_until(lambda: worker.metric("records_finished_total") == 6)
    scenario.finish()


def test_sync_mode_with_every_record_commits_each_before_the_next_starts(lab):
    topic = lab.topic()
    topic.produce(keyed(50, keys=1))
    scenario = Scenario(lab, topic, commit={"mode": "sync", "every": 1}, concurrency=1)
    scenario.run_to_end()
    assert {commit.offset for commit in scenario.group.history()} >= set(range(1, 51))
    scenario.check()


@pytest.mark.sanitized
@pytest.mark.parametrize("refused", [{0, 1}, {1}], ids=["wholly", "for one partition"])
def test_a_refused_commit_is_counted_and_sent_again_with_no_more_traffic(lab, refused):
    topic, proxy = lab.topic(2), lab.proxy()
    scenario = Scenario(lab, topic)
    worker = scenario.start(via=proxy)
    wait_until(lambda: scenario.group.offsets(topic) == [0, 0])
    proxy.refused_partitions = refused
    topic.produce(spread(2, 5))
    wait_until(lambda: worker.metric("records_finished_total") == 10)
    wait_until(lambda: worker.metric("commits_total", result="failed") >= 2)
    worker.wait_logged("commit", "fail|refus")
    assert scenario.group.offsets(topic)[1] == 0
    proxy.refused_partitions = set()
    scenario.finish()


def test_a_last_commit_that_is_refused_makes_the_exit_code_1(lab):
    topic, proxy = lab.topic(2), lab.proxy()
    proxy.refused_partitions = {1}
    topic.produce(spread(2, 5))
    scenario = Scenario(lab, topic, drain_timeout="1s")
    assert scenario.start("--until-end", via=proxy, top={"shutdown_timeout": "3s"}).wait() == 1


def test_commits_and_records_survive_broken_connections(lab, assignor):
    topic, proxy = lab.topic(2), lab.proxy()
    scenario = Scenario(lab, topic, assignor=assignor, commit={"interval": "10ms"})
    scenario.start(via=proxy, properties={"reconnect.backoff.max.ms": 200})
    with topic.traffic(keyed(10**6), per_second=500):
        for _ in range(3):
            scenario.wait_calls(len(topic.ledger) + 50)
            proxy.cut()
    scenario.finish()
