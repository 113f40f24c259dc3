"""From nothing to a tested plugin, with the system's compilers."""

import json
import re
import shutil
import signal
import subprocess

import pytest
from support.author import COMPILERS, Author
from support.build import BUILD, ROOT
from support.cluster import fresh_name
from support.topic import keyed
from support.waiting import wait_until
from support.worker import as_yaml

HELLO = {"PLUGIN_FILE": str(BUILD / "examples/hello/libhello.so")}
HELLO_YAML = ROOT / "examples/hello/app.yaml"


@pytest.fixture
def author(tmp_path):
    author = Author(tmp_path)
    author.install(BUILD)
    return author


def program_from(page, folder):
    """A project whose one source is all the C++ on a page of the docs."""
    blocks = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (folder / "main.cpp").write_text("\n".join(blocks))
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(page CXX)\n"
        + re.findall(r"```cmake\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.DOTALL)[0]
    )


def test_a_new_project_builds_and_passes_its_test(author):
    author.run("penstock", "new", "my-app")
    author.build("my-app")
    assert "100% tests passed" in author.run("ctest", "--test-dir", "my-app/build")
    assert "3 of 3" in author.run("penstock", "test", "my-app/app.yaml", "my-app/records.jsonl")


def test_an_author_can_make_a_topic_and_fill_it(lab):
    name, kafka = fresh_name("names"), [ROOT / "dev", "kafka"]
    early = subprocess.run([*kafka, "produce", name], input=b"", capture_output=True, check=False)
    assert early.returncode == 1 and b"there is no topic" in early.stderr
    subprocess.run([*kafka, "topic", name, "2"], check=True)
    subprocess.run([*kafka, "produce", name, "k"], input=b"Ada\r\nGrace\n", check=True)
    records = [(each.key(), each.value()) for each in lab.cluster.read(name, [0, 0])]
    assert records == [(b"k", b"Ada"), (b"k", b"Grace")]


@pytest.mark.parametrize(("name", "cause"), [("taken", "already exists"), ("a;b", "cannot name")])
def test_new_overwrites_nothing_and_refuses_an_unsafe_name(author, name, cause):
    kept = author.folder / "taken" / "handler.cpp"
    kept.parent.mkdir()
    kept.write_text("mine")
    result = author.attempt("penstock", "new", name)
    assert (result.returncode, cause in result.stderr) == (2, True)
    assert list(author.folder.rglob("*")) == [kept.parent, kept] and kept.read_text() == "mine"


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_guide_compiles_and_its_assertions_hold(author, compiler):
    program_from("handlers.md", author.folder)
    author.build(".", compiler)
    author.run("build/service")


def test_the_embedding_page_counts_a_topic(author, lab):
    topic = lab.topic(partitions=2)
    topic.produce(keyed(500))
    pipeline = {"assign": {topic.name: "all"}, "handler": {"plugin": "count"}}
    (author.folder / "app.yaml").write_text(as_yaml(lab.settings(count=pipeline)))
    program_from("embedding.md", author.folder)
    author.build(".")
    assert "500 orders" in author.run("build/service")


@pytest.mark.parametrize("example", ["hello", "plain-c"])
def test_an_example_builds_as_a_project_of_its_own_and_passes(author, example):
    shutil.copytree(ROOT / "examples" / example, author.folder, dirs_exist_ok=True)
    author.build(".")
    assert "3 of 3 as expected" in author.run("penstock", "test", "app.yaml", "records.jsonl")


@pytest.mark.sanitized
def test_an_unexpected_outcome_is_shown_by_line_and_fails(author):
    records = '{"value": "Ada"}\n\n{"value": null}\n{"value": "Bo", "expect": "retry"}\n'
    (author.folder / "r.jsonl").write_text(records)
    result = author.attempt("penstock", "test", HELLO_YAML, "r.jsonl", **HELLO)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:4] == [
        "ok    line 1: names/0@0 done",
        "FAIL  line 3: names/0@1 reject, expected done: expected a string, but found null",
        "FAIL  line 4: names/0@2 done, expected retry",
        "1 of 3 as expected",
    ]


@pytest.mark.parametrize(
    ("records", "cause"),
    [("absent", "No such file"), (".", "Is a directory"), ("bad", "bad:2: is not valid JSON")],
)
def test_a_bad_records_file_is_a_usage_error(author, records, cause):
    (author.folder / "bad").write_text("{}\nnonsense\n")
    result = author.attempt("penstock", "test", HELLO_YAML, records, **HELLO)
    assert result.returncode == 2
    assert cause in result.stderr


def test_a_plugins_counter_is_served_under_its_pipeline(lab):
    topic = lab.topic()
    topic.produce(keyed(10, value="123"))
    handler = {"plugin": str(BUILD / "examples/plain-c/libsizes.so")}
    worker = lab.run(lab.settings(mine={"assign": {topic.name: "all"}, "handler": handler}))
    wait_until(lambda: worker.metric("plugin_bytes_total", pipeline="mine") == 30)


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_the_last_line_after_a_stack_overflow_names_the_plugin_and_record(lab, log_format):
    topic = lab.topic()
    topic.produce(keyed(3, keys=1, value="secret"))
    handler = {"plugin": str(BUILD / "tests/integration/libbottomless.so")}
    settings = lab.settings(p={"assign": {topic.name: "all"}, "handler": handler})
    worker = lab.run(settings | {"log": {"format": log_format}})
    assert worker.wait() == -signal.SIGSEGV
    last = worker.log.splitlines()[-1]
    message = json.loads(last)["message"] if log_format == "json" else last
    assert message.endswith(f"plugin bottomless 1 crashed with SIGSEGV on record {topic.name}/0@2")
