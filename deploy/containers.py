#!/usr/bin/env python3
"""Builds the image, and runs the Compose file, the pods and the container sandbox on Podman.

It pulls no image: stand-ins made from Debian's and conda-forge's programs take their names. It
needs Linux and root, and removes what it made. See docs/operating/deploying.md.
"""

import argparse
import contextlib
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from engine import compose, images, pods, sandbox
from engine.podman import Podman
from files import Failure, require

RUNS = {
    "compose": compose.check,
    "pods": pods.check_base,
    "confined": pods.check_confined,
    "sandbox": sandbox.check,
}
PROGRAMS = (
    "catatonit",
    "curl",
    "debootstrap",
    "docker-compose",
    "ip",
    "iptables",
    "java",
)
PROGRAMS += ("kustomize", "micromamba", "nsenter", "podman")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", choices=RUNS, help="by default, all")
    parser.add_argument(
        "--cache", type=Path, help="a directory that keeps the images for the next time"
    )
    return parser.parse_args()


def passes(podman: Podman, name: str) -> bool:
    print(f"--- {name}")
    start = time.monotonic()
    try:
        RUNS[name](podman)
    except (Failure, OSError) as failure:
        for container in podman.containers("--all"):
            tail = podman.log(container).splitlines()[-10:]
            print(f"The log of {container} ends:", *tail, sep="\n  ", file=sys.stderr)
        print(f"{name} failed: {failure}", file=sys.stderr)
        return False
    finally:
        podman.clear()
    print(f"{name} passed in {time.monotonic() - start:.0f} s")
    return True


def main() -> None:
    arguments = parse_arguments()
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    try:
        require(
            sys.platform == "linux" and os.geteuid() == 0, "Run this as root, on Linux."
        )
        missing = [program for program in PROGRAMS if not shutil.which(program)]
        require(
            not missing, f"Not on the PATH: {', '.join(missing)}. Run .ci/containers."
        )
        with contextlib.ExitStack() as stack:
            directory = arguments.cache or stack.enter_context(
                tempfile.TemporaryDirectory(prefix="drover-")
            )
            podman = stack.enter_context(Podman(Path(directory).resolve()))
            images.build_stand_ins(podman)
            images.build_drover(podman)
            failed = [it for it in arguments.runs or RUNS if not passes(podman, it)]
        require(not failed, f"Failed: {', '.join(failed)}")
    except Failure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
