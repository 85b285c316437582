"""An agent whose prompt is a shell script, and the turns that the runs give it."""

from files import require
from scenario import Cluster, Session

CONFIG = {"sh": {"protocol": "oneshot", "command": ["sh"]}}

# Takes that many MiB at about 500 MiB a second, and holds them.
HOLD_MEMORY = """node -e '
  const held = [];
  setInterval(() => held.length * 10 < %d ? held.push(Buffer.alloc(10 << 20, 1)) : 0, 20)'"""


def say(session: Session, script: str) -> str:
    """Runs the script as a turn, and gives its output."""
    session.prompt(script)
    return session.succeed().get("text", "").strip()


def check_facts(session: Session, facts: dict[str, tuple[str, bool]]) -> None:
    """`facts` has a command for each claim, and whether that command should succeed."""
    lines = [
        f"if ({command}) </dev/null >/dev/null 2>&1; then echo yes; else echo no; fi"
        for command, _ in facts.values()
    ]
    answers = say(session, "\n".join(lines)).split()
    for (claim, (_, expected)), answer in zip(facts.items(), answers, strict=True):
        print(f"The agent {claim}: {answer}")
        require((answer == "yes") == expected, f"That should not be '{answer}'")


def check_killed(session: Session, script: str, cause: str) -> None:
    """The turn fails at a limit, and the session's next turn succeeds."""
    session.prompt(script)
    end = session.event("turn.completed")
    error = end.get("error", {})
    require(
        error.get("code") == "resource_limit" and cause in error["message"],
        f"The turn ended as {end}",
    )
    print(error["message"])
    require(say(session, "echo again") == "again", "The session did not go on")


def new_session(cluster: Cluster, **settings: object) -> Session:
    return Session(cluster, "sh", **settings)
