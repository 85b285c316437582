"""Three brokers, two gateways and two workers, and a blob store, on loopback."""

import json
import os
import secrets
import shutil
import socket
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path

import blobstore
import metadata
from history import Json
from install import Install
from ledger import Ledger
from processes import PATIENCE, Process, Stuck, wait_until

NODES = (1, 2, 3)

# History is sealed in every round, and Kafka keeps little more than the last two.
RETENTION = {"interval": "10s", "kafkaSize": "8KiB"}

# What a gateway says as it exits, if Kafka was trimmed past it while it could not read.
OUTRUN = b"Kafka no longer has the records"

# Kafka's timeouts keep their defaults, as they decide how long a lost leader stalls.
BROKER = """\
node.id={node}
process.roles=broker,controller
listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}
controller.listener.names=CONTROLLER
controller.quorum.voters={voters}
log.dirs={data}
auto.create.topics.enable=false
num.network.threads=2
num.io.threads=4
background.threads=2
log.cleaner.dedupe.buffer.size=4194304
log.index.size.max.bytes=1048576
metric.reporters=
"""


def free_ports(count: int) -> list[int]:
    """Below the ephemeral range, so that no connection takes a dead process's port."""
    ports: set[int] = set()
    while len(ports) < count:
        port = 20000 + secrets.randbelow(10000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        ports.add(port)
    return list(ports)


class Cluster:
    def __init__(self, install: Install, directory: Path) -> None:
        self._install = install
        self._directory = directory
        ports = free_ports(8 + blobstore.PORTS)
        self._broker_ports = dict(zip(NODES, ports[:3]))
        self._controller_ports = dict(zip(NODES, ports[3:6]))
        self.gateway_ports = ports[6:8]
        self.blobs = blobstore.BlobStore(ports[8:], directory)
        self.token = secrets.token_hex(16)
        self.ledger = Ledger(directory / "ledger")
        self._env = {
            "PATH": os.environ["PATH"],
            "HOME": str(directory),
            "LC_ALL": "C.UTF-8",
            "DROVER_TOKEN": self.token,
            "DROVER_CONFIG": str(self._configure()),
            "DROVER_KAFKA": ",".join(f"127.0.0.1:{port}" for port in ports[:3]),
            "DROVER_DRAIN_TIMEOUT": "20s",
        }
        self.brokers = [self._broker(node) for node in NODES]
        self.gateways = [
            self._service("gateway", f"g{n}", f"--port={port}")
            for n, port in enumerate(self.gateway_ports, 1)
        ]
        self.workers = [self._service("worker", f"w{n}", f"--id=w{n}") for n in (1, 2)]
        self.processes = self.brokers + self.gateways + self.workers

    def start(self) -> None:
        """Starts whatever does not run, and thaws the rest."""
        for process in self.processes:
            process.thaw()
        self.blobs.relay.mend()
        if not self.blobs.process.is_running():
            self.blobs.process.start()
        self.revive(*(each for each in self.brokers if not each.is_running()))
        self.blobs.await_ready()
        for service in self.gateways + self.workers:
            if not service.is_running():
                self.revive(service)

    def revive(self, *processes: Process) -> None:
        for process in processes:
            process.start()
        for process in processes:
            if process in self.brokers:
                self.await_replicas()
            else:
                process.await_ready()

    def close(self) -> None:
        for process in self.processes:
            process.close()
        self.blobs.process.close()
        self.ledger.kill_survivors()

    def wipe(self, gateway: Process) -> None:
        """Empties the disk of a gateway that does not run."""
        shutil.rmtree(self._directory / gateway.name)

    def log_starts(self) -> list[int]:
        """The first offset that Kafka still has, in each partition of the sessions' logs."""
        return self._offsets(metadata.EARLIEST)

    def log_ends(self) -> list[int]:
        return self._offsets(metadata.LATEST)

    def _offsets(self, which: int) -> list[int]:
        """Waits out the election of a leader."""
        found: list[int] = []

        def answered() -> bool:
            with suppress(OSError, KeyError):
                found.extend(self._ask_offsets(which))
            return bool(found)

        wait_until("each partition's leader answers", answered)
        return found

    def _ask_offsets(self, which: int) -> list[int]:
        partitions = metadata.ask(self._broker_ports[1]).partitions
        return [
            metadata.offset(self._broker_ports[each.leader], each, which)
            for each in sorted(partitions, key=lambda each: each.index)
            if each.topic == "drover.events"
        ]

    def await_replicas(self) -> None:
        wait_until("every replica is in sync", self._is_in_sync)

    def leader(self) -> Process:
        """The broker that leads the most session logs."""
        partitions = metadata.ask(self._broker_ports[1]).partitions
        leaders = Counter(p.leader for p in partitions if p.topic == "drover.events")
        return self.brokers[NODES.index(leaders.most_common(1)[0][0])]

    def trace(self, session: str) -> list[Json]:
        command = self._install.drover("trace", session, "--json")
        return [json.loads(line) for line in self._run(command).splitlines()]

    def _is_in_sync(self) -> bool:
        for broker in self.brokers:
            broker.require_running()
        try:
            views = [metadata.ask(port) for port in self._broker_ports.values()]
        except OSError:
            return False
        return all(
            view.brokers == len(NODES)
            and all(p.in_sync == len(NODES) for p in view.partitions)
            for view in views
        )

    def _configure(self) -> Path:
        script = shutil.copy(Path(__file__).with_name("agent.sh"), self._directory)
        agent = {
            "protocol": "oneshot",
            "command": ["sh", str(script)],
            "env": {
                "CHAOS_LEDGER": str(self.ledger.path),
                "CHAOS_PID": str(os.getpid()),
            },
        }
        config = {
            "agents": {"chaos": agent},
            "blobs": {"s3": self.blobs.settings},
            "retention": RETENTION,
            "gateway": {"heartbeat": "1s"},
        }
        path = self._directory / "drover.yaml"
        path.write_text(json.dumps(config, indent=2))
        return path

    def _broker(self, node: int) -> Process:
        name = f"b{node}"
        voters = (f"{n}@127.0.0.1:{port}" for n, port in self._controller_ports.items())
        config = self._directory / f"{name}.properties"
        config.write_text(
            BROKER.format(
                node=node,
                port=self._broker_ports[node],
                controller=self._controller_ports[node],
                voters=",".join(voters),
                data=self._directory / name,
            )
        )
        options = [
            "format",
            "--cluster-id=drover-chaos-cluster-A",
            f"--config={config}",
        ]
        self._run(self._install.java("kafka.tools.StorageTool", *options))
        command = self._install.java("kafka.Kafka", str(config))
        return Process(name, command, self._env, self._directory)

    def _service(self, role: str, name: str, option: str) -> Process:
        command = self._install.drover(role, f"--data={self._directory / name}", option)
        excuse = OUTRUN if role == "gateway" else None
        return Process(name, command, self._env, self._directory, excuse)

    def _run(self, command: list[str]) -> str:
        done = subprocess.run(
            ["nice", *command],
            env=self._env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        if done.returncode != 0:
            raise Stuck(f"{' '.join(command)} failed: {done.stderr}")
        return done.stdout
