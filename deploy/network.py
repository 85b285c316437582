"""Works out which connections a set of Kubernetes network policies lets through."""

from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from typing import Any

from files import require

type Manifest = dict[str, Any]


@dataclass(frozen=True)
class Peer:
    """One of Drover's pods, a pod in a namespace with these labels, or an address outside."""

    pod: dict[str, str] | None = None
    namespace: dict[str, str] | None = None
    address: str | None = None


def named(namespace: str) -> Peer:
    return Peer(namespace={"kubernetes.io/metadata.name": namespace})


def service(component: str) -> Peer:
    labels = {
        "app.kubernetes.io/name": "drover",
        "app.kubernetes.io/component": component,
    }
    return Peer(pod=labels, namespace=named("drover").namespace)


PEERS = {
    **{name: service(name) for name in ("gateway", "worker", "discovery")},
    "DNS": named("kube-system"),
    "Kafka": named("kafka"),
    "another namespace": named("other"),
    "a client": Peer(namespace={"drover-client": "true"}),
    "an integration": Peer(namespace={"drover-integration": "true"}),
    "an agents' service": Peer(namespace={"drover-agent-service": "true"}),
    "the internet": Peer(address="198.51.100.1"),
    "a private address": Peer(address="10.1.2.3"),
    "a link-local address": Peer(address="169.254.1.1"),
}
SERVICES = ("gateway", "worker", "discovery")

# From, to, the TCP port, and what needs it.
NEEDED = [
    *[(name, "DNS", 53, "names") for name in SERVICES],
    *[(name, "Kafka", 9092, "the log") for name in SERVICES],
    ("a client", "gateway", 5243, "the API"),
    ("gateway", "the internet", 443, "single sign-on, forges and webhooks"),
    ("gateway", "the internet", 4318, "tracing"),
    ("gateway", "an integration", 8080, "single sign-on, forges and webhooks"),
    ("gateway", "an integration", 4318, "tracing"),
    ("worker", "gateway", 5243, "delegation"),
    ("worker", "the internet", 443, "models"),
    ("worker", "the internet", 22, "git"),
    ("worker", "an agents' service", 3000, "git"),
]
FORBIDDEN = [
    *[
        (name, target, 443)
        for name in SERVICES
        for target in ("another namespace", "a private address", "a link-local address")
    ],
    ("another namespace", "gateway", 5243),
    ("a client", "worker", 5244),
    ("worker", "worker", 5244),
    ("worker", "an integration", 8080),
    ("discovery", "the internet", 443),
]


def selects(selector: Manifest, labels: dict[str, str] | None) -> bool:
    if labels is None:
        return False
    expressions = selector.get("matchExpressions", [])
    require(
        all(it["operator"] == "In" for it in expressions), "Only 'In' is understood"
    )
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(it["key"]) in it["values"] for it in expressions
    )


def is_named_by(entry: Manifest, peer: Peer) -> bool:
    if block := entry.get("ipBlock"):
        inside = [
            peer.address is not None and ip_address(peer.address) in ip_network(cidr)
            for cidr in (block["cidr"], *block.get("except", []))
        ]
        return inside[0] and not any(inside[1:])
    if "namespaceSelector" not in entry:
        return selects(entry["podSelector"], peer.pod)
    return selects(entry["namespaceSelector"], peer.namespace) and selects(
        entry.get("podSelector", {}), peer.pod or {}
    )


def lets(
    policies: list[Manifest], direction: str, pod: Peer, other: Peer, port: int
) -> bool:
    """A pod that no policy selects is open. Otherwise one rule must allow the connection."""
    own = [
        policy
        for policy in policies
        if direction in policy["policyTypes"]
        and selects(policy["podSelector"], pod.pod)
    ]
    side = "to" if direction == "Egress" else "from"
    return not own or any(
        (not rule.get(side) or any(is_named_by(entry, other) for entry in rule[side]))
        and (
            not rule.get("ports") or {"protocol": "TCP", "port": port} in rule["ports"]
        )
        for policy in own
        for rule in policy.get(direction.lower(), [])
    )


def connects(policies: list[Manifest], source: str, target: str, port: int) -> bool:
    start, end = PEERS[source], PEERS[target]
    return lets(policies, "Egress", start, end, port) and lets(
        policies, "Ingress", end, start, port
    )


def check_paths(policies: list[Manifest]) -> None:
    for source, target, port, purpose in NEEDED:
        require(
            connects(policies, source, target, port),
            f"No path from {source} to {target}:{port}, for {purpose}",
        )
    for source, target, port in FORBIDDEN:
        require(
            not connects(policies, source, target, port),
            f"A path is open from {source} to {target}:{port}",
        )
