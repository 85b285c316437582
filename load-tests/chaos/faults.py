"""Each way to harm the cluster. Every fault ends by repairing what it broke."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import gt
from random import Random

from clients import Conversation, Load
from cluster import Cluster
from history import Fault
from processes import Process, wait_until

OUTAGE = 30
BLOB_OUTAGE = 25  # More than two rounds of sealing.
UNTIL_DEPOSED = 14  # Kafka deposes a broker after 9 s of silence.
PAUSE = (0.2, 3.0)
ROLLING_RESTART = "rolling restart"
BLOB_STORE_OUTAGE = "blob store outage"


class Faults:
    def __init__(self, cluster: Cluster, load: Load, record: list[Fault]) -> None:
        self._cluster = cluster
        self._load = load
        self._record = record

    def settle(self) -> None:
        """Waits until no earlier fault has any effect left."""
        self._cluster.await_replicas()
        now = time.time()

        def all_print() -> bool:
            for gateway in self._cluster.gateways:
                gateway.await_ready()
            witnesses = self._load.witnesses()
            return bool(witnesses) and all(
                each.first_event("output", now) for each in witnesses
            )

        wait_until("every session prints", all_print)

    def pause(self, role: str, random: Random) -> None:
        victim = random.choice(self._members(role))
        with self._fault(f"{role} paused", victim.name):
            victim.freeze()
            time.sleep(random.uniform(*PAUSE))
            victim.thaw()

    def crash(self, role: str, random: Random) -> None:
        victim = random.choice(self._members(role))
        with self._fault(f"{role} crashed", victim.name):
            victim.kill()
            self._cluster.revive(victim)

    def wipe_gateway(self, random: Random) -> None:
        """It starts from the last snapshot, as Kafka no longer has the log's beginning."""
        victim = random.choice(self._cluster.gateways)
        wait_until("Kafka is trimmed", lambda: any(self._cluster.log_starts()))
        with self._fault("gateway wiped", victim.name):
            victim.kill()
            self._cluster.wipe(victim)
            self._cluster.revive(victim)

    def blob_store_outage(self) -> None:
        """Turns must go on meanwhile, although nothing can be saved or sealed."""
        relay = self._cluster.blobs.relay
        with self._fault(BLOB_STORE_OUTAGE, "s3") as fault:
            relay.cut()
            try:
                self._time_to_event("turn.completed", self._load.witnesses())
                time.sleep(max(0, fault.began + BLOB_OUTAGE - time.time()))
            finally:
                relay.mend()

    def lose_worker(self) -> None:
        victim, tenants = self._busiest_worker()
        with self._fault("worker lost", victim.name) as fault:
            victim.kill()
            fault.takeover = self._time_to_event("output", tenants)
            self._cluster.revive(victim)

    def lose_gateway(self, random: Random) -> None:
        victim = random.choice(self._cluster.gateways)
        with self._fault("gateway lost", victim.name) as fault:
            victim.kill()
            fault.takeover = self._time_to_event("turn.started", self._load.witnesses())
            self._cluster.revive(victim)

    def lose_leader(self) -> None:
        victim = self._cluster.leader()
        with self._fault("leader lost", victim.name) as fault:
            victim.kill()
            fault.takeover = self._time_to_write()
            self._cluster.revive(victim)

    def freeze_worker(self) -> None:
        """It wakes with output of epochs that are over, which only the fence keeps out."""
        victim, tenants = self._busiest_worker()
        with self._fault("worker frozen", victim.name):
            victim.freeze()
            self._time_to_event("session.assigned", tenants)
            victim.thaw()

    def freeze_gateway(self, random: Random) -> None:
        """It wakes as a second controller, with an old view of its sessions."""
        victim = random.choice(self._cluster.gateways)
        with self._fault("gateway frozen", victim.name):
            victim.freeze()
            self._time_to_event("turn.started", self._load.witnesses())
            victim.thaw()

    def outrun_gateway(self, random: Random) -> None:
        """It wakes after Kafka has dropped records that it never read, and must exit."""
        victim = random.choice(self._cluster.gateways)
        with self._fault("gateway outrun", victim.name):
            victim.freeze()
            # No fetch that it had sent can bring records from after this pause.
            self._time_to_event("turn.started", self._load.witnesses())
            ends = self._cluster.log_ends()
            wait_until(
                "Kafka is trimmed past the frozen gateway",
                lambda: any(map(gt, self._cluster.log_starts(), ends)),
            )
            exits = victim.excused_exits
            victim.thaw()

            def has_restarted() -> bool:
                victim.require_running()
                return victim.excused_exits > exits

            wait_until(f"{victim.name} gives up its place in the log", has_restarted)
            victim.await_ready()

    def freeze_leader(self) -> None:
        """It wakes deposed, with writes in hand that it never answered."""
        victim = self._cluster.leader()
        with self._fault("leader frozen", victim.name):
            victim.freeze()
            time.sleep(UNTIL_DEPOSED)
            victim.thaw()
            self._cluster.await_replicas()

    def outage(self) -> None:
        with self._fault("Kafka outage", "all brokers"):
            for broker in self._cluster.brokers:
                broker.kill()
            time.sleep(OUTAGE)
            self._cluster.revive(*self._cluster.brokers)
            self.settle()

    def rolling_restart(self) -> None:
        for process in self._cluster.processes:
            with self._fault(ROLLING_RESTART, process.name):
                process.terminate()
                self._cluster.revive(process)
                self.settle()

    @contextmanager
    def _fault(self, kind: str, target: str) -> Iterator[Fault]:
        for process in self._cluster.processes:
            if process.name == target:
                process.require_running()
        fault = Fault(kind, target, began=time.time())
        self._record.append(fault)
        number = len(self._record)
        print(f"{time.strftime('%T')} {number:4} {kind}: {target}", flush=True)
        try:
            yield fault
        finally:
            fault.ended = time.time()

    def _members(self, role: str) -> list[Process]:
        return getattr(self._cluster, f"{role}s")

    def _busiest_worker(self) -> tuple[Process, list[Conversation]]:
        witnesses = self._load.witnesses()
        held = Counter(each.worker for each in witnesses)
        worker = max(self._cluster.workers, key=lambda each: held[each.name])
        return worker, [each for each in witnesses if each.worker == worker.name]

    def _time_to_event(self, kind: str, witnesses: list[Conversation]) -> float:
        return _time_until_all(
            kind, witnesses, lambda each, now: each.first_event(kind, now)
        )

    def _time_to_write(self) -> float:
        witnesses = self._load.witnesses()
        return _time_until_all("write", witnesses, _hurried_write)


def _hurried_write(conversation: Conversation, after: float) -> float | None:
    if all(prompt.sent <= after for prompt in conversation.session.prompts):
        conversation.hurry()
    return conversation.first_acknowledgement(after)


def _time_until_all(
    what: str,
    witnesses: list[Conversation],
    first: Callable[[Conversation, float], float | None],
) -> float:
    """The time from now until the last witness has had its first `what`."""
    now = time.time()

    def times() -> list[float]:
        return [at for each in witnesses if (at := first(each, now))]

    wait_until(
        f"every session has a new {what}", lambda: len(times()) == len(witnesses)
    )
    return max(times()) - now
