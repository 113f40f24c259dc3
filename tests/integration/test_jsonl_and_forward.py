"""The two built-ins that pass records on as they are."""

import base64
import json

import pytest
from support.built_in import BuiltIn
from support.commands import save
from support.console import penstock
from support.topic import Record, keyed

CONTENTS = [
    None,
    b"",
    b"plain",
    bytes(range(128)),
    bytes(range(256)),
    'caf\u00e9 \U0001f30a "quoted" \\ \u2028'.encode(),
    b"\xed\xa0\x80",  # A surrogate, which is not UTF-8.
    b"cut short \xc3",
    b"\x01" * 900_000,
    b"\xff" * 900_000,
]
HEADERS = [("a", b"1"), ("a", b""), ("null", None), ("binary", b"\xff"), ("long", b"x" * 20_000)]
RECORDS = [
    *(Record(content, b"value") for content in CONTENTS),
    *(Record(b"key", content) for content in CONTENTS),
    Record(None, None),
    *(Record(value=value, headers=HEADERS, timestamp=1234) for value in (b"value", b"", None)),
]


def field(line, name):
    assert (name in line) != (f"{name}_base64" in line)
    if name in line:
        return line[name] if line[name] is None else line[name].encode()
    return base64.b64decode(line[f"{name}_base64"])


def contents(message):
    return message.key(), message.value(), message.headers() or [], message.timestamp()[1]


@pytest.mark.sanitized
@pytest.mark.parametrize("to_file", [False, True])
def test_jsonl_keeps_every_byte(lab, tmp_path, to_file):
    path = tmp_path / "out.jsonl"
    sink = BuiltIn(lab, "jsonl", {"path": str(path)} if to_file else {})
    worker = sink.run(RECORDS)

    text = path.read_text() if to_file else worker.output
    lines = sorted(map(json.loads, text.split("\n")[:-1]), key=lambda line: line["offset"])
    for line, message in zip(lines, sink.topic.read(), strict=True):
        place = line["topic"], line["partition"], line["offset"]
        assert place == (sink.topic.name, 0, message.offset())
        headers = [(header["name"], field(header, "value")) for header in line["headers"]]
        found = field(line, "key"), field(line, "value"), headers, line["timestamp"]
        assert found == contents(message)
    assert sink.group.offsets(sink.topic) == [len(RECORDS)]


def test_jsonl_appends_and_removes_a_line_that_a_crash_tore(lab, tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text('{"value":"earlier"}\n{"topic":"orders","partition":0,"offs')
    BuiltIn(lab, "jsonl", {"path": str(path)}).run([Record("key", "later")])
    values = [json.loads(line)["value"] for line in path.read_text().splitlines()]
    assert values == ["earlier", "later"]


def test_validating_jsonl_checks_its_folder_and_makes_no_file(lab, tmp_path):
    pipeline = BuiltIn(lab, "jsonl", {"path": "out/lines.jsonl"}).pipeline
    file = save(tmp_path, lab.settings(main=pipeline))
    assert "cannot write to" in penstock("validate", file, code=78)
    (tmp_path / "out").mkdir()
    penstock("validate", file)
    assert list((tmp_path / "out").iterdir()) == []


def test_jsonl_finishes_nothing_on_a_full_disk(lab):
    sink = BuiltIn(lab, "jsonl", {"path": "/dev/full"})
    sink.topic.produce(keyed(10))
    worker = sink.start()
    worker.wait_logged("No space left")
    worker.stop()
    assert sink.group.offsets(sink.topic) == [0] and sink.errors() == {}


@pytest.mark.sanitized
def test_forward_keeps_contents_and_the_order_of_each_key(lab):
    target = lab.topic(3)
    sink = BuiltIn(lab, "forward", {"topic": target.name})
    sink.run([*RECORDS, *(Record(f"key-{i % 7}", str(i)) for i in range(3000))])

    def by_key(topic):
        lanes = {}
        for message in topic.read():
            lanes.setdefault(message.key(), []).append(contents(message))
        lanes[None].sort(key=repr)
        return lanes

    assert by_key(target) == by_key(sink.topic)


def test_forward_does_not_feed_its_own_source(lab):
    config = {}
    sink = BuiltIn(lab, "forward", config)
    config["topic"] = sink.topic.name
    sink.topic.produce(keyed(1))
    worker = sink.start()
    worker.wait_logged("to itself")
    worker.stop()
    assert sink.topic.log_ends() == [1]
