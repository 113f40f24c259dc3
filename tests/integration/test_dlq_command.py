"""`penstock dlq list` and `penstock dlq replay`."""

import json
import signal
import socket
import subprocess
from contextlib import closing

import pytest
from support.build import PENSTOCK, library
from support.built_in import BuiltIn
from support.commands import save
from support.console import penstock
from support.http_server import HttpServer, Reply
from support.topic import Record, distinct
from support.waiting import PATIENCE, wait_until


def letter(group, offset, key="key", value="value", error="HTTP 422", topic="orders", partition=-1):
    """A dead letter as it is stored. Old letters stay in topics, so never change this sample."""
    headers = [
        ("traceparent", "kept"),
        ("penstock.topic", topic),
        ("penstock.partition", "3"),
        ("penstock.offset", str(offset)),
        ("penstock.timestamp", "1700000000123"),
        ("penstock.group", group),
        ("penstock.attempts", "5"),
        ("penstock.error", error),
    ]
    return Record(key, value, partition, headers)


class Desk(BuiltIn):
    def leave(self, *offsets, **fields):
        self.dead_letters.produce(letter(self.group.name, each, **fields) for each in offsets)

    def file(self, **settings):
        return save(self.lab.folder, self.lab.settings(main=self.pipeline) | settings)

    def dlq(self, command, *options, **settings):
        arguments = [PENSTOCK, "dlq", command, self.file(**settings), *options]
        result = subprocess.run(
            arguments, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        assert result.returncode == 0, result.stderr
        return result

    def lines(self, *arguments):
        return [json.loads(line) for line in self.dlq(*arguments).stdout.splitlines()]

    def listed(self, *options):
        return [line["offset"] for line in self.lines("list", "--json", *options)]

    def replayed(self, *options):
        """The offsets that a `jsonl` handler saw."""
        return sorted(line["offset"] for line in self.lines("replay", "--execute", *options))


@pytest.fixture
def desk(lab):
    return Desk(lab, "jsonl", {})


@pytest.mark.sanitized
def test_a_stored_letter_is_listed_and_replayed_as_the_record_that_it_was(desk):
    desk.leave(42, key=b"\xff", value=None, error="bad\x1b[2J")
    record = {
        "topic": "orders",
        "partition": 3,
        "offset": 42,
        "timestamp": 1700000000123,
        "key_base64": "/w==",
        "value": None,
        "headers": [{"name": "traceparent", "value": "kept"}],
    }
    [listed] = desk.lines("list", "--json")
    story = listed.pop("dead_letter")
    assert listed == record
    assert (story["attempts"], story["error"], story["replayed"]) == (5, "bad\x1b[2J", False)
    row = desk.dlq("list").stdout.splitlines()[1].split()
    assert row[:1] + row[2:] == ["orders/3@42", "5", "waiting", "bad\\x1b[2J"]

    assert desk.lines("replay", "--execute") == [record]
    assert desk.lines("list", "--json")[0]["dead_letter"]["replayed"]
    assert desk.topic.log_ends() == [0] and desk.group.committed() == {}


def test_a_letter_is_written_in_the_stored_format(lab):
    desk = Desk(lab, library("scripted_single"), {})
    desk.run([Record("key", "reject", headers=[("traceparent", "kept")], timestamp=1700000000123)])
    [written] = desk.dead_letters.read()
    headers = {name: value.decode() for name, value in written.headers()}
    sample = letter(desk.group.name, 0, error=headers["penstock.error"], topic=desk.topic.name)
    assert headers == dict(sample.headers) | {"penstock.partition": "0", "penstock.attempts": "1"}


def test_filters_choose_among_this_groups_letters_only(desk):
    desk.dead_letters.grow(2)
    desk.leave(1, 2, partition=0)
    desk.dead_letters.produce([letter("another", 9), Record("stray", "not a letter")])
    desk.leave(3, key="other", error="timed out", partition=1)
    desk.leave(4, topic="refunds", partition=1)
    assert desk.listed() == [1, 2, 3, 4]
    assert desk.listed("--limit", "3") == [1, 2, 3]
    assert desk.listed("--source", "orders") == [1, 2, 3]
    assert desk.listed("--source", "orders/3@2") == [2]
    assert desk.listed("--key", "other") == desk.listed("--error", "timed") == [3]
    assert desk.listed("--since", "2999-01-01") == []
    assert desk.replayed("--since", "2020-01-01") == [1, 2, 3, 4]


def test_a_preview_runs_nothing_and_a_replay_is_not_repeated(desk):
    desk.leave(1, 2)
    preview = desk.dlq("replay").stdout
    assert "orders/3@2" in preview and "2 to replay" in preview and "--execute" in preview
    assert desk.replayed() == [1, 2]
    desk.leave(3)
    assert "1 to replay" in desk.dlq("replay").stdout
    assert desk.replayed() == [3]
    assert desk.replayed() == []


def test_a_filtered_replay_neither_hides_other_letters_nor_leaves_its_own_to_repeat(desk):
    for offset, key in enumerate("abcabcab"):
        desk.leave(offset, key=key)
    assert desk.replayed("--key", "b") == [1, 4, 7]
    assert desk.replayed("--source", "orders/3@4") == []
    assert desk.replayed("--key", "a") == [0, 3, 6]
    assert desk.replayed() == [2, 5]
    assert desk.replayed("--key", "c") == []


def test_letters_that_fail_again_go_back_once_beside_a_running_worker(lab):
    with closing(HttpServer()) as server, socket.create_server(("127.0.0.1", 0)) as taken:
        server.answer = lambda _: Reply(422)
        desk = Desk(lab, "http", {"url": server.url}, properties={"group.instance.id": "static"})
        desk.topic.produce(distinct(*"abcde"))
        worker = desk.start()
        desk.wait_drained()

        server.answer = lambda _: Reply(409)
        desk.pipeline["dead_letter"]["max_consecutive"] = 2
        busy_port = {"listen": f"127.0.0.1:{taken.getsockname()[1]}"}
        assert "5 dead-lettered again" in desk.dlq("replay", "--execute", http=busy_port).stderr
        letters = desk.dead_letters.read()
        assert [len(each.headers()) for each in letters] == [7] * 10
        assert desk.errors() == dict.fromkeys(range(5), "HTTP 409")

        server.answer = lambda _: Reply()
        log = desk.dlq("replay", "--execute").stderr
        assert "5 done" in log and "control socket" not in log
        ids = sorted(request.headers["Idempotency-Key"] for request in server.requests)
        assert ids == sorted([f"{desk.topic.name}/0@{offset}" for offset in range(5)] * 3)
        assert desk.topic.log_ends() == [5] and worker.metric("rebalances_total") == 1
        worker.stop()


def test_hooks_seeks_and_pauses_do_not_steer_a_replay(lab, tmp_path):
    target = lab.topic()
    desk = Desk(lab, library("scripted_hooked"), {"start_at": 2, "script": f"emit={target.name}"})
    for offset, value in enumerate(["", "seek=0", "pause=0", ""]):
        desk.leave(offset, value=value)
    desk.dlq("replay", "--execute")
    assert target.log_ends() == [4]
    assert not (tmp_path / "hooks").exists() or (tmp_path / "hooks").read_text() == ""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_replay_that_was_cut_short_goes_on_from_its_progress(lab, stop):
    with closing(HttpServer()) as server:
        server.answer = lambda request: Reply(503 if request.body == b"stuck" else 200)
        desk = Desk(lab, "http", {"url": server.url})
        desk.leave(0)
        desk.leave(1, value="stuck")
        command = [PENSTOCK, "dlq", "replay", desk.file(), "--execute"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as replay:
            try:
                ledger = lab.group(f"{desk.group.name}.replay")
                wait_until(lambda: ledger.offsets(desk.dead_letters) == [1])
            finally:
                replay.send_signal(stop)
            assert ("before the end" in replay.stderr.read()) == (stop == signal.SIGINT)
        server.answer = lambda _: Reply()
        log = desk.dlq("replay", "--execute").stderr
        assert "replayed 1: 1 done" in log
        assert "before the end" not in log


def test_a_pipeline_with_no_group_replays_the_letters_of_its_own_topics(desk):
    del desk.pipeline["group"], desk.pipeline["topics"], desk.pipeline["commit"]
    desk.pipeline["assign"] = {"orders": "all"}
    desk.dead_letters.produce([letter("", 1), letter("", 2, topic="refunds")])
    assert desk.replayed() == [1]
    assert desk.replayed() == []


def test_mistakes_are_named(desk):
    assert "--since" in penstock("dlq", "list", desk.file(), "--since", "soon", code=2)
    assert "no pipeline named" in penstock("dlq", "list", desk.file(), "--pipeline", "x", code=2)
    desk.pipeline["dead_letter"]["topic"] += "-missing"
    assert "does not exist" in penstock("dlq", "replay", desk.file(), "--execute", code=1)
    del desk.pipeline["dead_letter"]
    assert "dead_letter.topic" in penstock("dlq", "list", desk.file(), code=78)
