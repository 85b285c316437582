"""Runs the manifests' pods with `podman kube play`, beside the Compose file's Kafka and S3.

Podman has no StatefulSet, Service or kubelet. So this module makes each workload's pods, gives them
their Service's name, lays out their volumes, and calls their probes and hooks.
"""

import contextlib
import copy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import files
import yaml
from files import ROOT, require
from scenario import check_drain, check_storage

from engine import agents
from engine.compose import Containers, project
from engine.podman import Podman

type Manifest = dict[str, Any]

NETWORK = "drover_default"
PROBES = ("startupProbe", "livenessProbe", "readinessProbe")

# A worker's memory here, in place of the manifest's, so that an agent soon reaches it.
WORKER_MEMORY = "2Gi"

# Two more names of the S3 container, of which a confined agent may reach the first.
MIRROR, UNLISTED = "mirror.test", "unlisted.test"


class Pods(Containers):
    gateways = ("drover-gateway-0", "drover-gateway-1")

    def __init__(self, podman: Podman, overlay: str, settings: Manifest) -> None:
        """`settings` are added to the overlay's drover.yaml."""
        super().__init__(podman)
        objects = files.manifests(ROOT / "k8s" / overlay)
        self.config_maps = [it for it in objects if it["kind"] == "ConfigMap"]
        for data in (it["data"] for it in self.config_maps):
            if "drover.yaml" in data:
                config = yaml.safe_load(data["drover.yaml"])
                data["drover.yaml"] = yaml.safe_dump(config | settings)
            else:
                self.variables = data
        self.templates = {
            f"{it['metadata']['name']}-{number}": it["spec"]["template"]
            for it in objects
            if it["kind"] in ("Deployment", "StatefulSet")
            for number in range(it["spec"]["replicas"])
        }

    def container(self, pod: str) -> Manifest:
        return self.templates[pod]["spec"]["containers"][0]

    def play(self, pod: str) -> None:
        manifest = as_pod(pod, self.templates[pod])
        for volume in manifest["spec"]["volumes"]:
            self.lay_out(volume)
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "drover"}}
        objects = [*self.config_maps, secret | {"stringData": self.secrets}, manifest]
        options = [f"--network={NETWORK}:alias={pod.rpartition('-')[0]}"]
        if manifest["spec"].get("hostUsers") is False:
            options.append("--userns=auto:size=65536")
        text = yaml.safe_dump_all(objects)
        # Not in the checkout, where Podman would take ./drover for the image's sources.
        self.podman(
            "kube", "play", *options, "-", input=text, cwd=self.podman.directory
        )
        self.names[pod] = f"{pod}-{self.container(pod)['name']}"
        self.stopped.discard(pod)

    def lay_out(self, volume: Manifest) -> None:
        """Makes the volume a directory as a kubelet's. Podman's own would be shared by all pods."""
        directory = Path(tempfile.mkdtemp(dir=self.podman.volumes))
        if source := volume.pop("configMap", None):
            (data,) = (
                it["data"]
                for it in self.config_maps
                if it["metadata"]["name"] == source["name"]
            )
            (directory / "..version").mkdir()
            (directory / "..data").symlink_to("..version")
            for item in source.get(
                "items", [{"key": key, "path": key} for key in data]
            ):
                (directory / "..version" / item["path"]).write_text(data[item["key"]])
                (directory / item["path"]).symlink_to(f"..data/{item['path']}")
        else:
            del volume["emptyDir"]
        directory.chmod(0o777)
        volume["hostPath"] = {"path": str(directory), "type": "Directory"}

    def await_probes(self, pod: str) -> None:
        container = self.container(pod)
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        for probe in PROBES:
            get = container[probe]["httpGet"]
            self.until(
                f"the {probe} of {pod}",
                lambda get=get: (
                    self.status(pod, ports[get["port"]], get["path"]) == 200
                ),
            )

    def delete(self, pod: str) -> None:
        """As a kubelet does: the hook, and then SIGTERM."""
        hook = self.container(pod).get("lifecycle", {}).get("preStop")
        if hook:
            self.podman("exec", self.names[pod], *hook["exec"]["command"])
        self.signal(pod)
        self.await_exit(pod)


def as_pod(name: str, template: Manifest) -> Manifest:
    pod = copy.deepcopy(template) | {"apiVersion": "v1", "kind": "Pod"}
    pod["metadata"]["name"] = name
    # A restart would hide a crash.
    pod["spec"]["restartPolicy"] = "Never"
    (container,) = pod["spec"]["containers"]
    container["imagePullPolicy"] = "Never"
    for probe in PROBES:
        del container[probe]
    if container["name"] == "worker":
        container["resources"] = {"limits": {"memory": WORKER_MEMORY}}
    # Podman reads this setting only from its older form.
    if container["securityContext"].get("seccompProfile") == {"type": "Unconfined"}:
        key = f"container.seccomp.security.alpha.kubernetes.io/{container['name']}"
        pod["metadata"]["annotations"] = {key: "unconfined"}
    return pod


