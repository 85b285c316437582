#!/usr/bin/env python3
"""Runs the Compose file's services as plain processes, and one session through them.

Each service gets a directory laid out as the image is, and a loopback address of its own in
place of its container's, which needs Linux. `drover broker` stands in for Kafka's image.
"""

import argparse
import contextlib
import graphlib
import json
import os
import random
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import files
from files import ROOT, Failure, require
from scenario import PATIENCE_SECONDS, Fleet, exercise

BUILT = "/src/services/launcher/target/"
CONTAINER_PATH = re.compile(r"(?:^|(?<==))/(?:(?:opt|etc|home)/drover|data)\b")
CANDIDATE_PORTS = iter(random.sample(range(15_000, 30_000), 1000))


def free_ports(host, count):
    """Below the system's own range, in which a connection could take one meanwhile."""
    ports = []
    while len(ports) < count:
        port = next(CANDIDATE_PORTS)
        with contextlib.suppress(OSError), socket.create_server((host, port)):
            ports.append(port)
    return ports


class Processes(Fleet):
    """As a context, it stops the processes, and shows their logs after a failure."""

    def __init__(self, built, directory):
        super().__init__()
        self.built = built
        self.directory = directory
        self.model = files.compose(ROOT, self.secrets)
        self.image = files.image(ROOT)
        self.services = self.model["services"]
        network = f"127.{1 + secrets.randbelow(254)}.{secrets.randbelow(256)}"
        self.hosts = {name: f"{network}.{n}" for n, name in enumerate(self.services, 1)}
        (self.broker_port,) = free_ports("127.0.0.1", 1)
        self.processes = {}
        self.draining = None
        self.leftovers = []

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        for name in reversed(list(self.processes)):
            self.stop(name)
        for path in self.leftovers:
            path.unlink(missing_ok=True)
        if error:
            for log in sorted(self.directory.glob("*.log")):
                tail = log.read_text(errors="replace").splitlines()[-20:]
                print(f"--- {log.stem}", *tail, sep="\n", file=sys.stderr)

    def localize(self, name, text):
        """What a path or an address in this service's container is here."""
        text = re.sub(r"0\.0\.0\.0|127\.0\.0\.1", self.hosts[name], text)
        text = text.replace("kafka:9092", f"127.0.0.1:{self.broker_port}")
        text = text.replace("//s3:", f"//{self.hosts['s3']}:")
        return CONTAINER_PATH.sub(lambda at: f"{self.directory / name}{at[0]}", text)

    def lay_out(self, name):
        """Does what the image's COPY lines and the service's mounts do."""
        service = self.services[name]
        copies = [line.split()[-2:] for line in self.image["COPY"]]
        for mount in service.get("configs", []):
            file = self.model["configs"][mount["source"]]["file"]
            copies.append((file, mount["target"]))
        for source, target in copies:
            base = self.built if source.startswith(BUILT) else ROOT
            origin = base / source.removeprefix(BUILT)
            path = Path(self.localize(name, target))
            path.parent.mkdir(parents=True, exist_ok=True)
            if origin.is_dir():
                path.symlink_to(origin)
            else:
                shutil.copy(origin, path)

    def start(self, name):
        service, root = self.services[name], self.directory / name
        variables, extra = service["environment"], []
        if name == "s3":
            command, home = ["weed", *service["command"]], root / "data"
            extra = self.private_sockets(root)
        else:
            self.lay_out(name)
            command = json.loads(self.image["ENTRYPOINT"][-1])
            home = Path(self.localize(name, self.image["WORKDIR"][-1]))
            if name == "kafka":
                command, variables = (
                    [*command, "broker", f"--port={self.broker_port}"],
                    {},
                )
            else:
                command += service["command"]
            variables = files.image_variables(self.image) | variables
        env = {key: self.localize(name, value) for key, value in variables.items()}
        env["PATH"] = env.get("PATH", "$PATH").replace("$PATH", os.environ["PATH"])
        # tini is not process 1 here.
        env |= {"TINI_SUBREAPER": "1", "JAVA_HOME": os.environ.get("JAVA_HOME", "")}
        if name != "kafka":
            # Fails if another server has the port, which would otherwise pass for this one.
            url = urlsplit(self.health_check(name)[-1])
            socket.create_server((url.hostname, url.port)).close()
        home.mkdir(parents=True)
        with (self.directory / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [self.localize(name, word) for word in command] + extra,
                cwd=home,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def private_sockets(self, root):
        """Options that keep SeaweedFS's sockets apart from those of any other on this machine."""
        ports = iter(free_ports(self.hosts["s3"], 7))
        options = [f"-{part}.localSocket={root}/{part}" for part in ("filer", "s3")]
        for part in ("master", "volume", "filer", "s3"):
            if part != "s3":
                options.append(f"-{part}.port={next(ports)}")
            grpc = next(ports)
            options.append(f"-{part}.port.grpc={grpc}")
            self.leftovers.append(Path(f"/tmp/seaweedfs-{part}-grpc-{grpc}.sock"))
        return options

    def health_check(self, name):
        test = self.services[name]["healthcheck"]["test"]
        return [self.localize(name, word) for word in test[1:]]

    def healthy(self, name):
        if name == "kafka":
            return "Kafka is ready" in (self.directory / "kafka.log").read_text()
        try:
            files.run(*self.health_check(name))
        except Failure:
            return False
        return True

    def address(self, name):
        return self.hosts[name]

    def check_alive(self):
        for name, process in self.processes.items():
            require(name == self.draining or process.poll() is None, f"{name} exited")

    def up(self):
        needs = {name: it.get("depends_on", {}) for name, it in self.services.items()}
        order = graphlib.TopologicalSorter(needs)
        order.prepare()
        while names := order.get_ready():
            for name in names:
                self.start(name)
            for name in names:
                self.until(name, lambda name=name: self.healthy(name))
                print(f"{name} is healthy")
            order.done(*names)

    def stop(self, name):
        """Sends SIGTERM, as an engine does. False if the service then had to be killed."""
        process = self.processes.pop(name)
        process.terminate()
        try:
            process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return False
        return True

    def signal(self, worker):
        self.draining = worker
        self.processes[worker].terminate()

    def await_exit(self, worker):
        require(self.stop(worker), f"{worker} did not exit after SIGTERM")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "built",
        nargs="?",
        type=Path,
        default=ROOT / "services/launcher/target",
        help="the directory that holds drover.jar and lib/",
    )
    built = parser.parse_args().built.resolve()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    try:
        require(
            (built / "drover.jar").exists(), f"{built} has no drover.jar. Build it."
        )
        with (
            tempfile.TemporaryDirectory(prefix="drover-smoke-") as directory,
            Processes(built, Path(directory)) as cluster,
        ):
            cluster.up()
            exercise(cluster)
    except Failure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
