"""The evidence that a run leaves. Times are seconds on the machine's clock."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ledger import Execution

Json = dict[str, Any]


def time_of(event: Json) -> float:
    return datetime.fromisoformat(event["time"]).timestamp()


@dataclass
class Prompt:
    name: str
    lines: int
    sent: float
    acknowledged: float | None = None
    receipts: list[Json] = field(default_factory=list)

    @property
    def text(self) -> str:
        return f"{self.name} {self.lines}"


@dataclass
class Session:
    id: str
    prompts: list[Prompt] = field(default_factory=list)
    views: dict[str, list[Json]] = field(default_factory=dict)
    """The events that each reader got, in the order that they came."""
    log: list[Json] = field(default_factory=list)
    """The lines of `drover trace --json`."""

    def accepted(self) -> list[Json]:
        return [r["value"] | {"seq": r["offset"]} for r in self.log if r["accepted"]]


@dataclass
class Fault:
    kind: str
    target: str
    began: float
    ended: float = math.inf
    takeover: float | None = None


@dataclass
class Storage:
    """Shows that history was sealed and trimmed, and that the blob store was missed."""

    stretches: int = 0
    sealed_bytes: int = 0
    log_starts: list[int] = field(default_factory=list)
    refused_connections: int = 0
    outrun_gateways: int = 0


@dataclass
class History:
    sessions: list[Session] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)
    storage: Storage = field(default_factory=Storage)
    survivors: list[int] = field(default_factory=list)
    """Processes of agents that outlived every session."""
    refusals: list[str] = field(default_factory=list)
    """Answers that a correct request must never get."""
    stalls: list[str] = field(default_factory=list)
    """What the run waited for in vain."""
