"""The gateways as a stubborn client uses them: whatever fails is tried on the other."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from itertools import cycle, islice

from history import Json

# Shorter than many faults, so that a repeat often races with its original.
TIMEOUT = 2.5
BACKOFF = 0.1
EVENTS_PER_CONNECTION = 100


class Api:
    def __init__(self, ports: list[int], token: str, refusals: list[str]) -> None:
        self.ports = ports
        self._token = token
        self._refusals = refusals

    def post(self, path: str, body: Json, key: str, first: int) -> Json:
        """Repeats a write until it is acknowledged, beginning with gateway `first`."""
        headers = {"Idempotency-Key": key, "Content-Type": "application/json"}
        ports = self._in_turn(first)
        while True:
            with (
                suppress(OSError, HTTPException),
                self._request(next(ports), path, headers, json.dumps(body)) as response,
            ):
                return json.loads(response.read() or "{}")
            time.sleep(BACKOFF)

    def get(self, port: int, path: str) -> Json:
        with self._request(port, path, {}) as response:
            return json.loads(response.read())

    def follow(self, session: str, first: int) -> Iterator[Json]:
        """A session's events to its end. Changes gateways now and then, even unforced."""
        cursor = 0
        for port in self._in_turn(first):
            with suppress(OSError, HTTPException):
                stream = self.stream(port, session, cursor)
                for event in islice(stream, EVENTS_PER_CONNECTION):
                    yield event
                    cursor = event["seq"]
                    if event["type"] == "session.stopped":
                        return
            time.sleep(BACKOFF)

    def stream(self, port: int, session: str, cursor: int) -> Iterator[Json]:
        """The events of one connection."""
        headers = {"Accept": "text/event-stream", "Last-Event-ID": str(cursor)}
        with self._request(port, f"/v1/sessions/{session}/events", headers) as response:
            for line in response:
                if line.startswith(b"data:") and line.endswith(b"\n"):
                    yield json.loads(line.removeprefix(b"data:"))

    def _in_turn(self, first: int) -> Iterator[int]:
        return islice(cycle(self.ports), first, None)

    @contextmanager
    def _request(
        self, port: int, path: str, headers: dict[str, str], body: str | None = None
    ) -> Iterator[HTTPResponse]:
        method = "GET" if body is None else "POST"
        headers = headers | {"Authorization": f"Bearer {self._token}"}
        with closing(HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            if response.status >= 300:
                problem = (
                    f"{method} {path}: {response.status} {response.read().decode()}"
                )
                if response.status != 503:
                    self._refusals.append(problem)
                raise HTTPException(problem)
            yield response
