#!/usr/bin/env python3
"""Validates the Dockerfile, the Compose file and the Kubernetes manifests, offline."""

import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import files
import network
import yaml
from files import SECRETS, Failure, require
from kubernetes.client import models

CLOSING_SECONDS = 45
GATEWAY_PORT = 5243
UNCONFINED = {"type": "Unconfined"}
SCALARS = {"str": str, "int": int, "bool": bool, "object": (int, str)}
API_VERSIONS = {
    "ConfigMap": "v1",
    "Deployment": "apps/v1",
    "Namespace": "v1",
    "NetworkPolicy": "networking.k8s.io/v1",
    "PodDisruptionBudget": "policy/v1",
    "ScaledObject": "keda.sh/v1alpha1",
    "Service": "v1",
    "StatefulSet": "apps/v1",
    "TriggerAuthentication": "keda.sh/v1alpha1",
}


def seconds(duration):
    units = {"h": 3600, "m": 60, "s": 1}
    require(re.fullmatch(r"(\d+[hms])+", duration), f"{duration} is not a duration")
    return sum(int(n) * units[unit] for n, unit in re.findall(r"(\d+)(\w)", duration))


def check_grace(name, grace, variables):
    needed = seconds(variables["DROVER_DRAIN_TIMEOUT"]) + CLOSING_SECONDS
    require(grace > needed, f"{name}: the grace period must be over {needed} s")


def check_config(name, text, variables):
    """A drover.yaml, with the variables of the service that reads it."""
    config = yaml.safe_load(text)
    for variable in re.findall(r"\$\{(\w+)\}", text):
        require(variable in variables, f"{name}: its file needs {variable}")
    if "blobs" in config:
        keys = [config["blobs"]["s3"][key] for key in ("accessKey", "secretKey")]
        require(
            keys == ["${DROVER_S3_ACCESS_KEY}", "${DROVER_S3_SECRET_KEY}"],
            f"{name}: its file must take the S3 keys from variables",
        )
    return config


def check_dockerfile(root):
    findings = files.run("dockerfile-utils", "lint", root / "Dockerfile")
    require(not findings.strip(), findings)
    stage = files.image(root)
    user = stage.get("USER", ["0"])[-1]
    require(re.fullmatch(r"[1-9]\d*:\d+", user), "USER must be a number other than 0")
    require(json.loads(stage["ENTRYPOINT"][-1])[0] == "tini", "The image needs an init")
    kept = re.findall(r"^!(.*)", (root / ".dockerignore").read_text(), re.MULTILINE)
    plain_build = (root / "pom.xml").read_text().split("<profiles>")[0]
    modules = re.findall(r"<module>(.*?)</module>", plain_build)
    copied = [line.split()[-2] for line in stage["COPY"] if "--from=" not in line]
    for path in copied:
        require((root / path).exists(), f"COPY: there is no {path}")
    for path in ["pom.xml", *modules, *copied]:
        require(
            any(Path(path).is_relative_to(parent) for parent in kept),
            f".dockerignore leaves out {path}",
        )


def check_compose(root):
    secrets = {name: f"value-of-{name}" for name in SECRETS}
    model = files.compose(root, secrets)
    for name in SECRETS:
        try:
            files.compose(root, {**secrets, name: ""})
        except Failure:
            continue
        raise Failure(f"{name} must be required")
    for name, service in model["services"].items():
        variables = service.get("environment", {})
        require("healthcheck" in service, f"{name}: has no health check")
        for port in service.get("ports", []):
            require(port.get("host_ip") == "127.0.0.1", f"{name}: leaves loopback")
        for variable, value in variables.items():
            if re.search("TOKEN|KEY|PASSWORD", variable):
                require(
                    value in (*secrets.values(), ""),
                    f"{name}: {variable} is in the file",
                )
        for mount in service.get("configs", []):
            text = Path(model["configs"][mount["source"]]["file"]).read_text()
            check_config(name, text, variables)
        role = service["command"][0] if "build" in service else None
        require(
            ("DROVER_TOKEN" in variables) == (role == "gateway"),
            f"{name}: the token is for gateways alone",
        )
        if role == "worker":
            grace = seconds(service.get("stop_grace_period", "10s"))
            check_grace(name, grace, variables)


