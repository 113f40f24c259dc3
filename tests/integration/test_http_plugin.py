"""The `http` plugin, against a real server."""

import itertools
import resource
import ssl
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing
from urllib.parse import unquote_to_bytes

import pytest
from support.built_in import BuiltIn
from support.http_server import HttpServer, Reply
from support.topic import Record, distinct, keyed
from support.waiting import PATIENCE, stays_true, wait_until

TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.fixture
def server():
    with closing(HttpServer()) as server:
        yield server


def by_offset(server):
    return {int(request.headers["Kafka-Offset"]): request for request in server.requests}


@pytest.mark.sanitized
def test_posts_the_value_with_headers_that_no_record_can_forge(lab, server):
    config = {"url": server.url + "charges?v=1", "headers": {"content-type": "text/plain"}}
    sink = BuiltIn(lab, "http", config)
    records = [
        Record(b"a b/c", b"hello", headers=[("traceparent", TRACE), ("other", "kept back")]),
        Record(None, b""),
        Record(b"", None),
        Record(b"k\r\nForged: 1", b"\0\xff", headers=[("traceparent", TRACE + "\r\nForged: 1")]),
        Record(bytes(range(256)), b"x" * 900_000),
    ]
    sink.run([*records, Record(b"k" * 900_000, b"")])

    requests = by_offset(server)
    assert dict(requests[0].headers) | {"User-Agent": ""} == {
        "Host": f"127.0.0.1:{server.port}",
        "Accept": "*/*",
        "User-Agent": "",
        "content-type": "text/plain",
        "Content-Length": "5",
        "Kafka-Topic": sink.topic.name,
        "Kafka-Partition": "0",
        "Kafka-Offset": "0",
        "Kafka-Key": "a%20b%2Fc",
        "Idempotency-Key": f"{sink.topic.name}/0@0",
        "traceparent": TRACE,
    }
    for offset, record in enumerate(records):
        path, headers, body = requests[offset]
        key = headers["Kafka-Key"]
        assert (key if key is None else unquote_to_bytes(key)) == record.key
        assert (path, body) == ("/charges?v=1", record.value or b"")
        assert ("Kafka-Tombstone" in headers) == (record.value is None)
        assert ("traceparent" in headers) == (offset == 0) and "Forged" not in headers
    assert list(sink.errors()) == [5] and "64 KiB" in sink.errors()[5]


def test_each_status_has_its_outcome_and_no_secret_is_told(lab, server):
    expected = {
        "done": [200, 201, 204],
        "unavailable": [301, 307, 401, 403, 429, 502, 503, 504],
        "retry": [408, 500, 501, 505],
        "reject": [400, 404, 409, 422],
    }
    statuses = list(itertools.chain(*expected.values()))
    seen = Counter()

    def answer(request):
        seen[request.body] += 1
        status = int(request.body) if seen[request.body] == 1 else 200
        return Reply(status, (("Location", "/moved"),), b"" if status == 204 else b"hunter2")

    server.answer = answer
    url = server.url.replace("//", "//user:hunter2@") + "?token=hunter2"
    sink = BuiltIn(lab, "http", {"url": url, "headers": {"X-Token": "hunter2"}})
    sink.topic.produce(distinct(*map(str, statuses)))
    worker = sink.start()
    sink.wait_drained()

    repeated = len(expected["unavailable"]) + len(expected["retry"])
    counts = {name: len(each) for name, each in expected.items()} | {"done": 3 + repeated}
    wait_until(
        lambda: counts == {r: worker.metric("handler_calls_total", result=r) for r in counts}
    )
    assert sink.errors() == {statuses.index(each): f"HTTP {each}" for each in expected["reject"]}
    assert {request.path for request in server.requests} == {"/?token=hunter2"}
    assert "hunter2" not in worker.log + worker.get("/status")


def test_waits_for_as_long_as_retry_after_says(lab, server):
    times = []

    def answer(_):
        times.append(time.monotonic())
        return Reply(429, (("Retry-After", "1"),)) if len(times) == 1 else Reply()

    server.answer = answer
    BuiltIn(lab, "http", {"url": server.url}).run(keyed(1))
    assert len(times) == 2 and times[1] - times[0] >= 1


