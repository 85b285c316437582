"""Asks a broker about partitions. Kafka's own tools would cost a JVM each time."""

import io
import socket
import struct
from dataclasses import dataclass

# Metadata (key 3) in version 4, with no client id, for all topics, creating none.
REQUEST = struct.pack(">hhihi?", 3, 4, 0, -1, -1, False)
EARLIEST, LATEST = -2, -1


@dataclass(frozen=True)
class Partition:
    topic: str
    index: int
    leader: int
    in_sync: int


@dataclass(frozen=True)
class Metadata:
    brokers: int
    partitions: list[Partition]


class _Reply(io.BytesIO):
    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.read(size), signed=True)

    def text(self) -> str:
        return self.read(max(self.number(2), 0)).decode()

    def numbers(self) -> list[int]:
        return [self.number() for _ in range(self.number())]


def ask(port: int) -> Metadata:
    """Raises OSError if the broker does not answer."""
    return _parse(_exchange(port, REQUEST))


def offset(port: int, partition: Partition, which: int) -> int:
    """Asks the partition's leader, with ListOffsets (key 2) in version 1."""
    topic = partition.topic.encode()
    head = struct.pack(">hhihiih", 2, 1, 0, -1, -1, 1, len(topic))
    tail = struct.pack(">iiq", 1, partition.index, which)
    reply = _exchange(port, head + topic + tail)
    _correlation, _topics, _topic = reply.number(), reply.number(), reply.text()
    _partitions, _index, error = reply.number(), reply.number(), reply.number(2)
    if error:
        raise ConnectionError(f"The broker answered with error {error}.")
    _timestamp = reply.number(8)
    return reply.number(8)


def _exchange(port: int, request: bytes) -> _Reply:
    with socket.create_connection(("127.0.0.1", port), timeout=2) as connection:
        connection.sendall(len(request).to_bytes(4) + request)
        with connection.makefile("rb") as stream:
            size = int.from_bytes(stream.read(4))
            body = stream.read(size)
    if not body or len(body) < size:
        raise ConnectionError("The broker hung up.")
    return _Reply(body)


def _parse(reply: _Reply) -> Metadata:
    _correlation, _throttle = reply.number(), reply.number()
    brokers = reply.number()
    for _ in range(brokers):
        _id, _host = reply.number(), reply.text()
        _port, _rack = reply.number(), reply.text()
    _cluster, _controller = reply.text(), reply.number()
    partitions = []
    for _ in range(reply.number()):
        _error, topic, _internal = reply.number(2), reply.text(), reply.number(1)
        for _ in range(reply.number()):
            _error, index, leader = reply.number(2), reply.number(), reply.number()
            _replicas, in_sync = reply.numbers(), reply.numbers()
            partitions.append(Partition(topic, index, leader, len(in_sync)))
    return Metadata(brokers, partitions)
