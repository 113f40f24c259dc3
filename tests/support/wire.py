"""Just enough of Kafka's binary encoding to read and write commits.

The Python client cannot do it: it adds a NUL to the metadata, and reads past the end of any other.
"""

import socket
import struct
from enum import IntEnum
from io import BufferedIOBase


class Api(IntEnum):
    PRODUCE = 0
    FETCH = 1
    METADATA = 3
    OFFSET_COMMIT = 8
    OFFSET_FETCH = 9
    FIND_COORDINATOR = 10
    JOIN_GROUP = 11
    SYNC_GROUP = 14
    CONSUMER_GROUP_HEARTBEAT = 68


class Reader:
    """A cursor over one message. `flexible` selects the encoding of the newer versions."""

    def __init__(self, data: bytes | bytearray, flexible: bool = False) -> None:
        self.data = data
        self.flexible = flexible
        self.at = 0

    def take(self, size: int) -> bytes:
        self.at += size
        return bytes(self.data[self.at - size : self.at])

    def integer(self, size: int) -> int:
        return int.from_bytes(self.take(size), signed=True)

    def varint(self) -> int:
        byte = self.take(1)[0]
        return byte if byte < 0x80 else (byte & 0x7F) | self.varint() << 7

    def string(self) -> str:
        """Null reads as empty."""
        size = self.varint() - 1 if self.flexible else self.integer(2)
        return self.take(max(size, 0)).decode()

    def array(self) -> range:
        return range(self.varint() - 1 if self.flexible else self.integer(4))

    def skip_tags(self) -> None:
        for _ in range(self.varint()):
            self.varint()
            self.take(self.varint())


def endpoint(address: str) -> tuple[str, int]:
    host, port = address.split(":")
    return host, int(port)


def framed(message: bytes) -> bytes:
    return len(message).to_bytes(4) + message


def read_frame(stream: BufferedIOBase) -> bytes:
    """Empty at the end of the stream."""
    size = int.from_bytes(stream.read(4))
    message = stream.read(size)
    return message if len(message) == size else b""


def string(text: str) -> bytes:
    return len(text.encode()).to_bytes(2) + text.encode()


def ask(broker: tuple[str, int], api: Api, body: bytes) -> Reader:
    """Sends a request in version 2, which each of ours has."""
    with socket.create_connection(broker, 10) as connection, connection.makefile("rb") as stream:
        connection.sendall(framed(struct.pack(">hhi", api, 2, 0) + string("tests") + body))
        if answer := read_frame(stream):
            return Reader(answer[4:])
    raise ConnectionError("the broker did not answer")


def coordinator(address: str, group: str) -> tuple[str, int]:
    answer = ask(endpoint(address), Api.FIND_COORDINATOR, string(group) + b"\0")
    _throttle_time, error, _message = answer.integer(4), answer.integer(2), answer.string()
    if error:
        raise ConnectionError(f"no coordinator: error {error}")
    _node = answer.integer(4)
    return answer.string(), answer.integer(4)


def fetch_offsets(address: str, group: str) -> list[tuple[str, int, int, str]]:
    """The topic, partition, offset and metadata of each of the group's commits."""
    answer = ask(coordinator(address, group), Api.OFFSET_FETCH, string(group) + b"\xff" * 4)
    commits, errors = [], []
    for _ in answer.array():
        topic = answer.string()
        for _ in answer.array():
            commits.append((topic, answer.integer(4), answer.integer(8), answer.string()))
            errors.append(answer.integer(2))
    if error := max([*errors, answer.integer(2)]):
        raise ConnectionError(f"no offsets: error {error}")
    return commits


def commit_offset(address: str, group: str, commit: tuple[str, int, int, str]) -> None:
    """Commits as no member, which the broker allows only while the group is empty."""
    topic, partition, offset, metadata = commit
    sender = string(group) + struct.pack(">i", -1) + string("") + struct.pack(">q", -1)
    position = struct.pack(">iiq", 1, partition, offset) + string(metadata)
    body = sender + struct.pack(">i", 1) + string(topic) + position
    if error := int.from_bytes(ask(coordinator(address, group), Api.OFFSET_COMMIT, body).data[-2:]):
        raise ConnectionError(f"commit refused: error {error}")
