"""A short chaos run, and the rules that it adds to the checker's. `./dev soak` has the long one."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from chaos.life import MEBIBYTE, judge_memory, judge_stop
from chaos.tenures import SECOND, interruptions, read_tenures
from support.build import ROOT


def processes_naming(text):
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [command] if text.encode() in command.read_bytes() else []
    return found


@pytest.mark.timeout(600)
def test_the_guarantees_hold_under_faults_with_each_protocol():
    command = [sys.executable, "-m", "chaos", "--seed", "1", "--minutes", "0.4", "--rate", "2000"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as run:
        try:
            report = run.communicate()[0]
        finally:
            run.terminate()
    assert run.returncode == 0, report
    tried = re.findall(r"^(\w+): [1-9]\d* faults, [1-9][\d,]* records", report, re.MULTILINE)
    assert tried == ["eager", "cooperative", "kip848"]
    assert not processes_naming(re.findall(r"minutes, in (.+)", report)[0])


def excuses(*lives):
    """Each life is its exit code, at second 50, and its log lines by second. Gives seconds."""
    tenures = []
    for worker, (code, lines) in enumerate(lives):
        log = "".join(f"1970-01-01T00:00:{s:02}.000Z info    [test] {lines[s]}\n" for s in lines)
        tenures += read_tenures(worker, log, code, 50 * SECOND)
    facts = map(str.split, interruptions(tenures))
    return {
        (kind, int(worker), round(int(since) / SECOND), round(int(at) / SECOND))
        for kind, worker, at, since in facts
    }


def test_a_clean_handover_excuses_nothing():
    first = {1: "assigned t/0-2", 10: "revoked t/1", 49: "released t/0,2"}
    assert excuses((0, first), (0, {11: "assigned t/1"})) == set()


def test_a_kill_excuses_repeats_but_no_overlap():
    assert excuses((-9, {1: "assigned t/0"})) == {("crash", 0, 1, 50)}


def test_a_loss_excuses_overlap_only_from_when_another_worker_took_over():
    evicted = {1: "assigned t/0", 30: "lost t/0: the group gave up"}
    expected = {("crash", 0, 1, 31), ("loss", 0, 20, 31)}
    assert excuses((0, evicted), (0, {20: "assigned t/0"})) == expected


@pytest.mark.parametrize(
    ("mebibytes", "violations"),
    [([20, 30, 20] * 1000, 0), ([20, 60, 20], 1), ([20 + i // 200 for i in range(3000)], 1)],
    ids=["level", "past the bound", "leaking"],
)
def test_memory_must_be_bounded_and_level(mebibytes, violations):
    assert len([*judge_memory([each * MEBIBYTE for each in mebibytes])]) == violations


@pytest.mark.parametrize(
    ("seconds", "code", "log", "violations"),
    [
        (1, 0, "the last commit of t/0 was not confirmed\nstopping: ", 0),
        (7, 1, "stopping: \nthe last commit of t/0 was not confirmed", 0),
        (7, 0, "stopping: \nthe last commit of t/0 was not confirmed", 1),
        (1, 1, "stopping: ", 1),
        (1, -11, "stopping: ", 1),
        (10, 0, "stopping: ", 1),
    ],
)
def test_a_stop_must_be_timely_and_its_exit_code_truthful(seconds, code, log, violations):
    assert len([*judge_stop(seconds, code, log)]) == violations
