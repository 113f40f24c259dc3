"""An HTTP server on loopback that keeps each request, and answers as a test says."""

import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: Message
    body: bytes


class Reply(NamedTuple):
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""


class HttpServer:
    """Each connection has a thread, so `answer` may block."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self.answer: Callable[[Request], Reply] = lambda _: Reply()
        self.requests: list[Request] = []
        self.accepted = 0
        self._tls = tls
        self._connections: set[socket.socket] = set()
        # Bound and never listening, it keeps the port ours while the server is down.
        self._reservation = _bound(0)
        self.port = self._reservation.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/"
        self._start()

    @contextmanager
    def down(self) -> Iterator[None]:
        """Cuts every connection, and refuses new ones until the block ends."""
        self._stop()
        try:
            yield
        finally:
            self._start()

    def close(self) -> None:
        self._stop()
        self._reservation.close()

    def _start(self) -> None:
        self._listener = _bound(self.port)
        self._listener.listen(4096)
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def _stop(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while connection := self._listener.accept()[0]:
                self.accepted += 1
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError), connection:
            stream = self._tls.wrap_socket(connection.dup(), True) if self._tls else connection
            with stream:
                _Exchange(stream, ("", 0), self)  # type: ignore[arg-type]
        self._connections.discard(connection)


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: HttpServer  # type: ignore[assignment]

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        request = Request(self.path, self.headers, self.rfile.read(length))
        if len(request.body) < length:
            raise ConnectionError
        self.server.requests.append(request)
        reply = self.server.answer(request)
        self.send_response_only(reply.status)
        for name, value in (*reply.headers, ("Content-Length", str(len(reply.body)))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)


def _bound(port: int) -> socket.socket:
    bound = socket.socket()
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    bound.bind(("127.0.0.1", port))
    return bound
