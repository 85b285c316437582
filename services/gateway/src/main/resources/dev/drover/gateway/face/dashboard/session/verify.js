// A session's check, as the fields of a form.
import { patch, path } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { DURATION, VERBATIM } from "../settings/inputs.js";
import { el } from "../ui/dom.js";
import { Dialog, field } from "../ui/parts.js";

export const ABOUT_CHECKS =
  "The command runs after each turn. If it fails, the agent gets the end of its output and tries again.";
export const ATTEMPTS = { type: "number", min: 1, max: 20, placeholder: "3" };
export const TIMEOUT = { ...DURATION, placeholder: "15m" };
export const PROTECT = { rows: 1, placeholder: "One to a line, such as tests/**" };

/** @typedef {{command?: string, attempts?: string, timeout?: string, protect?: string}} Typed */

/** @param {Api["Verify"]} [verify]
 * @returns {Typed} */
export const verifyToForm = (verify) => ({
  command: verify?.command,
  attempts: verify?.attempts?.toString(),
  timeout: verify?.timeout,
  protect: verify?.protect?.join("\n"),
});

/** Absent with no command. A glob can hold commas and spaces, so only a line's end separates two.
 * @param {Typed} typed
 * @returns {Api["Verify"] | undefined} */
export function verifyFromForm({ command = "", attempts, timeout = "", protect = "" }) {
  if (command.trim() === "") return undefined;
  return {
    command: command.replaceAll("\r\n", "\n").trim(),
    attempts: attempts ? Number(attempts) : undefined,
    timeout: timeout.trim() || undefined,
    protect: protect.split("\n").flatMap((line) => line.trim() || []),
  };
}

/** The other fields appear once there is a command.
 * @param {import("../core/drafts.js").Fields} fields
 * @param {{current?: Api["Verify"], inherited?: Api["Verify"]}} checks `inherited` counts if no command is given */
export function verifyFields(fields, { current, inherited }) {
  const initial = verifyToForm(current);
  /** @param {keyof Typed} name */
  const text = (name) => ({ ...VERBATIM, ...fields.text(name, initial[name]) });
  const placeholder = inherited ? `By default ${inherited.command}` : "Such as npm test";
  return [
    field("Check command", el("textarea", { ...text("command"), rows: 1, placeholder })),
    text("command").value.trim() && [
      field("Attempts", el("input", { ...text("attempts"), ...ATTEMPTS })),
      field("Time for one check", el("input", { ...text("timeout"), ...TIMEOUT })),
      field("Paths that must not change", el("textarea", { ...text("protect"), ...PROTECT })),
    ],
  ];
}

/** The fields, with those of the check as the API takes them.
 * @param {Record<string, string>} fields
 * @returns {[Api["Verify"] | undefined, Record<string, string>]} */
export const takeVerify = ({ command, attempts, timeout, protect, ...rest }) => [
  verifyFromForm({ command, attempts, timeout, protect }),
  rest,
];

/** @param {{session: Session, onClose: () => void}} props */
export function VerifyDialog({ session, onClose }) {
  const fields = useFields(`${session.id}/verify`);
  /** @param {Typed} typed */
  const act = (typed) =>
    patch(path`/v1/sessions/${session.id}`, { verify: verifyFromForm(typed) ?? { command: "" } });
  return el(
    Dialog,
    { title: "Check", verb: "Save", fields, act, onClose },
    el("p.muted", `${ABOUT_CHECKS} With no command, nothing is checked.`),
    verifyFields(fields, { current: session.verify }),
  );
}
