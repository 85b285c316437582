#!/usr/bin/env python3
"""Sends one task for each line of stdin, each on its own clone, and collects the diffs and the cost.

    printf '%s\\n' "fix the typos" "add a licence" | examples/batch.py URL --out diffs

It reads DROVER_URL and DROVER_TOKEN. Run it again with the same --batch after a crash, within a
day: each task has an idempotency key, so none runs twice.
"""

import argparse
import json
import os
import sys
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def request(path: str, body: Json | None = None, key: str | None = None) -> bytes:
    headers = {"Authorization": f"Bearer {os.environ['DROVER_TOKEN']}"}
    if key:
        headers["Idempotency-Key"] = key
    url = os.environ.get("DROVER_URL", "http://127.0.0.1:5243") + path
    data = None if body is None else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(
            urllib.request.Request(url, data, headers), timeout=90
        ) as reply:
            return reply.read()
    except urllib.error.HTTPError as refusal:
        sys.exit(f"batch: {json.load(refusal)['detail']}")
    except OSError as failure:
        sys.exit(f"batch: cannot reach {url}: {failure}")


def dispatch(prompt: str, number: int, options: argparse.Namespace) -> str:
    task = {
        "capability": options.capability,
        "payload": {"prompt": prompt},
        "workspace": {"kind": "clone", "url": options.url},
        "model": options.model,
        "approvals": options.approvals,
        "labels": {"batch": options.batch},
    }
    return json.loads(request("/v1/tasks", task, f"{options.batch}/{number}"))["id"]


def result(task_id: str) -> Json:
    while True:
        task = json.loads(request(f"/v1/tasks/{task_id}?wait=30s"))
        if task["done"]:
            return task


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("url", help="the repository that each task clones")
    parser.add_argument("--capability", default="code")
    parser.add_argument(
        "--approvals", default="allow", help="or a policy, such as read-only"
    )
    parser.add_argument("--model", help="by default the agent's own")
    parser.add_argument("--batch", default=uuid.uuid4().hex[:12], help="names this run")
    parser.add_argument(
        "--out", type=Path, default=Path("diffs"), help="gets N.patch for line N"
    )
    options = parser.parse_args()
    if "DROVER_TOKEN" not in os.environ:
        parser.error("set DROVER_TOKEN")
    options.out.mkdir(parents=True, exist_ok=True)

    lines = enumerate((line.strip() for line in sys.stdin), start=1)
    print(f"Batch {options.batch}", file=sys.stderr)
    tasks = {
        number: dispatch(prompt, number, options) for number, prompt in lines if prompt
    }
    failures = 0
    for number, task_id in tasks.items():
        task = result(task_id)
        if "diff" in task:
            patch = request(f"/v1/blobs/{task['diff']['blob']}")
            (options.out / f"{number}.patch").write_bytes(patch)
        problem = task.get("error", {}).get("message") or task.get("diffError")
        if problem:
            failures += 1
            print(f"{number}: {task_id}: {problem!r}", file=sys.stderr)

    label = urllib.parse.quote(f"batch={options.batch}")
    total = json.loads(request(f"/v1/usage?label={label}"))["total"]
    cost = f"${total['costUsd']:.4f}" if "costUsd" in total else "no known cost"
    print(
        f"{len(tasks)} tasks, {failures} failed, {cost}, {total['unpricedTurns']} unpriced"
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
