"""A run's figures and its verdict, as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from checker import Violation
from faults import BLOB_STORE_OUTAGE, ROLLING_RESTART
from history import History, time_of

EXAMPLES = 3


def figures(history: History) -> Iterator[str]:
    parts = (_faults, _work, _storage, _takeovers)
    for name, value in (figure for part in parts for figure in part(history)):
        yield f"{name:34} {value}"


def verdict(violations: list[Violation]) -> Iterator[str]:
    yield f"{'Violations':34} {len(violations)}"
    details = defaultdict(list)
    for rule, detail in violations:
        details[rule].append(detail)
    for rule, found in sorted(details.items()):
        yield f"  {rule:32} {len(found)}"
        yield from (f"    {detail}" for detail in found[:EXAMPLES])


def _faults(history: History) -> Iterator[tuple[str, object]]:
    faults = history.faults
    seconds = max(f.ended for f in faults) - faults[0].began if faults else 0
    yield "Faults", f"{len(faults)} in {seconds:.0f} s"
    yield from _indented(Counter(fault.kind for fault in faults))


def _work(history: History) -> Iterator[tuple[str, object]]:
    sessions = history.sessions
    events = [event for session in sessions for event in session.accepted()]
    ends = [event for event in events if event["type"] == "turn.completed"]
    lost = [time_of(end) for end in ends if end["data"]["status"] == "lost"]
    rolls = [fault for fault in history.faults if fault.kind == ROLLING_RESTART]
    rejected = [r["rejection"] for s in sessions for r in s.log if not r["accepted"]]
    yield "Sessions", len(sessions)
    yield "Events", len(events)
    yield (
        "Prompts acknowledged",
        sum(bool(p.receipts) for s in sessions for p in s.prompts),
    )
    yield "Executions", len(history.executions)
    yield "Turns lost", len(lost)
    if rolls:
        during = sum(any(f.began <= at <= f.ended for f in rolls) for at in lost)
        yield "  in a rolling restart", during
    yield "Records rejected", len(rejected)
    yield from _indented(Counter(rejected))


def _storage(history: History) -> Iterator[tuple[str, object]]:
    storage = history.storage
    starts = storage.log_starts
    yield "Stretches sealed", f"{storage.stretches}, of {storage.sealed_bytes} bytes"
    yield (
        "Records trimmed from Kafka",
        f"{sum(starts)}, in {sum(map(bool, starts))} of {len(starts)} partitions",
    )
    yield "Gateways restarted after a trim", storage.outrun_gateways
    if outages := [f for f in history.faults if f.kind == BLOB_STORE_OUTAGE]:
        ends = [
            time_of(event)
            for session in history.sessions
            for event in session.accepted()
            if event["type"] == "turn.completed"
        ]
        during = sum(any(f.began <= at <= f.ended for f in outages) for at in ends)
        yield "Turns ended with no blob store", during
        yield "Connections that it refused", storage.refused_connections


def _takeovers(history: History) -> Iterator[tuple[str, object]]:
    times = defaultdict(list)
    for fault in history.faults:
        if fault.takeover is not None:
            times[fault.kind].append(fault.takeover)
    for kind, found in sorted(times.items()):
        spread = f"median {median(found):.1f} s, max {max(found):.1f} s"
        yield f"Takeover, {kind}", f"{spread}, of {len(found)}"


def _indented(counts: Counter[str]) -> list[tuple[str, int]]:
    return [(f"  {name}", count) for name, count in sorted(counts.items())]