@contextlib.contextmanager
def running(podman: Podman, overlay: str, settings: Manifest) -> Iterator[Pods]:
    pods = Pods(podman, overlay, {"agents": agents.CONFIG} | settings)
    aliases = {
        "kafka": [pods.variables["DROVER_KAFKA"].split(":")[0]],
        "s3": [
            urlsplit(pods.variables["DROVER_S3_ENDPOINT"]).hostname,
            MIRROR,
            UNLISTED,
        ],
    }
    additions = {
        service: {"networks": {"default": {"aliases": names}}}
        for service, names in aliases.items()
    }
    with project(pods, additions) as compose:
        compose.up(*aliases)
        for pod in pods.templates:
            pods.play(pod)
        for pod in pods.templates:
            pods.await_probes(pod)
        print("Every pod passes its probes")
        yield pods


def check_reach(pods: Pods, confined: bool) -> None:
    """The same commands run on both kinds of worker, which shows that each can succeed."""
    s3, free = pods.address("s3"), not confined
    fetch = "curl -fsS --max-time 20"
    session = agents.new_session(pods)
    agents.check_facts(
        session,
        {
            "writes to its workspace": ("echo x >file", True),
            "reaches a listed host": (f"{fetch} {MIRROR}:8333/healthz", True),
            "reaches another host": (f"{fetch} {UNLISTED}:8333/healthz", free),
            "reaches S3 directly": (f"{fetch} --noproxy '*' {s3}:8333/healthz", free),
            "sees the worker's process": ("pgrep -x java", free),
            "reads the worker's settings": ("grep -rq prefix /etc/drover/", free),
            "has an S3 key or the keyset": (
                "env | grep -E 'DROVER_(S3_.*KEY|KEYSET)'",
                False,
            ),
        },
    )
    if confined:
        denied = session.event("network.denied")
        require(denied["host"] == UNLISTED, f"The refusal was {denied}")


def check_memory(pods: Pods) -> None:
    """One agent fills its worker's container, while another's turn is running there."""
    neighbour = agents.new_session(pods)
    neighbour.prompt("touch waiting; until [ -e done ]; do sleep 0.2; done")
    neighbour.event("turn.started")
    greedy = agents.new_session(pods)
    agents.check_killed(greedy, agents.HOLD_MEMORY % 3000, "container was close to")
    require(greedy.worker() == neighbour.worker(), "The two ran on different workers")
    pods.write(f"{neighbour.path}/exec", {"command": "touch done"})
    neighbour.succeed()
    # This is the event at which Kubernetes would have ended the whole container.
    counts = "cat /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control"
    said = pods.podman(
        "exec", pods.names[greedy.worker()], "sh", "-c", f"{counts} || :"
    )
    require("oom_kill 0" in said.splitlines(), f"The kernel killed a process: {said}")
    print("The other session's turn went on, and the kernel killed nothing")


def check_overlay(pods: Pods, confined: bool) -> None:
    check_storage(pods)
    check_drain(pods)
    check_reach(pods, confined)
    check_memory(pods)


def check_base(podman: Podman) -> None:
    with running(podman, "base", {}) as pods:
        check_overlay(pods, confined=False)
        url = yaml.safe_load((ROOT / "k8s/base/drover.yaml").read_text())["worker"][
            "gatewayUrl"
        ]
        reach = {"reaches worker.gatewayUrl": (f"curl -fsS {url}/readyz", True)}
        agents.check_facts(agents.new_session(pods), reach)
        for pod in sorted(pods.templates.keys() - pods.stopped, reverse=True):
            pods.delete(pod)
        print("Every pod exits at SIGTERM")


def check_confined(podman: Podman) -> None:
    settings = {
        "sandbox": {"kind": "bubblewrap", "egress": {"internal": [f"{MIRROR}:8333"]}}
    }
    with running(podman, "confined", settings) as pods:
        check_overlay(pods, confined=True)

        (drained,) = pods.stopped
        pods.templates[drained] = copy.deepcopy(pods.templates[drained])
        del pods.container(drained)["securityContext"]["procMount"]
        podman("pod", "rm", "--force", drained)
        pods.play(drained)
        code = podman("wait", pods.names[drained]).strip()
        log = podman.log(pods.names[drained])
        require(code != "0" and "Agents cannot be confined" in log, f"It said: {log}")
        print(f"With a masked /proc, a worker exits: {log.strip().splitlines()[-1]}")
