"""Breaks a copy of the files in one way at a time, to show that each check can fail."""

import shutil
import tempfile
import unittest
from pathlib import Path

import check
from files import ROOT, Failure

COPIED = (".dockerignore", "Dockerfile", "docker-compose.yml", "pom.xml")
COPIED += ("deploy/drover", "deploy/launch.sh", "deploy/drover.yaml")

# For each file: the text, what replaces it, and part of the complaint.
# fmt: off
DOCKERFILE = {
    "Dockerfile": [
        ("WORKDIR /src", "WORKDIRE /src", "Unknown instruction"),
        ("USER 10001:10001", "USER drover", "USER must be"),
        ('"tini", "--", ', "", "needs an init"),
        ("deploy/drover ", "deploy/gone ", "there is no deploy/gone"),
    ],
    ".dockerignore": [("!proto\n", "", "leaves out proto")],
}
COMPOSE = {
    "docker-compose.yml": [
        ("read_only:", "readonly:", "readonly"),
        ("DROVER_TOKEN:?", "DROVER_TOKEN:-", "DROVER_TOKEN must be required"),
        ("ID: *access-key", "ID: admin", "AWS_ACCESS_KEY_ID is in the file"),
        ('["127.0.0.1:', '["', "leaves loopback"),
        ("  healthcheck:", "  x-healthcheck:", "no health check"),
        ("DROVER_DRAIN_TIMEOUT: 5m", "DROVER_DRAIN_TIMEOUT: 6m", "grace period"),
        ("DROVER_DRAIN_TIMEOUT: 5m", "DROVER_DRAIN_TIMEOUT: long", "not a duration"),
        ("DROVER_DRAIN_TIMEOUT: 5m", "DROVER_TOKEN: $DROVER_TOKEN", "gateways alone"),
    ],
    "deploy/drover.yaml": [
        ("S3_ENDPOINT", "S3_URL", "needs DROVER_S3_URL"),
        ("${DROVER_S3_SECRET_KEY}", "hunter2", "keys from variables"),
    ],
}
KUBERNETES = {
    "k8s/base/kustomization.yaml": [("- worker.yaml", "- gone.yaml", "kustomize failed")],
    "k8s/base/gateway.yaml": [
        ("policy/v1", "policy/v1beta1", "apiVersion"),
        ("kind: PodDisruptionBudget", "kind: Budget", "unexpected kind"),
        ("replicas: 2", "replica: 2", "unknown field replica"),
        ("replicas: 2", "replicas: two", "must be int"),
        ("args: [gateway]", "args: gateway", "must be a list"),
        ("emptyDir: {}", "emptyDir: true", "must be a map"),
        ("          maxSkew: 1\n", "", "max_skew"),
        ("key: DROVER_TOKEN", "key: DROVER_TOKEN, optional: true", "from the Secret"),
        ("name: DROVER_TOKEN", "name: DROVER_TOKENS", "gateways alone"),
        ("drover-kafka-gateway", "drover-kafka-worker", "of its own for Kafka"),
    ],
    "k8s/base/worker.yaml": [
        ("runAsUser: 10001", "runAsUser: 0", "image's user"),
        ("Escalation: false", "Escalation: true", "more rights"),
        ("args: [worker]", "command: [drover]", "replace the init"),
        ("containerPort: 5244", "containerPort: 5243", "wrong startup probe"),
        ("/readyz", "/healthz", "wrong readiness probe"),
        ("Seconds: 360", "Seconds: 330", "grace period"),
        ("Allow\n  selector:\n    matchLabels:\n", "Allow\n  selector:\n    matchLabels:\n      a: b\n", "disruption budget"),
        ("mountPath: /home/drover", "mountPath: /home", "HOME is not writable"),
        ("/etc/drover/drover.yaml", "/etc/drover/gone.yaml", "not mounted"),
        ("items: [{ key: drover.yaml, path: drover.yaml }]", "", "the other files"),
    ],
    "k8s/base/drover.yaml": [
        ("prefix: drover", "prefix: other", "sections differ"),
        ("sessionMemory", "sessionDisk", "container's memory"),
        ("gateway:5243", "gateway:80", "not the gateways' port"),
    ],
    "k8s/base/namespace.yaml": [("restricted", "baseline", "wrong Pod Security level")],
    "k8s/base/network-policies.yaml": [
        ("[Ingress, Egress]", "[Ingress]", "closes it"),
        ("port: 4318", "port: 4317", "No path from gateway to the internet:4318"),
        ("drover-integration:", "other:", "for single sign-on"),
        ("[Ingress]\n  ingress:\n    - from:\n        - podSelector", "[Egress]\n  ingress:\n    - from:\n        - podSelector", "for delegation"),
        (" 169.254.0.0/16,", "", "open from worker to a link-local"),
        ('matchLabels:\n              drover-client: "true"', "{}", "open from another namespace"),
    ],
    "k8s/confined/worker.yaml": [
        ("hostUsers: false", "hostUsers: true", "hostUsers: false goes together"),
        ("procMount: Unmasked", "procMount: Default", "/proc goes together"),
        ('value: "true"', 'value: "false"', "goes together with DROVER_CONFINE"),
    ],
    "k8s/confined/namespace.yaml": [("enforce: privileged", "enforce: baseline", "refuses it")],
    "Dockerfile": [("socat tini", "tini", "lacks socat")],
    "k8s/keda/kustomization.yaml": [("/replicas", "/podManagementPolicy", "no replicas")],
    "k8s/keda/scaler.yaml": [
        ("name: drover-token", "name: gone", "no TriggerAuthentication"),
        ("minReplicaCount: 2", "minReplicaCount: 0", "keep a worker"),
        (":5243/", ":80/", "not the gateway's"),
        ('"8"', '"80"', "above a worker's slots"),
    ],
}
# fmt: on


class BrokenFiles(unittest.TestCase):
    def test_dockerfile(self):
        self.assert_each_fails(check.check_dockerfile, DOCKERFILE)

    def test_compose(self):
        self.assert_each_fails(check.check_compose, COMPOSE)

    def test_kubernetes(self):
        self.assert_each_fails(check.check_kubernetes, KUBERNETES)

    def assert_each_fails(self, validate, faults):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "k8s", root / "k8s")
        (root / "deploy").mkdir()
        for name in COPIED:
            shutil.copy(ROOT / name, root / name)
        for name, edits in faults.items():
            sound = (root / name).read_text()
            for old, new, complaint in edits:
                with self.subTest(file=name, complaint=complaint):
                    self.assertIn(old, sound)
                    (root / name).write_text(sound.replace(old, new, 1))
                    with self.assertRaisesRegex(Failure, complaint):
                        validate(root)
            (root / name).write_text(sound)
