// Putting a session's work onto its moved base, from the Changes tab.
import { path, post } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { several, visible } from "../core/format.js";
import { here, navigate } from "../core/router.js";
import { controls } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { Dialog, field, problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";

/** @typedef {Api["RebaseResult"]} Result */

/** @param {Session} session */
export const canRebase = (session) =>
  controls(session) &&
  session.state !== "stopped" &&
  ["worktree", "clone"].includes(session.workspace.kind);

/** @param {Session} session
 * @param {{onto?: string, resolve?: boolean, abort?: boolean}} request
 * @returns {Promise<Result>} */
const rebase = (session, request) => post(path`/v1/sessions/${session.id}/rebase`, request);

/** @param {{session: Session, onDone: (sentence: string) => void, onClose: () => void}} props */
export function RebaseDialog({ session, onDone, onClose }) {
  const fields = useFields(`${session.id}/rebase`);
  return el(
    Dialog,
    {
      title: "Rebase",
      verb: "Rebase",
      fields,
      onClose,
      act: (values) => rebase(session, values).then((result) => onDone(sentenceOf(result))),
    },
    el(
      "p.muted",
      "Looks whether the base has moved, and puts the session's commits and uncommitted work on top of it. If there are conflicts, you can hand them to the agent, or go back.",
    ),
    field(
      "Onto",
      el("input", {
        ...fields.text("onto"),
        placeholder: "The branch that it began on",
        autocapitalize: "off",
      }),
    ),
  );
}

/** @param {Result} result */
function sentenceOf({ onto, base = "", changed, conflicts }) {
  if (conflicts.length > 0)
    return `The rebase onto ${onto} left conflicts in ${conflicts.join(", ")}.`;
  return `${changed ? "Rebased onto" : "The work is already on"} ${onto} (${base.slice(0, 8)}).`;
}

/** The files that a rebase has left with markers, as the worker sees them now.
 * @param {{session: Session, left: Api["RebaseConflicts"], onDone: (sentence: string) => void}} props */
export function Conflicts({ session, left: { onto, paths }, onDone }) {
  const action = useAction();
  const resolve = () =>
    action.run(async () => {
      const result = await rebase(session, { onto, resolve: true });
      if (result.prompt) navigate(path`/sessions/${session.id}`);
      else onDone(sentenceOf(result));
    });
  const abort = () =>
    action.run(async () => {
      const { kept } = await rebase(session, { abort: true });
      const edits = kept ? ` The edits made since are in the commit ${kept.slice(0, 8)}.` : "";
      onDone(`The work is back where it was before the rebase.${edits}`);
    });
  const disabled = action.busy || !!session.turn;
  return el(
    "section.card.stack.conflicts",
    { "aria-label": "Conflicts" },
    el(
      "h2.lines",
      `The rebase onto ${visible(onto)} has conflicts in ${several(paths.length, "file")}`,
    ),
    el(
      "ul",
      paths.map((file) => el("li", el("a", { href: here({ file }) }, el("code", visible(file))))),
    ),
    problem(action.error),
    canRebase(session) &&
      el(
        "div.row",
        session.turns &&
          el(
            SteadyButton,
            { class: "primary", disabled, onClick: resolve },
            "Have the agent resolve them",
          ),
        el(SteadyButton, { disabled, onClick: abort }, "Give up the rebase"),
        el(
          "span.muted",
          session.turn ? "A turn is running." : "Or remove the markers yourself, in the terminal.",
        ),
      ),
  );
}
