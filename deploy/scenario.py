"""What smoke.py and containers.py do with a running cluster, however it was started."""

import abc
import contextlib
import http.client
import json
import secrets
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import yaml
from files import ROOT, SECRETS, require

PATIENCE_SECONDS = 180
GATEWAY_PORT = 5243


class Cluster(abc.ABC):
    """Services by name. A prompt goes through the first gateway, and is read through the last."""

    gateways = ("gateway-1", "gateway-2")

    def __init__(self) -> None:
        self.secrets = {name: secrets.token_hex(16) for name in SECRETS}

    @abc.abstractmethod
    def address(self, name: str) -> str:
        """The service's IP address."""

    @abc.abstractmethod
    def check_alive(self) -> None:
        """Fails if a service has exited unasked."""

    def until[T](self, what: str, probe: Callable[[], T]) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := probe()):
            self.check_alive()
            require(time.monotonic() < deadline, f"Gave up waiting for {what}")
            time.sleep(0.5)
        return result

    def request(
        self,
        name: str,
        port: int,
        path: str,
        body: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection(self.address(name), port, timeout=120)
        with contextlib.closing(connection):
            connection.request("POST" if body else "GET", path, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read()

    def status(self, name: str, port: int, path: str) -> int | None:
        """None while nothing listens."""
        try:
            return self.request(name, port, path)[0]
        except ConnectionError:
            return None

    def api(self, gateway: str, path: str, body: object = None) -> Any:
        headers = {
            "Authorization": f"Bearer {self.secrets['DROVER_TOKEN']}",
            "Content-Type": "application/json",
        }
        text = None if body is None else json.dumps(body)
        status, reply = self.request(gateway, GATEWAY_PORT, path, text, headers)
        require(status < 300, f"{gateway} answered {path} with {status}: {reply}")
        return json.loads(reply)

    def read(self, path: str) -> Any:
        return self.api(self.gateways[-1], path)

    def write(self, path: str, body: object) -> Any:
        return self.api(self.gateways[0], path, body)


class Fleet(Cluster):
    """A cluster with S3, and with two workers that can be stopped."""

    @abc.abstractmethod
    def signal(self, worker: str) -> None:
        """Sends SIGTERM, as an engine does, and returns at once."""

    @abc.abstractmethod
    def await_exit(self, worker: str) -> None:
        """Fails if the worker has to be killed."""


class Session:
    def __init__(self, cluster: Cluster, agent: str, **settings: object) -> None:
        def is_ready() -> bool:
            agents = cluster.read("/v1/agents")["agents"]
            return any(it["id"] == agent and it.get("ready") for it in agents)

        cluster.until(f"the agent {agent}", is_ready)
        self.cluster = cluster
        self.id = cluster.write("/v1/sessions", {"agent": agent, **settings})["id"]
        self.path = f"/v1/sessions/{self.id}"
        self.prompted = 0

    def prompt(self, text: str) -> None:
        self.prompted = self.cluster.write(f"{self.path}/prompts", {"text": text})[
            "seq"
        ]

    def event(self, kind: str) -> dict[str, Any]:
        """Waits for the first event of this type after the last prompt."""

        def find() -> dict[str, Any] | None:
            events = self.cluster.read(f"{self.path}/events?deltas=false")["events"]
            later = (it for it in events if it["seq"] > self.prompted)
            return next((it for it in later if it["type"] == kind), None)

        return self.cluster.until(kind, find)["data"]

    def succeed(self) -> dict[str, Any]:
        end = self.event("turn.completed")
        require(end["status"] == "succeeded", f"The turn ended as {end}")
        return end

    def worker(self) -> str:
        return self.cluster.read(self.path)["worker"]


def demand(cluster: Cluster) -> int:
    """The number that the scaler reads, from where its manifest says that it is."""
    scaler = next(yaml.safe_load_all((ROOT / "k8s/keda/scaler.yaml").read_text()))
    trigger = scaler["spec"]["triggers"][0]["metadata"]
    value = cluster.read(urlsplit(trigger["url"]).path)
    for field in trigger["valueLocation"].split("."):
        value = value[field]
    return value


def begin_turn(session: Session, text: str) -> str:
    """Gives the approval that the demo agent's turn waits for."""
    session.prompt(text)
    approval = session.event("interaction.requested")["id"]
    session.cluster.until("a demand of 1", lambda: demand(session.cluster) == 1)
    return approval


def finish_turn(session: Session, approval: str) -> None:
    cluster = session.cluster
    answer = f"{session.path}/interactions/{approval}"
    cluster.api(cluster.gateways[-1], answer, {"decision": "allow"})
    session.succeed()
    cluster.until("a demand of 0", lambda: demand(cluster) == 0)


def check_storage(cluster: Cluster) -> None:
    status = cluster.status("s3", 8333, "/")
    require(status == 403, f"S3 answered a request that had no key with {status}")
    content = {"shared": "through S3"}
    blob = cluster.write("/v1/blobs", content)["blob"]
    require(cluster.read(f"/v1/blobs/{blob}") == content, "The blob differs")
    print("The gateways share blobs")


def check_drain(fleet: Fleet) -> None:
    """SIGTERM comes in the middle of a turn, and the next turn runs on the other worker."""
    session = Session(fleet, "demo")
    approval = begin_turn(session, "before the drain")
    first = session.worker()
    fleet.signal(first)
    fleet.until(
        "an unready worker", lambda: fleet.status(first, 5244, "/readyz") == 503
    )
    require(
        fleet.status(first, 5244, "/healthz") == 200, f"{first} drains as unhealthy"
    )
    finish_turn(session, approval)
    fleet.await_exit(first)
    print(f"{first} became unready at SIGTERM, finished its turn, and exited")

    finish_turn(session, begin_turn(session, "after the drain"))
    second = session.worker()
    note = fleet.read(f"{session.path}/files?path=drover-demo.md")["text"]
    require(
        second != first and "before the drain" in note,
        f"The session's file did not move to {second}: {note}",
    )
    print(f"The session moved to {second} with its files")


def exercise(fleet: Fleet) -> None:
    check_storage(fleet)
    check_drain(fleet)
