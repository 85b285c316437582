"""The agent of every benchmark. Each prompt is a load in JSON, which it writes to stdout.

With the argument `acp` it speaks that protocol, and otherwise it reads and writes plain lines.
`Load.java` describes the load and its messages.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

FILLER = " and so the test passes now that it waits for the lock" * 20
BLOCK = 1000
out = sys.stdout.buffer

Wrap = Callable[[str, str], str]


def text(size: int, mark: str, number: str, due: str = "0") -> str:
    return f"{mark}{number:0>10} {due:0>16}{FILLER}"[:size]


def rpc(**fields: Any) -> str:
    return json.dumps({"jsonrpc": "2.0", **fields}, separators=(",", ":")) + "\n"


def update(**fields: Any) -> str:
    return rpc(method="session/update", params={"sessionId": "s", "update": fields})


def line(words: str, _block: str) -> str:
    return words + "\n"


def chunk(words: str, block: str) -> str:
    """A block of chunks is one message, as a model's answer ends too."""
    content = {"type": "text", "text": words}
    return update(sessionUpdate="agent_message_chunk", messageId=block, content=content)


def plan(words: str, _block: str) -> str:
    entry = {"content": words, "priority": "low", "status": "pending"}
    return update(sessionUpdate="plan", entries=[entry])


def flood(wrap: Wrap, size: int, count: int, end: int) -> int:
    """Writes whole blocks from a template, so that the agent costs almost nothing."""
    hole = "#######"
    messages = (wrap(text(size, "~", f"{hole}{i:03}"), hole) for i in range(BLOCK))
    template = "".join(messages).encode()
    sent = 0
    while sent < count and time.monotonic_ns() < end:
        out.write(template.replace(hole.encode(), b"%07d" % (sent // BLOCK)))
        sent += BLOCK
    return sent


def pace(wrap: Wrap, size: int, count: int, end: int, rate: int) -> int:
    """An open loop: each message carries the time it was due, however late it is written."""
    fields = text(size, "~", "N" * 10, "D" * 16)
    template = wrap(fields, "B" * 7).replace("B" * 7, "%(block)07d")
    template = template.replace("N" * 10, "%(number)010d").replace(
        "D" * 16, "%(due)016d"
    )
    start = time.monotonic_ns()
    sent = 0
    while sent < count and (due := start + sent * 10**9 // rate) < end:
        if due > time.monotonic_ns():
            out.flush()
            time.sleep(max(0, due - time.monotonic_ns()) / 1e9)
        values = {"block": sent // BLOCK, "number": sent, "due": due // 1000}
        out.write((template % values).encode())
        sent += 1
    return sent


def play(prompt: str) -> None:
    load = json.loads(prompt)
    wrap = {"lines": line, "text": chunk, "events": plan}[load["kind"]]
    size, count = load["size"], load["count"]
    end = time.monotonic_ns() + load["millis"] * 10**6
    if load["rate"]:
        sent = pace(wrap, size, count, end, load["rate"])
    else:
        sent = flood(wrap, size, count, end)
    out.write(wrap(text(size, "$", str(sent)), "end").encode())


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["method"] == "session/prompt":
        play(request["params"]["prompt"][0]["text"])
        return {"stopReason": "end_turn"}
    if request["method"] == "initialize":
        return {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
    return {"sessionId": "s"}


def main() -> None:
    for received in sys.stdin:
        if sys.argv[1:] != ["acp"]:
            play(received)
        elif "id" in (request := json.loads(received)):
            out.write(rpc(id=request["id"], result=answer(request)).encode())
        out.flush()


if __name__ == "__main__":
    main()
