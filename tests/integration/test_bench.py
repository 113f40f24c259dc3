"""The benchmark still runs, and its own checks and statistics can be trusted."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bench import chart, rows
from bench.board import Word
from bench.job import Job, RunFailed, Shape
from bench.loops import BARE
from bench.options import Options
from bench.results import Round, RowResults
from bench.row import PEER, Target
from bench.run import Run
from bench.throughput import throughput
from bench.topics import Topics
from confluent_kafka import Consumer, TopicPartition
from support.broker import shared_broker
from support.build import ROOT


def test_smoke_pass_measures_penstock_in_each_of_its_rows():
    command = [sys.executable, "-m", "bench", "--smoke"]
    result = subprocess.run(
        command, cwd=ROOT / "tests", capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    for name in rows.SMOKE:
        assert f"{name} 1/1 penstock: records=" in result.stderr


@pytest.fixture
def run():
    with Run(BARE, Job(Shape(1000, keys=10)), Topics(shared_broker()), Options()) as run:
        yield run


def test_a_run_that_repeats_records_has_no_figures(run):
    assert throughput(run)["records"] == 1000
    run.group += "-again"
    run.start()
    run.wait("the repeats", lambda: run.board[Word.REPEATS] == 1000)
    with pytest.raises(RunFailed, match="1000 records were repeated"):
        run.board.check()


def test_a_run_that_skips_records_has_no_figures(run):
    consumer = Consumer({"bootstrap.servers": run.brokers, "group.id": run.group})
    consumer.commit(offsets=[TopicPartition(run.topic, 0, 5)], asynchronous=False)
    consumer.close()
    with pytest.raises(RunFailed, match="followed a loss"):
        throughput(run)


def overhead(*rounds):
    """Each round is an invocation's name, and the rate of each contender."""
    measured = [
        Round("overhead", invocation, 1, {name: {"rate": rate} for name, rate in rates.items()})
        for invocation, rates in rounds
    ]
    return RowResults(rows.select(["overhead"])[0], measured)


def test_ratios_are_paired_within_rounds_of_the_latest_invocation_for_that_rival():
    results = overhead(
        ("old", {"penstock": 1, "bare": 100, "spring": 4}),
        ("new", {"penstock": 20, "bare": 10}),
        ("new", {"penstock": 3, "bare": 1}),
    )
    assert results.paired("bare", "rate") == [2, 3]
    assert results.paired("spring", "rate") == [0.25]
    assert ElementTree.fromstring(chart.svg([results])).tag.endswith("svg")


def test_targets_are_held_against_the_fastest_framework():
    results = overhead(("one", {"penstock": 12, "spring": 6, "parallel-consumer": 1, "bare": 11}))
    assert results.verdict(Target("rate", 2, PEER)) == "met"
    assert results.verdict(Target("rate", 3, PEER)) == "**missed**"
    assert results.verdict(Target("rate", 1, "franz-go")) == "not measured"
