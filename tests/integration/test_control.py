"""An operator acts on running workers."""

import re
import signal
import socket
import stat
from urllib.error import HTTPError

import pytest
from support.console import penstock, tell, wait_state
from support.scenario import STATIC, Scenario
from support.topic import Record, distinct, keyed
from support.waiting import stays_true, wait_until
from support.wire import endpoint
from support.worker import HTTP


@pytest.mark.sanitized
def test_a_poison_record_is_found_and_skipped(lab):
    topic = lab.topic()
    topic.produce(Record("key", value) for value in ["", "retry", "", ""])
    scenario = Scenario(lab, topic, retry={"attempts": 5, "backoff": "1h", "max_backoff": "1h"})
    letters = scenario.use_dead_letters()
    worker = scenario.start()
    record = f"{topic.name}/0@{wait_state(worker, 'failing_record')['blocker']['offset']}"

    assert "--execute" in penstock("skip", record)
    stays_true(lambda: letters.log_ends() == [0] and scenario.done() == [0], 0.5)
    penstock("skip", record, "--execute")
    scenario.finish()
    assert [letter.value() for letter in letters.read()] == [b"retry"]
    assert worker.logged("skip", topic.name, r"\b1\b")


def test_a_record_that_crashes_the_plugin_is_found_and_skipped(lab):
    topic = lab.topic()
    topic.produce(distinct("", "", "", "crash", "", ""))
    scenario = Scenario(lab, topic, properties=STATIC)
    letters = scenario.use_dead_letters()
    first = scenario.start()
    assert first.wait() != 0
    scenario.crash(first)

    worker = scenario.start("--paused")
    wait_state(worker, "paused")
    [record] = re.findall(r"crashed with \w+ on record (\S+)", first.log)
    penstock("skip", record, "--execute")
    penstock("resume")
    scenario.finish()
    assert [letter.value() for letter in letters.read()] == [b"crash"]


def test_skip_refuses_a_running_record_and_a_finished_one(lab):
    topic = lab.topic()
    topic.produce(distinct("", "gate=free"))
    scenario = Scenario(lab, topic)
    letters = scenario.use_dead_letters()
    worker = scenario.start()
    scenario.wait_calls(2)
    wait_until(lambda: scenario.group.offsets(topic) == [1])
    assert "running" in tell(worker, "skip", f"{topic.name}/0@1", "--execute", code=1)
    assert "refused" in tell(worker, "skip", f"{topic.name}/0@0", "--execute", code=1)
    scenario.open("free")
    scenario.finish()
    assert letters.log_ends() == [0]


def test_a_pause_holds_one_partition_until_resumed(lab):
    topic = lab.topic(2)
    scenario = Scenario(lab, topic)
    worker = scenario.start()
    wait_state(worker, "caught_up")
    penstock("pause", f"{topic.name}/0")
    topic.produce([*distinct("", ""), *distinct("", partition=1)])
    wait_until(lambda: scenario.group.offsets(topic) == [0, 1])
    wait_until(lambda: wait_state(worker, "paused")["lag"] == 2)
    assert scenario.call_count() == 1
    penstock("resume", topic.name)
    scenario.finish()


def test_retry_cuts_a_backoff_short(lab):
    topic = lab.topic()
    topic.produce(distinct("times=1 retry"))
    scenario = Scenario(lab, topic, retry={"backoff": "1h", "max_backoff": "1h"})
    wait_state(scenario.start(), "failing_record")
    penstock("retry")
    scenario.finish()


@pytest.mark.parametrize(
    ("to", "offset"), [("start", 0), ("end", 10), ("7", 7), ("2100-01-01T00:00:02Z", 2)]
)
def test_seek_previews_and_then_moves(lab, to, offset):
    topic = lab.topic(config={"message.timestamp.after.max.ms": str(2**62)})
    topic.produce(Record("key", timestamp=(4102444800 + second) * 1000) for second in range(10))
    scenario = Scenario(lab, topic)
    scenario.group.commit(topic, 0, 5)
    worker = scenario.start("--paused")
    wait_state(worker, "paused")

    assert "--execute" in penstock("seek", f"{topic.name}/0", to)
    stays_true(lambda: scenario.group.offsets(topic) == [5], 0.3)
    penstock("seek", f"{topic.name}/0", to, "--execute")
    wait_until(lambda: scenario.group.offsets(topic) == [offset])
    penstock("resume")
    scenario.group.wait_drained(topic)
    assert scenario.done() == list(range(offset, 10))


