"""The `postgres` plugin, against a real server."""

import itertools
import json
import random
import subprocess
from contextlib import closing

import pytest
from support.built_in import BuiltIn
from support.postgres import Postgres
from support.topic import Record
from support.waiting import wait_until

# A worker's first batch is an upsert and later ones may be COPY: these settings give each its turn.
BOTH_WAYS = {"concurrency": 1, "batch": {"records": 1}}


@pytest.fixture(scope="module")
def server():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def db(server):
    server.execute("set client_min_messages = error; drop schema public cascade")
    server.execute("create schema public")
    server.execute("create table t (id text primary key, n int check (n >= 0))")
    return server


def into(lab, db, config=None, **options):
    usual = {"dsn": db.dsn, "table": "t", "columns": {"id": "key", "n": "/n"}, "conflict": ["id"]}
    return BuiltIn(lab, "postgres", usual | (config or {}), **options)


def row(key, n):
    return Record(str(key), json.dumps({"n": n}))


def stored(db):
    return dict(db.rows("select id, n from t"))


@pytest.mark.sanitized
@pytest.mark.parametrize("bad", ['{"n": -777}', '{"n": "hunter2"}', '{"n": 1, hunter2}'])
def test_one_bad_row_in_a_thousand_is_dead_lettered_and_never_quoted(lab, db, bad):
    sink = into(lab, db)
    worker = sink.run(Record("hunter2", bad) if i == 617 else row(i, i) for i in range(1000))
    assert stored(db) == {str(i): i for i in range(1000) if i != 617}
    assert list(sink.errors()) == [617]
    assert not any(secret in worker.log + sink.errors()[617] for secret in ("hunter2", "-777"))


@pytest.mark.sanitized
@pytest.mark.parametrize("conflict", [["id"], None], ids=["named", "primary key"])
def test_updates_and_tombstones_end_as_if_applied_in_order(lab, db, conflict):
    chance, records, model = random.Random(1), [], {}
    for i in range(5000):
        key = str(chance.randrange(300))
        if i > 1500 and chance.random() < 0.3:
            records.append(Record(key, None))
            model.pop(key, None)
        else:
            records.append(row(key, i))
            model[key] = i
    sink = into(lab, db, {"conflict": conflict})
    sink.run(records)
    assert stored(db) == model and sink.errors() == {}


def test_new_rows_are_copied_and_a_replay_is_harmless(lab, db):
    db.execute("alter table t add how text default split_part(current_query(), '\"', 1)")
    sink = into(lab, db, concurrency=1, batch={"records": 500})
    sink.run(row(i, i) for i in range(3000))
    assert db.count("t where how like '%COPY%'") >= 2500
    sink.run(row(i, i + 1) for i in range(3000))
    assert stored(db) == {str(i): i + 1 for i in range(3000)} and sink.errors() == {}


@pytest.mark.parametrize("options", [BOTH_WAYS, {}], ids=["copy", "upsert"])
def test_names_and_contents_never_become_sql(lab, db, options):
    db.execute('create table "T""; --" ("the $1 ""id""" text primary key, "select" text)')
    texts = ["", "'); drop table t; --", "\\N", "\\.", "a\tb\nc\r\\", '{"a",NULL}', "NULL", "é🌊"]
    columns = {'the $1 "id"': "key", "select": "/n"}
    config = {"table": 'public.T"; --', "columns": columns, "conflict": ['the $1 "id"']}
    rows = {"first": None, **{text: text for text in texts}, "large": "\\" * 450_000}
    sink = into(lab, db, config, **options)
    sink.run([*itertools.starmap(row, rows.items()), Record(texts[1], None)])
    del rows[texts[1]]
    assert dict(db.rows('select * from "T""; --"')) == rows


def test_each_source_and_type_is_stored_exactly(lab, db):
    cases = {
        "k": ("bytea", "key", "\\x00ff"),
        "p": ("int", "partition", "0"),
        "ms": ("bigint", "timestamp", "1700000000123"),
        "at": ("timestamp", "timestamp", "2023-11-14 22:13:20.123"),
        "exact": ("numeric", "/exact", "0.12345678901234567890123"),
        "huge": ("numeric", "/huge", "123456789012345678901234567890"),
        "flag": ("boolean", "/flag", "true"),
        "item": ("char(3)", "/a~1b/1/café", "tea"),
        "word": ("jsonb", "/word", '"hi"'),
        "part": ("jsonb", "/a~1b", '[0, {"café": "tea"}]'),
        "missing": ("text", "/word/deeper", None),
        "nothing": ("jsonb", "/nothing", None),
    }
    definitions = ", ".join(f"{name} {case[0]}" for name, case in cases.items())
    db.execute(f"create table u (o bigint primary key, topic text, whole text, {definitions})")
    columns = {"o": "offset", "topic": "topic", "whole": "value"}
    columns |= {name: case[1] for name, case in cases.items()}
    value = """{"exact": 0.12345678901234567890123 , "flag": true, "word": "hi", "nothing": null,
        "a/b": [0, {"caf\\u00e9": "tea"}], "huge": 123456789012345678901234567890}"""
    sink = into(lab, db, {"table": "u", "columns": columns, "conflict": ["o"]}, **BOTH_WAYS)
    sink.run([Record(b"\0\xff", value, timestamp=1700000000123)] * 2)
    texts = ", ".join(f"{name}::text" for name in cases)
    assert db.rows(f"select o, topic, whole, {texts} from u order by o") == [
        [offset, sink.topic.name, value, *(case[2] for case in cases.values())] for offset in (0, 1)
    ]


