"""Harms a real Drover cluster under load, then checks that it kept its promises."""

import argparse
import json
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict
from http.client import HTTPException
from pathlib import Path

import checker
import report
import schedule
from api import Api
from clients import Load
from cluster import Cluster
from faults import Faults
from history import History, Storage
from install import Install, build
from processes import Stuck, wait_until


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 load-tests/chaos", description=__doc__)
    add = parser.add_argument
    add("--faults", type=int, default=200, metavar="N", help="default: 200")
    add("--seed", type=int, default=1, help="picks the faults and prompts; default: 1")
    add(
        "--checkout",
        type=lambda path: Path(path).resolve(),
        default=Path(__file__).resolve().parents[2],
        metavar="DIR",
        help="the sources to build and test; default: this checkout",
    )
    add("--install", type=Path, metavar="DIR", help="test this build, and make none")
    add(
        "--without-fence",
        action="store_true",
        help="patch the epoch check out, and succeed only if the checker sees that",
    )
    add("--keep", action="store_true", help="keep the logs and data even on success")
    options = parser.parse_args()
    if options.faults < 1:
        parser.error("--faults must be at least 1")
    if options.install and not (options.install / "drover.jar").is_file():
        parser.error(f"{options.install} has no drover.jar")
    return options


def prepare(options: argparse.Namespace, home: Path) -> Install:
    install = Install(options.install or build(options.checkout), home)
    if options.without_fence:
        install.remove_fence(options.checkout)
    install.archive_classes()
    return install


@contextmanager
def noting_stalls(history: History) -> Iterator[None]:
    """A stall ends its step but not the run, as the log may show its cause."""
    try:
        yield
    except (Stuck, OSError, HTTPException) as stall:
        print(f"Stuck: {stall}", flush=True)
        history.stalls.append(str(stall))


def run(cluster: Cluster, count: int, seed: int) -> History:
    history = History()
    api = Api(cluster.gateway_ports, cluster.token, history.refusals)
    cluster.start()
    load = Load(api, history, seed)
    with noting_stalls(history):
        schedule.inject(Faults(cluster, load, history.faults), count, seed)
        for process in cluster.processes:
            process.require_running()
    print("Stopping the sessions, and reading their logs.", flush=True)
    load.wind_down()
    with noting_stalls(history):
        cluster.start()
        wait_until("every session has stopped", load.has_ended)
        history.storage = await_trim(cluster, api)
        replay(api, history)
    history.survivors = cluster.ledger.survivors()
    history.executions = cluster.ledger.executions()
    logs = ThreadPoolExecutor(2).map(cluster.trace, [s.id for s in history.sessions])
    for session, log in zip(history.sessions, logs):
        session.log = log
    return history


def await_trim(cluster: Cluster, api: Api) -> Storage:
    """Even a short run must seal and trim, so that the last replay reads stretches."""
    wait_until("Kafka is trimmed", lambda: any(cluster.log_starts()))
    status = api.get(api.ports[0], "/v1/status")
    return Storage(
        cluster.blobs.stretches(),
        status["history"]["sealedBytes"],
        cluster.log_starts(),
        cluster.blobs.relay.refused,
        sum(gateway.excused_exits for gateway in cluster.gateways),
    )


def replay(api: Api, history: History) -> None:
    """Reads every session once more from each gateway, whose store has been through it all."""
    for session in history.sessions:
        for number, port in enumerate(api.ports, 1):
            session.views[f"replay on g{number}"] = list(
                api.stream(port, session.id, 0)
            )


def main() -> int:
    options = parse_options()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    directory = Path(tempfile.mkdtemp(prefix="drover-chaos-"))
    print(f"Seed {options.seed}. Logs and data are in {directory}.", flush=True)
    try:
        install = prepare(options, directory / "install")
        with closing(Cluster(install, directory)) as cluster:
            history = run(cluster, options.faults, options.seed)
    except Stuck as stall:
        sys.exit(str(stall))
    finally:
        shutil.rmtree(directory / "install", ignore_errors=True)

    (directory / "history.json").write_text(json.dumps(asdict(history)))
    violations = checker.check(history)
    print("", *report.figures(history), *report.verdict(violations), "", sep="\n")
    if options.without_fence:
        passed = any(violation.rule == checker.FENCE for violation in violations)
        print(f"The checker {'caught' if passed else 'MISSED'} the missing fence.")
    else:
        passed = not violations
        print("Every promise held." if passed else f"FAILED. See {directory}.")
    if passed and not options.keep:
        shutil.rmtree(directory)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