def test_two_workers_share_a_host_and_each_names_the_others_partition(lab):
    topic = lab.topic(2)
    scenario = Scenario(lab, topic)
    one, other = (
        scenario.start(top={"http": None}, properties={"client.id": name})
        for name in ("left", "right")
    )
    scenario.wait_settled(2)
    wait_until(lambda: one.metric("partitions") == other.metric("partitions") == 1)
    assert one.url != other.url

    pids = [str(worker.process.pid) for worker in (one, other)]
    assert all(f"--pid {pid}" in penstock("pause", code=2) for pid in pids)
    assert all(f"worker {pid}" in penstock("status") for pid in pids)
    [theirs] = other.status()["pipelines"][0]["partitions"]
    refusal = penstock("pause", f"{topic.name}/{theirs['partition']}", "--pid", pids[0], code=1)
    assert "owned by client right" in refusal and f"--pid {pids[1]}" in refusal


def test_seek_will_not_guess_between_two_pipelines(lab):
    topic = lab.topic()
    topic.produce(keyed(3))
    first, second = Scenario(lab, topic), Scenario(lab, topic)
    worker = lab.run(lab.settings(first=first.pipeline(), second=second.pipeline()), "--paused")
    wait_until(lambda: worker.metric("partitions") == 2)
    assert "--pipeline" in tell(worker, "seek", topic.name, "end", "--execute", code=2)
    assert "no pipeline" in tell(worker, "resume", "another-topic", code=2)
    tell(worker, "resume", "--pipeline", "second")
    second.group.wait_drained(topic)
    assert worker.metric("handler_calls_total", pipeline="first") == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["skip", "orders/3"],
        ["skip", "orders/x@1"],
        ["skip", "orders/3@-1"],
        ["pause", "orders/3@7"],
        ["pause", "orders/99999999999"],
        ["seek", "orders/3"],
        ["seek", "orders/3", "sometime"],
        ["seek", "orders/3@1", "end"],
        ["seek", "", "end"],
    ],
)
def test_a_malformed_command_is_a_usage_error(arguments):
    assert penstock(*arguments, code=2)


def test_the_socket_is_private_and_a_dead_workers_is_harmless(lab, runtime):
    scenario = Scenario(lab, lab.topic())
    dead = scenario.start()
    dead.wait_logged("control socket at")
    dead.kill()
    assert "no running worker" in penstock("status", code=1)

    worker = scenario.start()
    worker.wait_logged("control socket at")
    [path] = runtime.glob("*/*")
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path.parent, path)] == [0o700, 0o600]
    assert f"worker {worker.process.pid}" in penstock("status")
    worker.signal(signal.SIGTERM)
    worker.wait()
    assert not path.exists()


def test_a_worker_runs_without_a_socket_in_a_folder_that_others_can_reach(lab, runtime):
    topic = lab.topic()
    topic.produce(keyed(3))
    scenario = Scenario(lab, topic)
    scenario.run_to_end()
    [folder] = runtime.iterdir()
    folder.chmod(0o777)
    assert scenario.run_to_end().logged("no control socket", "private")
    assert "private" in penstock("status", code=1)


@pytest.mark.sanitized
def test_http_changes_nothing_and_idle_clients_delay_nothing(lab):
    worker = Scenario(lab, lab.topic()).start()
    wait_state(worker, "caught_up")
    for body, code in [(None, 404), (b"", 405)]:
        with pytest.raises(HTTPError) as refusal:
            HTTP.open(worker.url + "/command?action=pause&place=start&value=0&execute=yes", body)
        assert refusal.value.code == code
    stays_true(lambda: not worker.metric("partition_state", state="paused"), 0.5)

    address = endpoint(worker.url.removeprefix("http://"))
    clients = [socket.create_connection(address) for _ in range(10)]
    for client in clients:
        client.sendall(b"GET /metr")
    assert worker.get("/livez") == "ok\n"
    worker.stop()
    for client in clients:
        client.close()


def test_a_configured_address_that_is_taken_is_an_error(lab):
    scenario = Scenario(lab, lab.topic())
    address = scenario.start().url.removeprefix("http://")
    second = scenario.start(top={"http": {"listen": address}})
    assert second.wait() == 78
    assert second.logged(address, "already in use", "http.listen")
