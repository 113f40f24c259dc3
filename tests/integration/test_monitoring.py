"""The metrics, with the rules, dashboard, manifests and pages that depend on them."""

import json
import re
import subprocess
from urllib.parse import urlencode

import pytest
import yaml
from support.broker import free_port
from support.build import ROOT
from support.console import wait_state
from support.scenario import Scenario
from support.topic import distinct, keyed
from support.waiting import wait_until
from support.worker import HTTP


def text(path):
    return (ROOT / path).read_text()


def document(path):
    return yaml.safe_load(text(path))


def promtool(*arguments, stdin=""):
    result = subprocess.run(
        ["promtool", *arguments], input=stdin, cwd=ROOT, text=True, capture_output=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr


def states_in_code():
    """Whether each state is stuck."""
    rows = re.findall(r'\{"(\w+)", Severity::(\w+)', text("framework/src/observe/state.hpp"))
    assert rows
    return {name: severity == "Stuck" for name, severity in rows}


RULES = {rule["alert"]: rule for rule in document("config/alerts.yaml")["groups"][0]["rules"]}
SCALER = document("docker/kubernetes/scaled-object.yaml")["spec"]["triggers"][0]["metadata"]


@pytest.fixture
def worker(lab):
    """Has something to show in every metric: one partition is stuck, and the other is slow."""
    topic = lab.topic(2)
    topic.produce([*distinct("unavailable"), *keyed(20_000, keys=20_000, value="sleep=50")])
    worker = lab.run(lab.settings(charge=Scenario(lab, topic).pipeline(retry={"attempts": 9999})))
    wait_state(worker, "dependency_down")
    return worker


@pytest.fixture
def query(worker, tmp_path):
    """Asks a real Prometheus, which scrapes the worker."""
    target = {"targets": [worker.url.removeprefix("http://")]}
    settings = {
        "global": {"scrape_interval": "500ms"},
        "scrape_configs": [{"job_name": "penstock", "static_configs": [target]}],
    }
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))
    address = f"127.0.0.1:{free_port()}"

    def ask(expression):
        url = f"http://{address}/api/v1/query?{urlencode({'query': expression})}"
        with HTTP.open(url) as response:
            series = json.load(response)["data"]["result"]
        return [float(each["value"][1]) for each in series if each["value"][1] != "NaN"]

    log = tmp_path / "prometheus.log"
    command = ["prometheus", f"--web.listen-address={address}"]
    with log.open("w") as output, subprocess.Popen(command, cwd=tmp_path, stderr=output) as server:
        try:
            wait_until(lambda: "ready to receive" in log.read_text())
            yield ask
        finally:
            server.kill()


def test_prometheus_has_data_for_every_query(query):
    wait_until(lambda: query('up{job="penstock"}') == [1])
    for panel in json.loads(text("config/dashboard.json"))["panels"]:
        for target in panel["targets"]:
            expression = target["expr"].replace("$pipeline", ".*")
            expression = expression.replace("$__rate_interval", "1m")
            wait_until(lambda expression=expression: query(expression), expression)

    for rule in RULES.values():
        for selector in re.findall(r"penstock_\w+(?:\{[^}]*\})?", rule["expr"]):
            assert query(selector), selector
    wait_until(lambda: query(RULES["PenstockPartitionStuck"]["expr"]) == [1])
    # The scaler counts the slow partition, and not the stuck one.
    slow = 'scalar(penstock_partition_backlog_records{partition="1"})'
    wait_until(lambda: query(f"({SCALER['query']}) == {slow} > 0"))


def test_the_metrics_are_well_formed_and_as_the_reference_lists_them(worker):
    metrics = worker.get("/metrics")
    promtool("check", "metrics", stdin=metrics)

    labels = {sample.name: set(sample.labels) - {"pipeline"} for sample in worker.samples()}
    served = {
        name: (kind, labels[f"penstock_{name}" + ("_count" if kind == "histogram" else "")])
        for name, kind in re.findall(r"^# TYPE penstock_(\w+) (\w+)", metrics, re.MULTILINE)
    }
    rows = re.findall(r"^\| `(\w+)` \| (\w+) \|(.*?)\|", text("docs/metrics.md"), re.MULTILINE)
    assert served == {name: (kind, set(re.findall(r"\w+", more))) for name, kind, more in rows}


def test_the_rules_pass_their_tests_and_each_has_a_runbook_entry():
    tests = "tests/integration/monitoring/alerts_test.yaml"
    promtool("test", "rules", tests)
    promtool("check", "config", "--syntax-only", "docker/compose/prometheus.yaml")
    assert set(re.findall(r"alertname: (\w+)", text(tests))) == set(RULES)
    assert re.findall(r"^## (\w+)", text("docs/runbook.md"), re.MULTILINE) == list(RULES)


def test_the_pages_and_rules_know_every_state():
    states = states_in_code()
    rows = re.findall(r"^\| `(\w+)` \| (yes|no) \|", text("docs/operating.md"), re.MULTILINE)
    assert {name: stuck == "yes" for name, stuck in rows} == states
    stuck = {name for name in states if states[name]}
    assert stuck <= set(re.findall(r"^\| `(\w+)` \|", text("docs/runbook.md"), re.MULTILINE))

    def named_in(expression):
        return set(re.findall(r'state[=!]~\s*"(.*?)"', expression)[0].split("|"))

    assert named_in(RULES["PenstockPartitionStuck"]["expr"]) == set(states) - stuck
    assert named_in(SCALER["query"]) <= set(states) - stuck


def test_grace_periods_outlast_the_shutdown_timeout():
    def seconds(duration):
        return int(duration.removesuffix("s"))

    pod = document("docker/kubernetes/deployment.yaml")["spec"]["template"]["spec"]
    service = document("docker/compose.yaml")["services"]["worker"]
    for folder, grace in [
        ("kubernetes", pod["terminationGracePeriodSeconds"]),
        ("compose", seconds(service["stop_grace_period"])),
    ]:
        assert grace > seconds(document(f"docker/{folder}/app.yaml")["shutdown_timeout"])
