"""Each cause that can hold a partition back is provoked, and status names it."""

import json
import os
import pty
import subprocess
from urllib.error import HTTPError

import pytest
from support.build import PENSTOCK
from support.cluster import fresh_name
from support.console import socket_of, tell, wait_state
from support.scenario import Scenario
from support.topic import Record, distinct, keyed
from support.waiting import wait_until
from support.wire import Api


@pytest.fixture
def topic(lab):
    return lab.topic()


def probe(worker, path):
    try:
        worker.get(path)
    except HTTPError as error:
        return error.code
    return 200


@pytest.mark.sanitized
def test_a_failing_record_is_named_by_status_the_metric_and_the_log(lab, topic):
    values = ["", "until=mended retry|secret-value", "", ""]
    topic.produce([*(Record("secret-key", value) for value in values), *distinct("", "")])
    scenario = Scenario(lab, topic)
    worker = scenario.start()

    found = wait_state(worker, "failing_record")
    assert (found["committed"], found["log_end"], found["lag"], found["backlog"]) == (1, 6, 5, 3)
    assert found["stuck"] and not found["more_replicas_help"]
    blocker = found["blocker"]
    assert (blocker["offset"], blocker["waiting_behind"]) == (1, 2)
    assert blocker["attempts"] > 1 and blocker["age_seconds"] >= 2 and blocker["last_error"]

    table = tell(worker, "status")
    assert f"penstock skip {topic.name}/0@1" in table and blocker["last_error"] in table
    assert worker.metric("partition_state", state="failing_record") == 1
    worker.wait_logged(f"{topic.name}/0 is not advancing", "failing_record", "offset 1 ")
    assert "secret" not in table + worker.get("/status") + worker.get("/metrics") + worker.log
    assert probe(worker, "/livez") == probe(worker, "/readyz") == 200

    scenario.open("mended")
    worker.wait_logged(f"advancing again: {topic.name}/0")
    assert len(worker.logged("not advancing", "failing_record")) == 1
    scenario.finish()


def test_a_hung_call_is_named_and_later_fails_liveness(lab, topic):
    topic.produce(distinct("", "gate=free"))
    scenario = Scenario(lab, topic, timeout="200ms")
    worker = scenario.start()
    assert wait_state(worker, "hung_call")["blocker"]["offset"] == 1
    wait_until(lambda: probe(worker, "/livez") == 503)
    scenario.open("free")
    wait_until(lambda: probe(worker, "/livez") == 200)


def test_a_hot_key(lab, topic):
    topic.produce(keyed(2000, keys=1, value="sleep=50"))
    found = wait_state(Scenario(lab, topic).start(), "hot_key")
    assert found["blocker"]["waiting_behind"] > 100 and not found["more_replicas_help"]


def test_too_little_concurrency(lab):
    topic = lab.topic(2)
    topic.produce(keyed(4000, keys=4000, value="sleep=50"))
    assert wait_state(Scenario(lab, topic).start(), "low_concurrency")["more_replicas_help"]


def test_a_window_too_small_for_the_workers(lab, topic):
    topic.produce(keyed(4000, keys=4000, value="sleep=200"))
    worker = Scenario(lab, topic, concurrency=32, window={"records": 8}).start()
    assert "window.records" in wait_state(worker, "window_full")["remedy"]


def test_the_rate_limit(lab, topic):
    topic.produce(keyed(1000))
    worker = Scenario(lab, topic, rate_limit="5/s").start()
    assert "5 records a second" in wait_state(worker, "rate_limited")["cause"]


def test_a_dependency_outage(lab, topic):
    topic.produce(keyed(100, value="until=up unavailable"))
    scenario = Scenario(lab, topic)
    worker = scenario.start()
    wait_state(worker, "dependency_down")
    assert probe(worker, "/livez") == probe(worker, "/readyz") == 200
    scenario.open("up")
    wait_state(worker, "caught_up")
    scenario.finish()


def test_an_outage_of_many_partitions_is_explained_briefly(lab):
    topic = lab.topic(20)
    topic.produce(Record(f"key-{p}", "unavailable", p) for p in range(20))
    worker = Scenario(lab, topic).start()
    wait_until(lambda: worker.metric("partition_state", state="dependency_down") == 20)
    table = tell(worker, "status")
    assert table.count("remedy:") == 8 and "12 more: dependency_down" in table