def test_a_huge_reply_is_judged_by_its_status(lab, server):
    server.answer = lambda request: Reply(int(request.body), body=bytes(20 << 20))
    sink = BuiltIn(lab, "http", {"url": server.url})
    sink.run(distinct("200", "400"))
    assert len(server.requests) == 2 and sink.errors() == {1: "HTTP 400"}


def test_holds_many_calls_at_once_and_uses_their_connections_again(lab, server):
    calls = 1500
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    everyone = threading.Event()
    server.answer = lambda _: Reply(200 if everyone.wait(PATIENCE) else 400)
    sink = BuiltIn(lab, "http", {"url": server.url}, concurrency=calls, timeout="60s")
    sink.topic.produce(keyed(2 * calls, keys=calls))
    sink.start()
    wait_until(lambda: len(server.requests) == calls)
    everyone.set()
    sink.wait_drained()
    assert (len(server.requests), server.accepted, sink.errors()) == (2 * calls, calls, {})


@pytest.mark.sanitized
def test_a_silent_server_costs_a_timeout_and_no_record(lab, server):
    awake = threading.Event()
    server.answer = lambda _: Reply(200 if awake.wait(PATIENCE) else 400)
    sink = BuiltIn(lab, "http", {"url": server.url}, timeout="100ms")
    sink.topic.produce(keyed(1))
    sink.start()
    wait_until(lambda: len(server.requests) > 5)
    assert sink.group.offsets(sink.topic) != [1]
    awake.set()
    sink.wait_drained()
    assert sink.errors() == {}


@pytest.mark.sanitized
def test_a_stop_abandons_a_call_that_outlasts_the_drain(lab, server):
    awake = threading.Event()
    server.answer = lambda _: Reply(200 if awake.wait(PATIENCE) else 400)
    sink = BuiltIn(lab, "http", {"url": server.url}, timeout="10m", drain_timeout="100ms")
    sink.topic.produce(keyed(3))
    worker = sink.start()
    wait_until(lambda: len(server.requests) == 3)
    worker.stop()
    awake.set()
    assert sink.group.offsets(sink.topic) == [0]


@pytest.mark.parametrize("busy", [True, False], ids=["busy", "single"])
@pytest.mark.parametrize("seconds", [3, pytest.param(60, marks=pytest.mark.soak)])
def test_an_outage_loses_nothing(lab, server, busy, seconds):
    # The long one has the default backoff; the short one has had many more attempts than five.
    options = {"retry": {}} if seconds == 60 else {}
    sink = BuiltIn(lab, "http", {"url": server.url}, **options)
    worker = sink.start()
    with sink.topic.traffic(keyed(10**9 if busy else 0), per_second=200):
        wait_until(lambda: len(server.requests) >= (100 if busy else 0))
        with server.down():
            sink.topic.produce(keyed(1))
            worker.wait_logged("no reply")
            stays_true(lambda: worker.running, seconds)
    sink.wait_drained()
    assert sorted(by_offset(server)) == list(range(len(sink.topic.ledger)))
    assert sink.errors() == {}


def test_https_trusts_only_what_it_is_told_to(lab, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with closing(HttpServer(context)) as server:
        config = {"url": server.url}
        sink = BuiltIn(lab, "http", config)
        sink.topic.produce(keyed(1))
        worker = sink.start()
        worker.wait_logged("no reply", "certificate")
        worker.stop()
        assert server.requests == []

        trusting = sink.start("--until-end", environment={"SSL_CERT_FILE": str(certificate)})
        assert trusting.wait() == 0
        config["ca_file"] = str(certificate)
        sink.run(keyed(1))
        assert sorted(by_offset(server)) == [0, 1]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"url": "ftp://user:hunter2@127.0.0.1/"}, "must begin with http"),
        ({"url": "http://user:hunter2@127.0.0.1:port/"}, "is not a URL"),
        ({"headers": {"X-Token": "hunter2\r\nForged: 1"}}, "must be one line"),
        ({"headers": {"Bad name": "hunter2"}}, "not a header's name"),
        ({"headers": {"Idempotency-Key": "hunter2"}}, "set for each record"),
    ],
)
def test_a_bad_configuration_is_named_but_not_quoted(lab, server, config, message):
    worker = BuiltIn(lab, "http", {"url": server.url} | config).start()
    assert worker.wait() == 78
    assert message in worker.log and "hunter2" not in worker.log
