"""Which faults a run has, and in what order."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from faults import Faults


@dataclass(frozen=True)
class Kind:
    inject: Callable[[Faults, Random], None]
    times: int
    """How often it comes in 200 faults."""
    size: int = 1
    """How many faults it counts as."""
    role: str | None = None
    """Short faults have one, and overlap with those of other roles."""


def _pause(role: str, times: int) -> Kind:
    return Kind(lambda faults, random: faults.pause(role, random), times, role=role)


def _crash(role: str, times: int) -> Kind:
    return Kind(lambda faults, random: faults.crash(role, random), times, role=role)


# A short run takes one of each from the top, so even one fault tests the fence.
MIX = [
    Kind(lambda faults, _: faults.freeze_worker(), 4),
    Kind(lambda faults, _: faults.lose_worker(), 5),
    Kind(Faults.lose_gateway, 5),
    Kind(lambda faults, _: faults.lose_leader(), 5),
    Kind(Faults.wipe_gateway, 6),
    Kind(lambda faults, _: faults.blob_store_outage(), 2),
    Kind(Faults.outrun_gateway, 2),
    _crash("worker", 18),
    _crash("gateway", 18),
    _pause("worker", 40),
    _pause("gateway", 40),
    _pause("broker", 41),
    _crash("broker", 2),
    Kind(Faults.freeze_gateway, 2),
    Kind(lambda faults, _: faults.freeze_leader(), 2),
    Kind(lambda faults, _: faults.outage(), 1),
    Kind(lambda faults, _: faults.rolling_restart(), 1, size=7),
]


def plan(count: int, random: Random) -> list[list[Kind]]:
    """Rounds of faults: one long fault, or up to three short ones at once."""
    chosen: Counter[Kind] = Counter()
    while count > 0:
        fitting = (kind for kind in MIX if kind.size <= count)
        kind = min(fitting, key=lambda kind: chosen[kind] / kind.times)
        chosen[kind] += 1
        count -= kind.size
    deck = list(chosen.elements())
    random.shuffle(deck)
    rounds: list[list[Kind]] = []
    for kind in deck:
        company = next((each for each in rounds if _may_join(kind, each)), None)
        if company:
            company.append(kind)
        else:
            rounds.append([kind])
    random.shuffle(rounds)
    return rounds


def _may_join(kind: Kind, others: list[Kind]) -> bool:
    return bool(kind.role) and all(o.role not in (None, kind.role) for o in others)


def inject(faults: Faults, count: int, seed: int) -> None:
    random = Random(seed)
    pool = ThreadPoolExecutor(3)
    faults.settle()
    for kinds in plan(count, random):
        if kinds[0].role is None:
            faults.settle()
            kinds[0].inject(faults, Random(random.random()))
            continue
        running = [
            pool.submit(k.inject, faults, Random(random.random())) for k in kinds
        ]
        for failure in [each.exception() for each in running]:
            if failure:
                raise failure
