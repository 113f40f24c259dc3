"""The payments, events and json examples, each run from its own files."""

import json
import os
import subprocess
import sys
from contextlib import closing

from support.build import BUILD, ROOT
from support.postgres import Postgres
from support.topic import Record

EXAMPLES = ROOT / "examples"


def run_example(lab, name, **environment):
    """Runs its records through its configuration: just those that it expects to must fail."""
    topic, dead_letters = lab.topic(), lab.topic()
    lines = list(map(json.loads, (EXAMPLES / name / "records.jsonl").read_text().splitlines()))
    topic.produce(Record(line["key"], line["value"]) for line in lines)
    environment |= {
        "KAFKA_BROKERS": lab.cluster.address,
        "KAFKA_GROUP": lab.group().name,
        "KAFKA_TOPIC": topic.name,
        "KAFKA_DEAD_LETTERS": dead_letters.name,
    }
    settings = (EXAMPLES / name / "app.yaml").read_text()
    assert lab.run(settings, "--until-end", environment=environment).wait() == 0
    rejected = sorted(letter.key().decode() for letter in dead_letters.read())
    assert rejected == [line["key"] for line in lines if "expect" in line]


def test_payments(lab):
    command = [sys.executable, EXAMPLES / "payments" / "ledger.py", "0"]
    environment = os.environ | {"LEDGER_TOKEN": "example"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as ledger:
        try:
            url = ledger.stdout.readline().strip()
            run_example(lab, "payments", LEDGER_URL=url, LEDGER_TOKEN="example")
        finally:
            ledger.kill()
        assert sorted(ledger.stdout.read().splitlines()) == [
            "charged account-1 1250",
            "charged account-1 8000",
            "charged account-2 499",
        ]


def test_events(lab):
    with closing(Postgres()) as db:
        db.execute((EXAMPLES / "events" / "schema.sql").read_text())
        run_example(lab, "events", DATABASE_URL=db.dsn)
        orders = db.rows("select id, status, total, items from orders")
        assert orders == [["A-1", "shipped", 12.5, ["tea"]]]


def test_json(lab):
    output, plugin = lab.topic(), BUILD / "examples" / "json" / "liblarge_orders.so"
    run_example(lab, "json", PLUGIN_FILE=str(plugin), KAFKA_OUTPUT=output.name)
    assert [message.key() for message in output.read()] == [b"A-2"]