def test_failing_commits(lab, topic, proxy):
    worker = Scenario(lab, topic).start(via=proxy)
    wait_until(lambda: worker.metric("commits_total", result="ok"))
    proxy.refused_partitions = {0}
    topic.produce(keyed(10))
    assert wait_state(worker, "commit_failing")["committed"] == 0
    assert worker.metric("commits_total", result="failed") > 0
    proxy.refused_partitions = set()
    wait_until(lambda: wait_state(worker, "caught_up")["committed"] == 10)


def test_a_refused_dead_letter(lab, topic):
    topic.produce(distinct("reject|" + "x" * 5000))
    scenario = Scenario(lab, topic)
    scenario.use_dead_letters(config={"max.message.bytes": "1000"})
    worker = scenario.start()
    wait_until(lambda: "too large" in wait_state(worker, "dead_letter_failing")["cause"])


def test_suspended_dead_letters(lab, topic):
    topic.produce(keyed(20, value="reject"))
    scenario = Scenario(lab, topic, dead_letter={"max_consecutive": 3})
    scenario.use_dead_letters()
    assert "penstock retry" in wait_state(scenario.start(), "dead_letters_suspended")["remedy"]


def test_a_rebalance_loop_is_named_and_readiness_does_not_flap(lab):
    topic = lab.topic(2)
    topic.produce(keyed(20_000, keys=20_000, value="sleep=50"))
    scenario = Scenario(lab, topic, assignor="range")
    steady = scenario.start()
    wait_until(lambda: probe(steady, "/readyz") == 200)

    def wait_owning(count):
        # `get` raises if the worker is ever not ready.
        wait_until(lambda: steady.get("/readyz") and steady.metric("partitions") == count)

    for _ in range(3):
        wait_owning(2)
        restless = scenario.start()
        scenario.wait_settled(2)
        wait_owning(1)
        restless.stop()
    wait_state(steady, "rebalance_loop")


def test_an_open_transaction_and_no_lag_once_it_ends(lab, topic):
    producer = lab.cluster.producer({"transactional.id": fresh_name("producer")})
    producer.init_transactions()
    producer.begin_transaction()
    topic.produce(keyed(5), producer)
    worker = Scenario(lab, topic).start()
    assert "offsets 0 to 4" in wait_state(worker, "open_transaction")["cause"]

    producer.commit_transaction()
    wait_until(lambda: worker.metric("partition_committed_offset") == 6)
    assert wait_state(worker, "caught_up")["lag"] == 0


def test_records_that_do_not_arrive(lab, topic, proxy):
    topic.produce(keyed(10))
    with proxy.holding(Api.FETCH):
        worker = Scenario(lab, topic).start(via=proxy)
        worker.wait_logged("not advancing", "awaiting_fetch|fetch_failing")
    wait_state(worker, "caught_up")


def test_unreachable_brokers_leave_a_worker_live_but_not_ready(lab, topic, proxy):
    with proxy.down():
        worker = Scenario(lab, topic).start(via=proxy)
        wait_until(lambda: "fetch_failing" in tell(worker, "status"))
        assert worker.metric("consumer_troubles", state="fetch_failing") == 1
        assert (probe(worker, "/livez"), probe(worker, "/readyz")) == (200, 503)
    wait_until(lambda: probe(worker, "/readyz") == 200)


def test_lag_stays_current_under_backpressure(lab, topic):
    topic.produce(keyed(20_000, value="gate=free"))
    worker = Scenario(lab, topic, window={"records": 16, "bytes": "1MiB"}).start()
    wait_until(lambda: worker.metric("backpressure_seconds_total") > 0)
    topic.produce(keyed(500))
    wait_until(lambda: worker.metric("partition_lag_records") == 20_500)
    assert worker.metric("window_records") <= worker.metric("window_limit_records") == 16


def test_watch_redraws_a_terminal_and_streams_to_a_pipe(lab, topic):
    topic.produce(keyed(100))
    worker = Scenario(lab, topic).start("--paused")
    wait_state(worker, "paused")
    command = [PENSTOCK, "status", "--watch", "--socket", socket_of(worker)]

    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stdout=terminal) as watch, open(screen, "rb", 0) as reader:
        os.close(terminal)
        seen = b""
        while seen.count(b"\x1b[H") < 2:
            seen += reader.read(4096)
        watch.terminate()
    assert b"....] paused" in seen

    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as watch:
        frames = [json.loads(watch.stdout.readline()) for _ in range(2)]
        watch.terminate()
    assert [frame["pid"] for frame in frames] == [worker.process.pid] * 2