def check_schema(value, kind, where):
    """Fields and types, by the models that Kubernetes generates from its OpenAPI file."""
    if kind in SCALARS:
        require(isinstance(value, SCALARS[kind]), f"{where}: must be {kind}")
        return
    if kind.startswith("list["):
        require(isinstance(value, list), f"{where}: must be a list")
        for index, item in enumerate(value):
            check_schema(item, kind.removeprefix("list[")[:-1], f"{where}[{index}]")
        return
    require(isinstance(value, dict), f"{where}: must be a map")
    if kind.startswith("dict("):
        for key, item in value.items():
            check_schema(item, kind.removeprefix("dict(str, ")[:-1], f"{where}.{key}")
        return
    model = getattr(models, kind)
    attributes = {field: name for name, field in model.attribute_map.items()}
    for field, item in value.items():
        require(field in attributes, f"{where}: unknown field {field}")
        check_schema(item, model.openapi_types[attributes[field]], f"{where}.{field}")
    try:
        model(**{attributes[field]: item for field, item in value.items()})
    except ValueError as missing:
        raise Failure(f"{where}: {missing}") from missing


class Rendering:
    """What one kustomization builds, and the rules that no schema holds."""

    def __init__(self, directory, image):
        self.objects = files.manifests(directory)
        self.image = image

    def all(self, *kinds):
        return [item for item in self.objects if item["kind"] in kinds]

    def find(self, kind, name):
        found = [item for item in self.all(kind) if item["metadata"]["name"] == name]
        require(found, f"There is no {kind} {name}")
        return found[0]

    def selecting(self, kind, field, workload):
        labels = workload["spec"]["template"]["metadata"]["labels"]
        specs = [item["spec"] for item in self.all(kind)]
        return [s for s in specs if s[field]["matchLabels"].items() <= labels.items()]

    def variables(self, container):
        """The container's environment. A value that comes from elsewhere is its reference."""
        variables = files.image_variables(self.image)
        for source in container["envFrom"]:
            if "configMapRef" in source:
                name = source["configMapRef"]["name"]
                variables |= self.find("ConfigMap", name)["data"]
        for entry in container["env"]:
            variables[entry["name"]] = entry.get("value", entry.get("valueFrom"))
        return variables

    def check(self):
        for item in self.objects:
            kind, name = item["kind"], item["metadata"]["name"]
            require(kind in API_VERSIONS, f"{name}: unexpected kind {kind}")
            require(item["apiVersion"] == API_VERSIONS[kind], f"{name}: apiVersion")
            if not item["apiVersion"].startswith("keda.sh/"):
                check_schema(item, f"V1{kind}", f"{kind}/{name}")
        kafka = []
        for workload in self.all("Deployment", "StatefulSet"):
            self.check_confinement(workload)
            self.check_sandbox(workload)
            self.check_availability(workload)
            kafka.append(self.check_settings(workload).get("kafka"))
        require(
            all(k == kafka[0] for k in kafka), "The services' kafka sections differ"
        )
        network.check_paths([item["spec"] for item in self.all("NetworkPolicy")])
        for scaler in self.all("ScaledObject"):
            self.check_scaler(scaler["spec"])

    def check_confinement(self, workload):
        name, pod, container = parts(workload)
        identity, rights = pod["securityContext"], container["securityContext"]
        user = f"{identity['runAsUser']}:{identity['runAsGroup']}"
        require(
            identity.get("runAsNonRoot") and user == self.image["USER"][-1],
            f"{name}: must run as the image's user",
        )
        require(
            rights.get("allowPrivilegeEscalation") is False
            and rights.get("readOnlyRootFilesystem")
            and rights.get("capabilities") == {"drop": ["ALL"]}
            and pod.get("automountServiceAccountToken") is False,
            f"{name}: has more rights than it needs",
        )
        require("command" not in container, f"{name}: a command would replace the init")
        policies = self.selecting("NetworkPolicy", "podSelector", workload)
        require(
            any(policy["policyTypes"] == ["Ingress", "Egress"] for policy in policies),
            f"{name}: no network policy closes it",
        )

    def check_sandbox(self, workload: dict) -> None:
        """A worker that confines its agents has what bubblewrap needs, and no other pod has."""
        name, pod, container = parts(workload)
        rights = pod["securityContext"] | container["securityContext"]
        exceptions = {
            "hostUsers: false": pod.get("hostUsers") is False,
            "an unmasked /proc": rights.get("procMount") == "Unmasked",
            "no seccomp profile": rights["seccompProfile"] == UNCONFINED,
            "no AppArmor profile": rights.get("appArmorProfile") == UNCONFINED,
        }
        confines = self.variables(container).get("DROVER_CONFINE") == "true"
        for exception, is_made in exceptions.items():
            require(
                is_made == confines,
                f"{name}: {exception} goes together with DROVER_CONFINE",
            )
        if confines:
            installed = " ".join(self.image["RUN"]).split()
            for package in ("bubblewrap", "socat"):
                require(package in installed, f"{name}: the image lacks {package}")
            level = self.pod_security_level()
            require(level == "privileged", f"{name}: the level {level} refuses it")

    def pod_security_level(self) -> str:
        (namespace,) = self.all("Namespace")
        return namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"]

    def check_availability(self, workload):
        name, pod, container = parts(workload)
        variables, role = self.variables(container), container["args"][0]
        probes = int(variables["DROVER_PROBES"].rpartition(":")[2])
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        paths = {"startup": "/healthz", "liveness": "/healthz", "readiness": "/readyz"}
        for probe, path in paths.items():
            get = container.get(f"{probe}Probe", {}).get("httpGet", {})
            require(
                (get.get("path"), ports.get(get.get("port")))
                == (path, GATEWAY_PORT if role == "gateway" else probes),
                f"{name}: wrong {probe} probe",
            )
        if role != "discovery":
            budgets = self.selecting("PodDisruptionBudget", "selector", workload)
            require(len(budgets) == 1, f"{name}: needs one disruption budget")
        if role == "worker":
            check_grace(name, pod.get("terminationGracePeriodSeconds", 30), variables)

    def check_settings(self, workload):
        name, pod, container = parts(workload)
        variables = self.variables(container)
        for secret in variables.keys() & SECRETS:
            require(
                variables[secret]
                == {"secretKeyRef": {"name": "drover", "key": secret}},
                f"{name}: {secret} must come from the Secret",
            )
        require(
            ("DROVER_TOKEN" in variables) == (container["args"][0] == "gateway"),
            f"{name}: the token is for gateways alone",
        )
        login = {"name": f"drover-kafka-{container['args'][0]}", "optional": True}
        require(
            {"secretRef": login} in container["envFrom"],
            f"{name}: has no Secret of its own for Kafka",
        )
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        mounts = {m["mountPath"]: volumes[m["name"]] for m in container["volumeMounts"]}
        require(variables["HOME"] in mounts, f"{name}: HOME is not writable")
        path = Path(variables["DROVER_CONFIG"])
        volume = mounts[str(path.parent)]["configMap"]
        source = self.find("ConfigMap", volume["name"])
        require(path.name in source["data"], f"{name}: {path} is not mounted")
        config = check_config(name, source["data"][path.name], variables)
        if container["args"][0] == "worker":
            require(
                volume.get("items") == [{"key": path.name, "path": path.name}],
                f"{name}: its agents could read the other files in {path.parent}",
            )
            require(
                "sessionMemory" in config.get("limits", {}),
                f"{name}: without a limit, one agent can use up its container's memory",
            )
            self.check_gateway_url(config["worker"]["gatewayUrl"])
        return config

    def check_gateway_url(self, text: str) -> None:
        url = urlsplit(text)
        ports = self.find("Service", url.hostname)["spec"]["ports"]
        require(url.port == ports[0]["port"], f"{text} is not the gateways' port")

    def check_scaler(self, spec):
        target = spec["scaleTargetRef"]
        workers = self.find(target["kind"], target["name"])
        require(
            "replicas" not in workers["spec"], "Scaled workers must set no replicas"
        )
        require(spec.get("minReplicaCount", 0) > 0, "The scaler must keep a worker")
        (trigger,) = spec["triggers"]
        self.find("TriggerAuthentication", trigger["authenticationRef"]["name"])
        url = urlsplit(trigger["metadata"]["url"])
        gateway = self.find("Service", "drover-gateway")
        host = "{name}.{namespace}.svc".format(**gateway["metadata"])
        require(
            (url.hostname, url.port) == (host, gateway["spec"]["ports"][0]["port"]),
            "The scaler's URL is not the gateway's",
        )
        slots = self.variables(parts(workers)[2])["DROVER_SLOTS"]
        require(
            float(trigger["metadata"]["targetValue"]) <= int(slots),
            "The scaler's target is above a worker's slots",
        )


def parts(workload):
    pod = workload["spec"]["template"]["spec"]
    return workload["metadata"]["name"], pod, pod["containers"][0]


def check_kubernetes(root):
    for name in ("base", "example", "confined"):
        rendering = Rendering(root / "k8s" / name, files.image(root))
        rendering.check()
        require(
            (rendering.pod_security_level() == "restricted") == (name != "confined"),
            f"{name}: has the wrong Pod Security level",
        )


def main():
    failed = False
    for check in (check_dockerfile, check_compose, check_kubernetes):
        try:
            check(files.ROOT)
            print(f"{check.__name__}: ok")
        except Failure as failure:
            print(f"{check.__name__}: {failure}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
