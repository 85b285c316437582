"""Child processes that can be killed, frozen and started again."""

import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PATIENCE = 120
READY = b" is ready"

# The kernel kills each child, frozen or not, when the thread that started it ends. So
# one lasting thread starts them all, and not even a KILL of the run leaves one behind.
_PARENT = ThreadPoolExecutor(1)
_TETHER = ["setpriv", "--pdeathsig=KILL", "nice"]


class Stuck(Exception):
    """The cluster did not do something that it must."""


def wait_until(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Stuck(f"Waited {PATIENCE} s until {what}.")
        time.sleep(0.1)


class Process:
    """One member of the cluster, through all its lives. They share a log file."""

    def __init__(
        self,
        name: str,
        command: list[str],
        env: dict[str, str],
        directory: Path,
        excuse: bytes | None = None,
    ) -> None:
        """While starting or after a freeze, it may exit with `excuse` in its log."""
        self.excused_exits = 0
        self._excuse = excuse
        self._was_frozen = False
        self.name = name
        self._command = _TETHER + command
        self._env = env
        self._log = directory / f"{name}.log"
        self._log_start = 0
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False

    def start(self) -> None:
        _PARENT.submit(self._spawn).result()

    def close(self) -> None:
        """Kills it for good, even if another thread is about to start it."""
        self._closed = True
        _PARENT.submit(self._kill).result()

    def is_running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def restart_if_excused(self) -> None:
        """Does what a supervisor would."""
        _PARENT.submit(self._restart_if_excused).result()

    def require_running(self) -> None:
        if not self.is_running():
            self.restart_if_excused()
        if not self.is_running():
            raise Stuck(f"{self.name} exited by itself. See {self._log}.")

    def await_ready(self) -> None:
        """Waits for the line that a Drover service prints once it serves."""

        def is_ready() -> bool:
            self.require_running()
            return READY in self._printed()

        wait_until(f"{self.name} is ready", is_ready)

    def kill(self) -> None:
        _PARENT.submit(self._kill).result()

    def terminate(self) -> None:
        self._was_frozen = False
        self._signal(signal.SIGTERM)
        wait_until(f"{self.name} exits on TERM", lambda: not self.is_running())

    def freeze(self) -> None:
        self._was_frozen = True
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal(signal.SIGCONT)

    def _kill(self) -> None:
        self._was_frozen = False
        self._signal(signal.SIGKILL)
        if self._child:
            self._child.wait()

    def _restart_if_excused(self) -> None:
        if not self._excuse or not self._child or self.is_running():
            return
        printed = self._printed()
        if self._excuse in printed and (self._was_frozen or READY not in printed):
            self.excused_exits += 1
            self._spawn()

    def _printed(self) -> bytes:
        """Its log since its last start."""
        with self._log.open("rb") as log:
            log.seek(self._log_start)
            return log.read()

    def _signal(self, number: int) -> None:
        if self._child:
            self._child.send_signal(number)

    def _spawn(self) -> None:
        if self._closed:
            raise Stuck("The run is over.")
        self._was_frozen = False
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                self._command,
                env=self._env,
                cwd=self._log.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
