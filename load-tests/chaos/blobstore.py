"""A real SeaweedFS, which Drover reaches through a relay that can be cut."""

import json
import os
import shutil
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from urllib.parse import urlencode
from urllib.request import urlopen
from xml.etree import ElementTree

from history import Json
from processes import Process, wait_until

BUCKET = "drover"
PORTS = 9
KEYS = {"accessKey": "chaos", "secretKey": "chaos-dummy-key"}

# The run itself only lists the bucket, and needs no key for that.
IDENTITIES = [
    {
        "name": "drover",
        "credentials": [KEYS],
        "actions": ["Admin", "Read", "Write", "List"],
    },
    {"name": "anonymous", "actions": ["List"]},
]
TOOLS = Path(__file__).resolve().parents[2] / ".ci/.tools/bin"


def find_weed() -> str:
    weed = shutil.which("weed", path=f"{os.environ['PATH']}{os.pathsep}{TOOLS}")
    return weed or sys.exit(
        "The chaos run needs SeaweedFS. Put weed on the PATH, or let .ci/run install it."
    )


class Relay:
    """Passes connections on. While it is cut, it closes each one, old or new."""

    def __init__(self, port: int, target: int) -> None:
        self._target = target
        self._listener = socket.create_server(("127.0.0.1", port))
        self._lock = Lock()
        self._open: set[socket.socket] = set()
        self._is_cut = False
        self.refused = 0
        Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        with self._lock:
            self._is_cut = True
            for connection in self._open:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def mend(self) -> None:
        self._is_cut = False

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            with self._lock:
                if self._is_cut:
                    self.refused += 1
                    return
                self._open.add(client)
            try:
                with socket.create_connection(("127.0.0.1", self._target)) as server:
                    Thread(target=_pipe, args=(server, client), daemon=True).start()
                    _pipe(client, server)
            finally:
                with self._lock:
                    self._open.discard(client)


def _pipe(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


class BlobStore:
    def __init__(self, ports: list[int], directory: Path) -> None:
        self._port, relay_port, *others = ports
        self.relay = Relay(relay_port, self._port)
        self.settings: Json = {
            "endpoint": f"http://127.0.0.1:{relay_port}",
            "bucket": BUCKET,
            **KEYS,
        }
        data = directory / "s3"
        data.mkdir()
        config = directory / "s3.json"
        config.write_text(json.dumps({"identities": IDENTITIES}))
        names = ["s3.port.grpc"] + [
            f"{part}.port{kind}"
            for part in ("master", "volume", "filer")
            for kind in ("", ".grpc")
        ]
        command = [
            *(find_weed(), "server", f"-dir={data}", "-ip=127.0.0.1"),
            *("-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=64"),
            *("-master.telemetry=false", "-volume.preStopSeconds=0"),
            *("-s3", f"-s3.config={config}", f"-s3.port={self._port}"),
            "-s3.port.iceberg=0",
            *(f"-{name}={port}" for name, port in zip(names, others, strict=True)),
        ]
        env = {"PATH": os.environ["PATH"], "HOME": str(data)}
        self.process = Process("s3", command, env, directory)

    def await_ready(self) -> None:
        def answers() -> bool:
            self.process.require_running()
            with suppress(OSError), urlopen(self._url("status"), timeout=2):
                return True
            return False

        wait_until("the blob store answers", answers)

    def stretches(self) -> int:
        """How many objects of sealed history it holds."""
        return sum("/history/" in key for key in self._keys("sessions/"))

    def _keys(self, prefix: str) -> Iterator[str]:
        query = {"list-type": "2", "prefix": prefix}
        while True:
            with urlopen(
                self._url(f"{BUCKET}?{urlencode(query)}"), timeout=30
            ) as reply:
                page = ElementTree.parse(reply)
            yield from (key.text or "" for key in page.findall("{*}Contents/{*}Key"))
            if not (token := page.findtext("{*}NextContinuationToken")):
                return
            query["continuation-token"] = token

    def _url(self, path: str) -> str:
        return f"http://127.0.0.1:{self._port}/{path}"
