// The Terminal tab: a shell, one command, and ports.
import { controls } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useClock } from "../ui/hooks.js";
import { empty } from "../ui/parts.js";
import { CommandCard } from "./command.js";
import { useKept } from "./kept.js";
import { channelLines } from "./open-channels.js";
import { PortCard } from "./ports.js";
import { TerminalCard } from "./terminal.js";

/** @param {{session: Session}} props */
export function TerminalTab({ session }) {
  useClock();
  const { shell, run } = useKept(session.id);
  const hasStopped = session.state === "stopped";
  const lines = channelLines(session);
  if (!controls(session))
    return empty(
      "You have no terminal here",
      el("p", "A terminal, a command and a port need control of the session. You can view it."),
    );
  if (hasStopped && !shell)
    return empty("This session has stopped", el("p", "Fork it to work on its files again."));
  return [
    el(TerminalCard, { session, shell }),
    !hasStopped &&
      el("div.terminal-tools", el(CommandCard, { session, run }), el(PortCard, { session })),
    lines.length > 0 &&
      el("section.card.pad", { "aria-label": "Open now" }, el("h2.label", "Open now"), lines),
  ];
}