def test_what_can_be_no_row_is_rejected_and_not_made_to_fit(lab, db):
    db.execute("create domain code as varchar(3); alter table t drop n, add n code")
    bad = [
        row("long", "abcd"),
        row("nul", "\0"),
        Record(b"\xff", "{}"),
        Record(None, "{}"),
        Record(None, None),
        Record("empty", ""),
        Record("deep", "[" * 100_000 + "]" * 100_000),
    ]
    sink = into(lab, db)
    sink.run([*bad, row("good", "abc"), Record("marked", '\ufeff{"n": "bom"}\r\n')])
    assert stored(db) == {"good": "abc", "marked": "bom"}
    assert sorted(sink.errors()) == list(range(len(bad)))


@pytest.mark.parametrize("busy", [True, False], ids=["busy", "single"])
@pytest.mark.parametrize("crash", [False, True], ids=["restart", "crash"])
def test_a_restart_loses_nothing(lab, db, busy, crash):
    sink = into(lab, db)
    worker = sink.start()
    with sink.topic.traffic((row(i, i) for i in range(10**9 if busy else 0)), per_second=2000):
        wait_until(lambda: db.count("t") >= (500 if busy else 0))
        with db.down(crash):
            sink.topic.produce([row("lone", 1)])
            wait_until(lambda: worker.metric("handler_calls_total", result="unavailable") > 6)
    sink.wait_drained()
    assert set(stored(db)) == {written.key.decode() for written in sink.topic.ledger}
    assert sink.errors() == {}


def test_it_waits_for_the_database_and_then_for_each_thing_that_is_missing(lab, db):
    db.execute("drop table t")
    sink = into(lab, db, {"dsn": db.dsn.replace("@", ":hunter2@")})
    sink.topic.produce(row(i, i) for i in range(2))
    with db.down():
        worker = sink.start()
        worker.wait_logged("cannot connect")
    for complaint, remedy in [
        ("table does not exist", "create table t (id text) partition by list (id)"),
        ("has no column", "alter table t add n int"),
        ("no unique index", "alter table t add unique (id)"),
        ("no partition for", "create table rest partition of t default"),
    ]:
        wait_until(lambda complaint=complaint: complaint in worker.get("/status"), complaint)
        db.execute(remedy)
    sink.wait_drained()
    assert stored(db) == {"0": 0, "1": 1} and sink.errors() == {}
    assert "hunter2" not in worker.log


@pytest.mark.sanitized
def test_the_deadline_holds_against_a_hung_server(lab, db):
    sink = into(lab, db, timeout="300ms", concurrency=1)
    sink.topic.produce([row("a", 1)])
    worker = sink.start()
    sink.wait_drained()
    before = worker.metric("handler_calls_total", result="unavailable")
    with db.frozen():
        sink.topic.produce([row("a", 2), row("a", 3)])
        # The first call waits for an answer, and the later ones for a connection.
        wait_until(lambda: worker.metric("handler_calls_total", result="unavailable") > before + 4)
        assert worker.logged("did not answer in time")
    sink.wait_drained()
    assert stored(db) == {"a": 3} and sink.errors() == {}


def test_a_deadlock_uses_no_attempt_and_a_notice_reaches_no_log(lab, db):
    db.execute("""
        create sequence calls;
        create function trouble() returns trigger language plpgsql as $$ begin
            raise notice 'saw %', new.id;
            if nextval('calls') < 10 then raise deadlock_detected; end if;
            return new;
        end $$;
        create trigger trouble before insert on t for each row execute function trouble()""")
    sink = into(lab, db, retry={"attempts": 1, "backoff": "10ms"})
    worker = sink.run([row("hunter2", 1)])
    assert stored(db) == {"hunter2": 1} and "hunter2" not in worker.log


def test_calls_that_time_out_on_a_lock_leave_no_sessions_behind(lab, db):
    sink = into(lab, db, timeout="200ms", concurrency=1)
    with subprocess.Popen(db.psql(), stdin=subprocess.PIPE) as holder:
        holder.stdin.write(b"begin; lock table t;\n")
        holder.stdin.flush()
        wait_until(lambda: db.count("pg_locks where relation = 't'::regclass"))
        sink.topic.produce([row("a", 1)])
        worker = sink.start()
        wait_until(lambda: worker.metric("handler_calls_total", result="unavailable") > 5)
        wait_until(lambda: db.count("pg_locks where not granted") <= 2)
    sink.wait_drained()
    assert stored(db) == {"a": 1}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"dsn": "password hunter2"}, "dsn must be like"),
        ({"table": "a.b.c"}, "SCHEMA.TABLE"),
        ({"columns": {"id": "order.total"}}, "JSON pointer"),
        ({"conflict": ["other"]}, "must be one of `columns`"),
    ],
)
def test_a_bad_configuration_is_named_but_not_quoted(lab, db, config, message):
    worker = into(lab, db, config).start()
    assert worker.wait() == 78
    assert message in worker.log and "hunter2" not in worker.log
