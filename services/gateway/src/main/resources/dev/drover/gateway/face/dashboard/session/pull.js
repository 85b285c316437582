// A page cannot write to a checkout, so it gives the command that does.
import { useState } from "preact/hooks";
import { CommandToCopy } from "../ui/command-to-copy.js";
import { el } from "../ui/dom.js";
import { Dialog } from "../ui/parts.js";

/** @param {{session: Session, onClose: () => void}} props */
export function PullDialog({ session, onClose }) {
  const [flags, setFlags] = useState(/** @type {string[]} */ ([]));
  /** @param {string} flag
   * @param {string} label */
  const option = (flag, label) => {
    const checked = flags.includes(flag);
    const onChange = () => setFlags(checked ? flags.filter((f) => f !== flag) : [...flags, flag]);
    return el("label.option", el("input", { type: "checkbox", checked, onChange }), label);
  };
  return el(
    Dialog,
    { title: "Pull to your checkout", onClose },
    option(`--worktree ../${session.id.slice(0, 10)}`, "Into a new worktree, beside your checkout"),
    option("--resume", "Go on with the conversation in the plain CLI"),
    el(
      CommandToCopy,
      { words: ["pull", session.id, ...flags].join(" ") },
      "Run this in your checkout. It brings the session's commits and uncommitted work, with no push, and never over your own changes.",
    ),
  );
}
