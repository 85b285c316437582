"""Runs the Compose file with Compose itself, against Podman's Docker API."""

import contextlib
import json
import os
import threading
from collections.abc import Iterator

import files
from files import ROOT, require
from scenario import Fleet, exercise

from engine.images import IMAGE
from engine.podman import Podman, run, started

STOPPED_BY_SIGTERM = ("0", "143")


class Containers(Fleet):
    """A cluster whose services are containers, in `names` by service."""

    def __init__(self, podman: Podman) -> None:
        super().__init__()
        self.podman = podman
        self.names: dict[str, str] = {}
        self.stopped: set[str] = set()
        keyset = podman("run", "--rm", "--network=none", IMAGE, "keyset", "create")
        self.secrets["DROVER_KEYSET"] = keyset.strip()

    def address(self, name: str) -> str:
        return self.podman.address(self.names[name])

    def check_alive(self) -> None:
        expected = {self.names[name] for name in self.names.keys() - self.stopped}
        gone = expected - set(self.podman.containers())
        require(not gone, f"{gone} exited")

    def signal(self, worker: str) -> None:
        self.stopped.add(worker)
        self.podman("kill", "--signal=TERM", self.names[worker])

    def await_exit(self, worker: str) -> None:
        container = self.names[worker]
        self.until(
            f"{worker} to exit", lambda: container not in self.podman.containers()
        )
        code = self.podman.inspect(container, "{{.State.ExitCode}}")
        require(code in STOPPED_BY_SIGTERM, f"{worker} exited with {code}")


class Compose:
    """The project's file, unchanged but for `additions` to its services."""

    def __init__(self, cluster: Containers, additions: dict[str, object]) -> None:
        self.cluster = cluster
        self.podman = cluster.podman
        self.socket = self.podman.directory / "run/api.sock"
        self.services = files.compose(ROOT, cluster.secrets)["services"]
        built = [name for name, it in self.services.items() if "build" in it]
        # Compose builds with BuildKit, which is an image to pull. It gets Podman's build instead.
        changes = {name: {"image": f"localhost/{IMAGE}"} for name in built} | additions
        self.override = self.podman.directory / "run/override.json"
        self.override.write_text(json.dumps({"services": changes}))

    def __call__(self, *arguments: str) -> None:
        command = ["docker-compose", "--env-file", os.devnull]
        command += ["--file", ROOT / "docker-compose.yml", "--file", self.override]
        variables = {"PATH": os.environ["PATH"], "DOCKER_HOST": f"unix://{self.socket}"}
        run(*command, *arguments, env=variables | self.cluster.secrets)

    def up(self, *services: str) -> None:
        self(
            "up",
            "--no-build",
            "--pull=never",
            "--wait",
            "--wait-timeout=400",
            *services,
        )
        for name in services or self.services:
            self.cluster.names[name] = f"drover-{name}-1"
            self.cluster.stopped.discard(name)


@contextlib.contextmanager
def health_checks(podman: Podman) -> Iterator[None]:
    """Podman leaves the timing of health checks to systemd, which may not be there."""
    done = threading.Event()

    def check() -> None:
        while not done.wait(2):
            for container in podman.containers("--filter=health=starting"):
                podman.succeeds("healthcheck", "run", container)

    thread = threading.Thread(target=check)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextlib.contextmanager
def project(cluster: Containers, additions: dict[str, object]) -> Iterator[Compose]:
    compose = Compose(cluster, additions)
    podman = cluster.podman
    service = [
        podman.program,
        "system",
        "service",
        "--time=0",
        f"unix://{compose.socket}",
    ]
    compose.socket.unlink(missing_ok=True)
    with started(*service), health_checks(podman):
        cluster.until("Podman's API", compose.socket.exists)
        yield compose


def check(podman: Podman) -> None:
    cluster = Containers(podman)
    with project(cluster, {}) as compose:
        compose.up()
        for gateway in cluster.gateways:
            (port,) = compose.services[gateway]["ports"]
            url = "http://{host_ip}:{published}/readyz".format(**port)
            run("curl", "-fsS", "--noproxy", "*", url)
        print("Every service is healthy, and the gateways are published")
        exercise(cluster)

        before = cluster.read("/v1/sessions")["sessions"]
        compose("down")
        compose.up()
        (session,) = cluster.read("/v1/sessions")["sessions"]
        require(session["id"] == before[0]["id"], "The session has changed")
        command = {"command": "cat drover-demo.md"}
        note = cluster.write(f"/v1/sessions/{session['id']}/exec", command)
        require("after the drain" in note["stdout"], f"Its file has become {note}")
        print("The session and its files outlasted 'down' and 'up'")
