"""A proxy on loopback that stands between clients and one broker, and misbehaves on request."""

import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from support.wire import Api, Reader, endpoint, framed, read_frame

# Added to a partition's number, it makes the broker itself refuse that part of a commit.
NO_SUCH_PARTITION = 0x40 << 24


class Proxy:
    """Rewrites the broker's address in its answers, so that clients stay behind the proxy.

    For a cluster, give each broker a proxy and advertise the proxy's address instead.
    """

    def __init__(self, upstream: str) -> None:
        self._upstream = endpoint(upstream)
        self._server = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._server.getsockname()[1]}"
        self.requests: Counter[int] = Counter()  # Those that have arrived, by API.
        self.refused_partitions: set[int] = set()  # Their commits fail.
        self.damage: Callable[[bytes], bytes] = bytes  # Applied to each answer to a fetch.
        self.unanswered: set[Api] = set()  # These reach the broker, and its answers are lost.
        self._held: list[set[int]] = []
        self._refusing = False
        self._connections: set[socket.socket] = set()
        self._changed = threading.Condition()
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def holding(self, *apis: Api) -> Iterator[None]:
        """Keeps these requests from the broker until the block ends; with none, a black hole."""
        held = set(apis or range(256))
        with self._changed:
            self._held.append(held)
        try:
            yield
        finally:
            with self._changed:
                self._held.remove(held)
                self._changed.notify_all()

    @contextmanager
    def down(self) -> Iterator[None]:
        """Closes every connection, and each new one, until the block ends."""
        self._refusing = True
        self.cut()
        try:
            yield
        finally:
            self._refusing = False

    def cut(self) -> None:
        _shut(*self._connections)

    def close(self) -> None:
        self._refusing = True
        _shut(self._server, *self._connections)
        self._server.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while client := self._server.accept()[0]:
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        self._connections.add(client)
        with suppress(OSError), client, socket.create_connection(self._upstream) as broker:
            apis: dict[bytes, int] = {}  # By correlation id.

            def request(message: bytes) -> bytes:
                apis[message[4:8]] = int.from_bytes(message[:2])
                return self._request(apis[message[4:8]], message)

            def answer(message: bytes) -> bytes:
                return self._answer(apis.pop(message[:4]), message)

            if not self._refusing:
                threading.Thread(target=_relay, args=[broker, client, answer], daemon=True).start()
                _relay(client, broker, request)
        self._connections.discard(client)

    def _request(self, api: int, message: bytes) -> bytes:
        with self._changed:
            self.requests[api] += 1
            self._changed.wait_for(lambda: not any(api in held for held in self._held))
        if api == Api.OFFSET_COMMIT and self.refused_partitions:
            return _misdirect_commit(message, self.refused_partitions)
        return message

    def _answer(self, api: int, message: bytes) -> bytes:
        if api in self.unanswered:
            return b""
        if api in (Api.METADATA, Api.FIND_COORDINATOR):
            return message.replace(_encoded(self._upstream), _encoded(endpoint(self.address)))
        if api == Api.OFFSET_COMMIT:
            return _restore_commit_answer(message)
        return self.damage(message) if api == Api.FETCH else message


def _relay(source: socket.socket, sink: socket.socket, change: Callable[[bytes], bytes]) -> None:
    with suppress(OSError), source.makefile("rb") as stream:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while message := read_frame(stream):
            if changed := change(message):
                sink.sendall(framed(changed))
    _shut(source, sink)


def _shut(*sockets: socket.socket) -> None:
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


def _encoded(address: tuple[str, int]) -> bytes:
    return address[0].encode() + address[1].to_bytes(4)


def _partitions(reader: Reader) -> Iterator[tuple[int, int]]:
    """Walks a list of topics: each partition's place and number. The caller reads its fields."""
    for _ in reader.array():
        reader.string()
        for _ in reader.array():
            yield reader.at, reader.integer(4)
            reader.skip_tags()
        reader.skip_tags()


def _misdirect_commit(message: bytes, partitions: set[int]) -> bytes:
    """For versions 8 and 9, which librdkafka sends."""
    result, reader = bytearray(message), Reader(message)
    reader.take(8)
    _client_id = reader.string()
    reader.flexible = True
    reader.skip_tags()
    _sender = reader.string(), reader.integer(4), reader.string(), reader.string()
    for at, partition in _partitions(reader):
        if partition in partitions:
            result[at : at + 4] = (partition | NO_SUCH_PARTITION).to_bytes(4)
        _position = reader.integer(8), reader.integer(4), reader.string()
    return bytes(result)


def _restore_commit_answer(message: bytes) -> bytes:
    result, reader = bytearray(message), Reader(message, flexible=True)
    reader.take(4)
    reader.skip_tags()
    _throttle_time = reader.integer(4)
    for at, partition in _partitions(reader):
        result[at : at + 4] = (partition & ~NO_SUCH_PARTITION).to_bytes(4)
        _error = reader.integer(2)
    return bytes(result)
