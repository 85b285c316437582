#!/usr/bin/env python3
"""Runs docs/tutorial.md as it is written, in a new home, on a clone of this checkout's last commit.

All `sh` blocks run in one shell. A `text` block holds lines that the block before it must print, in order.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PARTS = re.compile(
    r"^<!-- The reader types: (.*?) -->$|^```(\w*)\n(.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
END_OF_STEP = "\x1e"
PATIENCE_SECONDS = 900


@dataclass
class Step:
    commands: str
    typed: str
    expected: list[str] = field(default_factory=list)


def steps_of(page: str) -> list[Step]:
    steps: list[Step] = []
    typed = ""
    for answer, language, body in PARTS.findall(page):
        if answer:
            typed = answer
        elif language == "sh":
            steps.append(Step(body, typed))
            typed = ""
        elif language == "text":
            steps[-1].expected += body.splitlines()
        else:
            sys.exit(f"A block of the tutorial is neither sh nor text:\n{body}")
    return steps


def run(steps: list[Step], home: Path) -> list[str]:
    """What each step printed, up to the first that failed."""
    script = "set -eo pipefail\n" + "".join(
        f"{{\n{step.commands}}} <<'TYPED'\n{step.typed}\nTYPED\nprintf '{END_OF_STEP}'\n"
        for step in steps
    )
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in ("PATH", "JAVA_HOME", "MAVEN_OPTS")
    }
    environment |= {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "REPOSITORY": ROOT.as_uri(),
        # Another Drover may have the usual port, and a probe would start this machine's own agent CLIs.
        "DROVER_PORT": "0",
        "DROVER_DISCOVERY_AUTOMATIC": "false",
        # These servers live for seconds, which would not pay back an optimizing compiler.
        "DROVER_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
    }
    log = home / "printed"
    try:
        with log.open("w") as output:
            subprocess.run(
                ["bash", "-c", script],
                cwd=home,
                env=environment,
                stdout=output,
                stderr=output,
                timeout=PATIENCE_SECONDS,
                check=False,
            )
    finally:
        if (home / ".drover").exists():
            subprocess.run(
                [home / "drover/drover", "down"],
                env=environment,
                capture_output=True,
                check=False,
            )
    return log.read_text().split(END_OF_STEP)


def first_missing(expected: list[str], printed: str) -> str | None:
    remaining = iter(printed.splitlines())
    for line in expected:
        pattern = ".*".join(re.escape(part.strip()) for part in line.split("…"))
        if not any(re.fullmatch(pattern, actual.strip()) for actual in remaining):
            return line
    return None


def main() -> None:
    steps = steps_of((ROOT / "docs/tutorial.md").read_text())
    with tempfile.TemporaryDirectory(prefix="drover-tutorial-") as home:
        printed = run(steps, Path(home))
    if len(printed) <= len(steps):
        sys.exit(
            f"This step of the tutorial failed:\n{steps[len(printed) - 1].commands}It printed:\n{printed[-1]}"
        )
    for step, output in zip(steps, printed, strict=False):
        if missing := first_missing(step.expected, output):
            sys.exit(
                f"This step of the tutorial:\n{step.commands}did not print:\n{missing}\nIt printed:\n{output}"
            )
    print(f"The tutorial's {len(steps)} steps ran as written.")


if __name__ == "__main__":
    main()
