// A terminal, with its state and its buttons.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { empty, problem } from "../ui/parts.js";
import { keep } from "./kept.js";
import { loadXterm } from "./screen.js";
import { Shell } from "./shell.js";

/** Those that a phone's keyboard lacks: a label, a name and a key code.
 * @type {[string, string, number][]} */
const KEYS = [
  ["Esc", "Esc", 27],
  ["Tab", "Tab", 9],
  ["←", "Left", 37],
  ["↓", "Down", 40],
  ["↑", "Up", 38],
  ["→", "Right", 39],
];

/** @param {{session: Session, shell?: Shell}} props */
export function TerminalCard({ session, shell }) {
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const opening = useAction();
  const open = () =>
    opening.run(async () => {
      await loadXterm().catch(() => {
        throw new Error("The terminal could not be loaded from the gateway. Reload this page.");
      });
      if (!frame.current) return;
      // The card takes its full size first, so that the shell starts with the right one.
      frame.current.parentElement?.classList.add("in-use");
      const next = new Shell(session.id, frame.current);
      keep(session.id, { shell: next });
    });
  useLayoutEffect(() => {
    if (!shell || !frame.current) return;
    const hide = shell.screen.showIn(frame.current);
    if (shell.channel.isOpen) shell.screen.focus();
    return hide;
  }, [shell]);
  return el(
    "section.card.terminal-card",
    { "aria-label": "Terminal", class: shell && "in-use" },
    el("div.screen", { ref: frame }),
    shell
      ? el(Controls, { shell, onOpen: session.state === "stopped" ? undefined : open })
      : empty(
          "A shell in this session's workspace",
          el("p", "It runs where the agent does, and keeps the session awake until you close it."),
          el("button.primary", { onClick: open }, "Open a terminal"),
        ),
    problem(opening.error),
  );
}

/** @param {{shell: Shell, onOpen?: () => void}} props */
function Controls({ shell, onOpen }) {
  const state = useSignal(shell.channel.state);
  const note = useSignal(shell.note);
  const [asText, setAsText] = useState(false);
  const exit = useRef(/** @type {HTMLElement | null} */ (null));
  shell.screen.onLeave = () => exit.current?.focus();
  const { isOpen } = shell.channel;
  return [
    el(
      "div.row.terminal-bar",
      el(
        "span.grow",
        { role: "status", "data-phase": state.phase },
        visible((isOpen && note) || sentenceOf(state)),
        state.phase === "ready" && !note && el("span.for-keyboards", " Shift-Esc leaves it."),
      ),
      el(
        "button.small",
        { ref: exit, "aria-expanded": asText, onClick: () => setAsText(!asText) },
        "As text",
      ),
      isOpen
        ? el("button.small", { key: "close", onClick: () => shell.channel.close() }, "Close")
        : onOpen && el("button.small.primary", { onClick: onOpen }, "Open a new terminal"),
    ),
    isOpen && el(Keys, { shell }),
    asText && el(ScreenText, { screen: shell.screen }),
  ];
}

/** @param {import("./channel.js").State} state */
function sentenceOf(state) {
  if (state.phase === "waiting") return state.reason;
  if (state.phase === "failed") return state.message;
  if (state.phase === "exited")
    return `The shell has exited${state.exitCode ? ` with code ${state.exitCode}` : ""}.`;
  return state.phase === "ready" ? "The terminal is open." : "You closed the terminal.";
}

/** @param {{shell: Shell}} props */
function Keys({ shell }) {
  const holdsControl = useSignal(shell.holdsControl);
  const paste = async () => {
    try {
      shell.screen.paste(await navigator.clipboard.readText());
    } catch {
      shell.say("The browser does not let this page read the clipboard.");
    }
  };
  return el(
    "div.terminal-keys",
    {
      role: "group",
      "aria-label": "Keys",
      // The terminal keeps the focus, and so the phone keeps its keyboard up.
      onMouseDown: (/** @type {Event} */ press) => press.preventDefault(),
    },
    el(
      "button.small",
      { "aria-pressed": holdsControl, onClick: () => shell.holdsControl.set(!holdsControl) },
      "Ctrl",
    ),
    KEYS.map(([label, name, code]) =>
      el("button.small", { "aria-label": name, onClick: () => shell.screen.press(code) }, label),
    ),
    el("button.small", { onClick: paste }, "Paste"),
  );
}

/** A screen reader cannot read a canvas, and a finger cannot select from one.
 * @param {{screen: import("./screen.js").Screen}} props */
function ScreenText({ screen }) {
  useSignal(screen.changed);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => box.current?.scrollIntoView({ block: "nearest" }), []);
  return el(
    "div.terminal-output",
    { ref: box, tabIndex: 0, role: "region", "aria-label": "The terminal's text" },
    el("pre", visible(screen.text())),
  );
}
