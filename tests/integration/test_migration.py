"""Penstock beside Java's own consumer and tools."""

import json
import subprocess
from contextlib import ExitStack

import pytest
from support.commands import JAVA_MEMBER, java
from support.topic import Record, keyed
from support.waiting import PATIENCE, wait_until

RANGE = "org.apache.kafka.clients.consumer.RangeAssignor"


def from_properties(lab, topic, lines):
    """A configuration that takes all it can from a Java consumer's file."""
    file = lab.folder / "consumer.properties"
    file.write_text("\n".join(lines))
    pipeline = {"topics": [topic.name], "handler": {"plugin": "jsonl"}}
    return lab.settings(moved=pipeline) | {"kafka": {"properties_file": str(file)}}


def whole_lines(text):
    return text.split("\n")[:-1]


def handled(worker):
    records = map(json.loads, whole_lines(worker.output))
    return [(record["partition"], record["offset"]) for record in records]


class JavaMember:
    def __init__(self, cleanup, properties, topic, output):
        self.output = output
        with open(output, "w") as stdout:
            self.process = subprocess.Popen(
                java(JAVA_MEMBER, properties, topic.name), stdin=subprocess.PIPE, stdout=stdout
            )
        cleanup.callback(self.process.kill)

    def handled(self):
        return [tuple(map(int, line.split())) for line in whole_lines(self.output.read_text())]

    def stop(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


def test_a_file_of_all_javas_defaults_works(lab):
    topic, group = lab.topic(), lab.group()
    group.commit(topic, 0, 0)  # Or Java's default, `latest`, would pass over the records.
    topic.produce([*keyed(10), Record("large", "x" * 900_000)])
    defaults = subprocess.check_output(java(JAVA_MEMBER), text=True).splitlines()
    assert len(defaults) > 80
    ours = [f"bootstrap.servers={lab.cluster.address}", f"group.id={group.name}"]
    worker = lab.run(from_properties(lab, topic, defaults + ours), "--until-end")
    assert worker.wait() == 0
    assert sorted(handled(worker)) == [(0, offset) for offset in range(11)]
    assert group.offsets(topic) == [11]
    for notice in ("only Java's client", "becomes cooperative-sticky", "max.bytes is lowered"):
        assert worker.logged(notice)


@pytest.mark.soak
@pytest.mark.parametrize(
    "strategy", [[], [f"partition.assignment.strategy={RANGE}"]], ids=["default", "range"]
)
def test_a_group_moves_from_java_to_penstock_and_back_under_load(lab, strategy):
    topic, group = lab.topic(6), lab.group()
    lines = [f"bootstrap.servers={lab.cluster.address}", f"group.id={group.name}", *strategy]
    lines += ["auto.offset.reset=earliest", "heartbeat.interval.ms=200"]
    settings = from_properties(lab, topic, lines)
    everyone, running = [], []

    def count(member):
        return len(member.handled() if isinstance(member, JavaMember) else handled(member))

    def settle():
        """Each member must have partitions and be working on them."""
        group.wait_settled(len(running), topic)
        before = [count(member) for member in running]
        wait_until(lambda: all(count(m) > n for m, n in zip(running, before, strict=True)))

    def join(member):
        everyone.append(member)
        running.append(member)
        settle()

    with ExitStack() as cleanup:

        def start_java():
            output = lab.folder / f"java-{len(everyone)}"
            return JavaMember(cleanup, settings["kafka"]["properties_file"], topic, output)

        with topic.traffic(keyed(10**9), per_second=500):
            join(start_java())
            join(start_java())
            for start in (lambda: lab.run(settings),) * 2 + (start_java,) * 2:
                join(start())
                running.pop(0).stop()
                settle()
        group.wait_drained(topic)
        for member in running:
            member.stop()

    seen = {record for worker in lab.workers for record in handled(worker)}
    seen |= {record for m in everyone if isinstance(m, JavaMember) for record in m.handled()}
    assert seen == {(written.partition, written.offset) for written in topic.ledger}


def test_kafkas_own_tool_shows_our_lag_and_resets_our_offsets(lab):
    topic, group = lab.topic(), lab.group()
    lines = [f"bootstrap.servers={lab.cluster.address}", f"group.id={group.name}"]
    settings = from_properties(lab, topic, lines)

    def tool(*arguments):
        name = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
        target = ["--bootstrap-server", lab.cluster.address, "--group", group.name]
        options = ["--timeout", str(int(PATIENCE * 1000)), *arguments]
        return subprocess.check_output(java(name, *target, *options), text=True)

    topic.produce(keyed(30))
    assert lab.run(settings, "--until-end").wait() == 0
    topic.produce(keyed(12))
    paused = lab.run(settings, "--paused")
    group.wait_settled(1, topic)
    [row] = [line.split() for line in tool("--describe").splitlines() if topic.name in line]
    assert row[2:6] == ["0", "30", "42", "12"] and row[-1].startswith("penstock-moved")
    paused.stop()

    tool("--reset-offsets", "--topic", topic.name, "--to-offset", "25", "--execute")
    worker = lab.run(settings, "--until-end")
    assert worker.wait() == 0
    assert sorted(handled(worker)) == [(0, offset) for offset in range(25, 42)]
