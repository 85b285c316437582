"""Runs `drover serve` on this machine with the container sandbox, and uses a session in it."""

import contextlib
import os
import re
import subprocess
import termios
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from files import Failure, require
from scenario import GATEWAY_PORT, Cluster, Session

from engine import agents
from engine.images import IMAGE
from engine.podman import Podman, run, started

SERVER = """node -e 'require("http").createServer((_, reply) => reply.end("inside")).listen(3000, "127.0.0.1")'"""
FETCH = """node -e 'fetch("http://localhost:3000").then(reply => reply.text()).then(console.log, () => {})'"""


class Server(Cluster):
    """The image's own copy of Drover, on the machine's Java."""

    gateways = ("serve",)

    def __init__(self, podman: Podman, directory: Path) -> None:
        super().__init__()
        self.directory = directory
        self.program = directory / "drover/bin/drover"
        self.process: subprocess.Popen | None = None
        container = podman("create", IMAGE).strip()
        podman("cp", f"{container}:/opt/drover", directory)
        podman("rm", container)
        (directory / "home").mkdir()
        self.variables = {
            "PATH": f"{podman.program.parent}:{os.environ['PATH']}",
            "JAVA_HOME": os.environ.get("JAVA_HOME", ""),
            "HOME": str(directory / "home"),
            "DROVER_AUTO_PREPARE": "false",
            "DROVER_TOKEN": self.secrets["DROVER_TOKEN"],
            "DROVER_URL": f"http://127.0.0.1:{GATEWAY_PORT}",
        }

    def address(self, name: str) -> str:
        return "127.0.0.1"

    def check_alive(self) -> None:
        require(self.process.poll() is None, "The server exited")

    def drover(self, *arguments: str, **options: object) -> str:
        return run(self.program, *arguments, env=self.variables, **options)

    def in_background(
        self, *arguments: object, **options: object
    ) -> contextlib.AbstractContextManager:
        options |= {"env": self.variables, "stdin": subprocess.DEVNULL}
        return started(self.program, *arguments, **options)


@contextlib.contextmanager
def serving(podman: Podman, sandbox: dict[str, object]) -> Iterator[Server]:
    with TemporaryDirectory(dir=podman.directory) as directory:
        server = Server(podman, Path(directory))
        config, log = Path(directory, "drover.yaml"), Path(directory, "serve.log")
        settings = {
            "agents": agents.CONFIG,
            "sandbox": {"kind": "container", "engine": "podman", **sandbox},
            "limits": {"sessionMemory": "512MiB"},
        }
        config.write_text(yaml.safe_dump(settings))
        with (
            log.open("w") as output,
            server.in_background(
                "serve", "--config", config, stdout=output, stderr=output
            ) as server.process,
        ):
            try:
                server.until(
                    "the server",
                    lambda: server.status("serve", GATEWAY_PORT, "/readyz") == 200,
                )
                yield server
            except Exception:
                print(*log.read_text().splitlines()[-30:], sep="\n")
                raise
    left = podman.containers("--all")
    require(not left, f"The server left containers behind: {left}")


def check_commands(server: Server, session: Session) -> None:
    agents.say(session, "echo from the turn >note")
    said = server.drover(
        "exec", session.id, "--", "cat note -", input="and from stdin\n"
    )
    require(said == "from the turn\nand from stdin\n", f"exec printed {said!r}")
    failed = server.write(f"{session.path}/exec", {"command": "echo no >&2; exit 7"})
    require(
        (failed["exitCode"], failed["stderr"]) == (7, "no\n"), f"exec gave {failed}"
    )
    print("exec has the turn's files, its input and its exit code")


def check_terminal(server: Server, session: Session) -> None:
    keyboard, terminal = os.openpty()
    os.set_blocking(keyboard, False)
    termios.tcsetwinsize(terminal, (31, 97))
    screen = bytearray()

    def expect(pattern: bytes) -> None:
        def is_shown() -> re.Match | None:
            with contextlib.suppress(BlockingIOError):
                screen.extend(os.read(keyboard, 1 << 16))
            return re.search(pattern, screen)

        try:
            server.until(f"{pattern} in the terminal", is_shown)
        except Failure as failure:
            raise Failure(f"{failure}, which shows {bytes(screen)}") from failure
        screen.clear()

    command = ["setsid", "--ctty", server.program, "shell", session.id]
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with started(
        *command, env=server.variables | {"TERM": "xterm"}, **streams
    ) as shell:
        expect(rb"[$#] ")
        os.write(keyboard, b"stty size; sh -c 'cat note; exec sleep 600'\r")
        expect(rb"31 97\s+from the turn")
        os.write(keyboard, b"\x03")
        expect(rb"[$#] ")
        os.write(keyboard, b"exit 3\r")
        require(shell.wait(60) == 3, f"shell exited with {shell.returncode}")
    os.close(keyboard)
    os.close(terminal)
    print("shell has a terminal of the right size, Ctrl-C and its exit code")


def check_network(server: Server, session: Session) -> None:
    def fetch(port: int) -> bytes | None:
        with contextlib.suppress(ConnectionError):
            return server.request("serve", port, "/")[1]
        return None

    with (
        server.in_background("exec", session.id, "--", SERVER),
        server.in_background(
            "forward",
            session.id,
            "8080:3000",
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ),
    ):
        server.until("the forwarded port", lambda: fetch(8080) == b"inside")
        require(agents.say(session, FETCH) == "inside", "The turn has another network")
        other = agents.new_session(server)
        require(agents.say(other, FETCH) == "", "Another session shares the network")
        require(fetch(3000) is None, "The server is on the worker's own loopback")
    print(
        "A command's server is there for forward and for a turn, and for no other session"
    )


def check_session(server: Server) -> Session:
    session = agents.new_session(server)
    config = server.directory / "drover.yaml"
    facts = {
        "runs in a container": ("test -e /run/.containerenv", True),
        "reads the worker's settings": (f"cat {config}", False),
    }
    agents.check_facts(session, facts)
    check_commands(server, session)
    check_terminal(server, session)
    check_network(server, session)
    agents.check_killed(session, agents.HOLD_MEMORY % 2000, "limits.sessionMemory")
    return session


def check(podman: Podman) -> None:
    print("With the engine's network:")
    with serving(podman, {}) as server:
        check_session(server)

    print("With the egress proxy:")
    listed = f"127.0.0.1:{GATEWAY_PORT}"
    with serving(
        podman, {"packages": ["curl"], "egress": {"allow": [listed]}}
    ) as server:
        session = check_session(server)
        facts = {
            "reaches a listed host": (f"curl -fsS {listed}/readyz", True),
            "has a network device": ("grep -v ' lo:' /proc/net/dev | grep :", False),
        }
        agents.check_facts(session, facts)
