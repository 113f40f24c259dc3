"""`penstock validate`, the samples and the JSON Schema."""

import json
import socket

import jsonschema
import pytest
import yaml
from support.build import ROOT
from support.cluster import fresh_name
from support.commands import save, validate
from support.scenario import merged

SCHEMA = jsonschema.Draft7Validator(json.loads((ROOT / "config/penstock.schema.json").read_text()))
SAMPLES = [path for path in (ROOT / "config").glob("*.yaml") if "$schema=" in path.read_text()]
PIPELINE = {"group": "g", "topics": ["t"], "handler": {"plugin": "jsonl"}}


def configuration(lab, **changes):
    return lab.settings(p=merged(PIPELINE, changes))


@pytest.mark.parametrize("sample", sorted(SAMPLES), ids=lambda path: path.name)
def test_a_sample_satisfies_both_the_parser_and_the_schema(sample):
    SCHEMA.validate(yaml.safe_load(sample.read_text()))
    environment = {"KAFKA_BROKERS": "127.0.0.1:1", "KAFKA_USERNAME": "u", "KAFKA_PASSWORD": "p"}
    result = validate(sample, environment=environment)
    assert result.returncode == 0 and "warning" not in result.stderr, result.stderr


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"concurency": 4}, 'did you mean "concurrency"'),
        ({"timeout": 30}, "needs a unit"),
        ({"window": {"records": 0}}, "whole number from 1"),
        ({"assignor": "sticky"}, "cooperative-sticky"),
        ({"pattern": "t.*"}, "only one of"),
        ({"handler": None}, "needs a plugin"),
    ],
)
def test_a_broken_file_fails_validate_and_run_and_the_schema(lab, changes, cause):
    settings = configuration(lab, **changes)
    worker = lab.run(settings)
    result = validate(worker.file)
    assert worker.wait() == result.returncode == 78
    assert cause in worker.log and cause in result.stderr
    assert not SCHEMA.is_valid(settings)


@pytest.mark.parametrize("name", ["absent.yaml", "."])
def test_a_file_that_cannot_be_read_is_a_configuration_fault(tmp_path, name):
    result = validate(tmp_path / name)
    assert result.returncode == 78 and "cannot be read" in result.stderr


def test_each_pipelines_plugin_is_built(lab):
    settings = lab.settings(
        a=merged(PIPELINE, {"handler": {"plugin": "./libabsent.so"}}),
        b=merged(PIPELINE, {"group": "b", "handler": {"config": {"pth": "out"}}}),
    )
    result = validate(save(lab.folder, settings))
    assert result.returncode == 78
    assert "libabsent.so" in result.stderr and "pth" in result.stderr


def test_without_connect_no_broker_is_contacted(lab):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        kafka = {"brokers": f"127.0.0.1:{server.getsockname()[1]}"}
        assert validate(save(lab.folder, configuration(lab) | {"kafka": kafka})).returncode == 0
        with pytest.raises(BlockingIOError):
            server.accept()


def test_print_gives_each_setting_with_its_source(lab):
    (lab.folder / "c.properties").write_text("# Ours\nauto.commit.interval.ms=2500\n")
    settings = merged(configuration(lab), {"kafka": {"properties_file": "c.properties"}})
    result = validate(save(lab.folder, settings), "--print")
    lines = [line.split() for line in result.stdout.splitlines()]
    assert ["pipelines.p.commit.interval:", "2500ms", "#", "c.properties:2"] in lines
    assert ["pipelines.p.ordering:", "key", "#", "default"] in lines


@pytest.mark.sanitized
def test_connect_finds_the_topics_and_leaves_no_trace(lab):
    topic, letters, group = lab.topic(3), lab.topic(), lab.group()
    settings = configuration(
        lab, group=group.name, topics=[topic.name], dead_letter={"topic": letters.name}
    )
    result = validate(save(lab.folder, settings), "--connect")
    assert result.returncode == 0, result.stderr
    assert f"{topic.name} has 3 partitions" in result.stderr
    groups = lab.cluster.admin.list_consumer_groups().result().valid
    assert group.name not in [listed.group_id for listed in groups]


def test_connect_names_all_that_is_missing(lab):
    topic, absent, letters = lab.topic(2), fresh_name("absent"), fresh_name("letters")
    assign = {topic.name: [1, 2], absent: "all"}
    settings = configuration(lab, topics=None, assign=assign, dead_letter={"topic": letters})
    result = validate(save(lab.folder, settings), "--connect")
    assert result.returncode == 78
    for cause in (f"{absent} does not exist", f"{letters} does not exist", "no partition 2"):
        assert cause in result.stderr


def test_connect_shows_what_a_pattern_matches(lab):
    topic = lab.topic()
    for pattern, told in ((f"{topic.name}.*", "has 1 partition"), (topic.name[1:], "no topic")):
        settings = configuration(lab, group=None, topics=None, pattern=pattern)
        settings["kafka"]["properties"] = {"group.id": fresh_name("group")}
        result = validate(save(lab.folder, settings), "--connect")
        assert result.returncode == 0 and told in result.stderr


def test_connect_explains_a_broker_that_does_not_answer(lab):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        settings = configuration(lab) | {"kafka": {"brokers": address}}
        result = validate(save(lab.folder, settings), "--connect")
    assert result.returncode == 1
    assert address in result.stderr and "kafka.brokers" in result.stderr


@pytest.mark.special_broker
def test_connect_explains_a_broker_that_advertises_a_wrong_name(lab, special):
    settings = configuration(lab, topics=[lab.topic().name])
    settings["kafka"]["brokers"] = special.misadvertised
    result = validate(save(lab.folder, settings), "--connect")
    assert result.returncode == 1 and "advertised.listeners" in result.stderr
