// The form that runs one command, and shows its output and its exit code.
import { useState } from "preact/hooks";
import { printed, visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { el, submitTo, valueTo } from "../ui/dom.js";
import { keep } from "./kept.js";
import { Run } from "./run.js";

/** A command is no draft, since people put secrets into commands.
 * @param {{session: Session, run?: Run}} props */
export function CommandCard({ session, run }) {
  const [command, setCommand] = useState(run?.command ?? "");
  const start = () => {
    if (command.trim() && !run?.channel.isOpen)
      keep(session.id, { run: new Run(session.id, command) });
  };
  return el(
    "section.card.pad.stack",
    el("h2", "Run a command"),
    el(
      "form.row.tight",
      { onSubmit: submitTo(start) },
      el("input.grow.command", {
        value: command,
        onInput: valueTo(setCommand),
        required: true,
        "aria-label": "Command",
        placeholder: "git status",
        autocapitalize: "off",
        autocomplete: "off",
        spellcheck: false,
      }),
      run ? el(RunButton, { run }) : el("button", "Run"),
    ),
    run
      ? el(Outcome, { run })
      : el("p.muted", "Everyone who can view the session sees the command, but not its output."),
  );
}

/** @param {{run: Run}} props */
function RunButton({ run }) {
  useSignal(run.channel.state);
  return el("button", { disabled: run.channel.isOpen }, "Run");
}

/** @param {{run: Run}} props */
function Outcome({ run }) {
  useSignal(run.changed);
  const state = useSignal(run.channel.state);
  const hasFailed = state.phase === "failed" || (state.phase === "exited" && state.exitCode !== 0);
  return [
    run.parts.length > 0 &&
      el(
        "div.terminal-output",
        { tabIndex: 0, role: "region", "aria-label": "Output" },
        el(
          "pre",
          run.parts.map(({ text, isStderr }) =>
            el("span", { class: isStderr && "stderr" }, printed(text)),
          ),
        ),
      ),
    el(
      "div.row",
      el(
        "span.grow.muted.lines",
        { role: "status", "data-phase": hasFailed ? "failed" : state.phase },
        visible(sentenceOf(state)),
        run.isClipped && " Only the end of its output is shown.",
      ),
      run.channel.isOpen && el("button.small", { onClick: () => run.channel.close() }, "Stop it"),
    ),
  ];
}

/** @param {import("./channel.js").State} state */
function sentenceOf(state) {
  if (state.phase === "waiting") return state.reason;
  if (state.phase === "failed") return state.message;
  if (state.phase === "exited")
    return state.timedOut ? "It ran out of time." : `It exited with code ${state.exitCode}.`;
  return state.phase === "ready" ? "Running…" : "You stopped it.";
}
