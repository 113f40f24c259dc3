"""A program with its own main(), through libpenstock."""

import os
import re
import signal
import subprocess

import pytest
from support.build import BUILD, ROOT
from support.topic import keyed
from support.waiting import PATIENCE, wait_until
from support.worker import HTTP, as_yaml

TALLY = BUILD / "bin" / "tally"


@pytest.mark.sanitized
def test_the_example_serves_metrics_and_commits_when_a_signal_stops_it(lab, tmp_path):
    topic, group = lab.topic(partitions=3), lab.group()
    topic.produce(keyed(1000, value="12345"))
    environment = {
        "KAFKA_BROKERS": lab.cluster.address,
        "KAFKA_TOPIC": topic.name,
        "KAFKA_GROUP": group.name,
        "LISTEN": "127.0.0.1:0",
    }
    log = tmp_path / "stderr"

    def finished():
        with HTTP.open(f"{url}/metrics", timeout=PATIENCE) as response:
            text = response.read().decode()
        return sum(
            map(float, re.findall(r"^penstock_records_finished_total\S+ (\S+)", text, re.MULTILINE))
        )

    with log.open("w") as stderr:
        command = [TALLY, ROOT / "examples/embedding/app.yaml"]
        app = subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=stderr, text=True
        )
    try:
        url = wait_until(lambda: re.search(r"http://[\d.]+:\d+", log.read_text()))[0]
        wait_until(lambda: finished() == 1000)
        app.send_signal(signal.SIGTERM)
        output, _ = app.communicate(timeout=PATIENCE)
    finally:
        app.kill()

    assert (app.returncode, output) == (0, "1000 records, 5000 bytes\n"), log.read_text()
    assert group.offsets(topic) == topic.log_ends()


@pytest.mark.sanitized
def test_another_thread_resumes_seeks_and_stops_the_app(lab):
    topic, group = lab.topic(), lab.group()
    topic.produce(keyed(3, keys=1))
    pipeline = {"group": group.name, "topics": [topic.name], "handler": {"plugin": "print"}}
    command = [BUILD / "bin/steered", as_yaml(lab.settings(only=pipeline))]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert (result.returncode, result.stdout) == (0, "resuming 0 1 2 1 2 "), result.stderr
    assert group.offsets(topic) == [3]


def test_a_bad_configuration_reaches_the_program_as_an_exception(tmp_path):
    file = tmp_path / "app.yaml"
    file.write_text((ROOT / "examples/embedding/app.yaml").read_text().replace("topics", "topcs"))
    result = subprocess.run([TALLY, file], capture_output=True, text=True, check=False)
    assert result.returncode == 78
    assert 'did you mean "topics"' in result.stderr


def test_the_library_exports_only_its_c_interface():
    command = ["nm", "--dynamic", "--defined-only", "-j", BUILD / "lib/libpenstock.so"]
    exported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    header = (ROOT / "framework/include/penstock/runtime.h").read_text()
    assert sorted(exported) == sorted(
        re.findall(r"^PENSTOCK_EXPORT .*?(\w+)\(", header, re.MULTILINE)
    )
