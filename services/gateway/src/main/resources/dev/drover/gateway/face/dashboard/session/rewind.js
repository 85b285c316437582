// The dialog that shows what a rewind or its undo will change, and then makes it.
import { useState } from "preact/hooks";
import { get, path, post } from "../core/api.js";
import { several, visible } from "../core/format.js";
import { counts } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { Dialog, loaded } from "../ui/parts.js";
import { usePrompt } from "./composer.js";

/** The end of a turn, or the moment before the rewind that has this number.
 * @typedef {{turn: string} | {undo: true, number: number}} Point */

const SCOPES = {
  both: "The files and the conversation",
  conversation: "Only the conversation",
  files: "Only the files",
};
/** What becomes of a file, by its status in the diff from now to then.
 * @type {Record<string, string | undefined>} */
const FATES = { added: "comes back", deleted: "is deleted", renamed: "moves back" };
const MAX_LISTED = 100;

/** @param {Session} session */
export const canRewind = ({ turns, task, state }) => turns && !task && state !== "stopped";

/** @param {{session: Session, point: Point, onWarning: (warning?: string) => void, onClose: () => void}} props */
export function RewindDialog({ session, point, onWarning, onClose }) {
  const isOwnDirectory = session.workspace.kind === "directory";
  const [what, setWhat] = useState(isOwnDirectory ? "conversation" : "both");
  const draft = usePrompt(session.id);
  const isUndo = "undo" in point;
  const request = isUndo ? point : { ...point, what };
  const route = path`/v1/sessions/${session.id}/rewind`;
  const query = Object.entries(request)
    .map(([name, value]) => path`${name}=${value}`)
    .join("&");
  const preview = useResource(
    query,
    (unwanted) => /** @type {Promise<Api["RewindPreview"]>} */ (get(`${route}?${query}`, unwanted)),
    { version: `${session.turn} ${session.queue.length} ${session.checkpoint}` },
  );
  const shown = preview.error ? undefined : preview.data;
  async function act() {
    const prompt = shown?.prompt;
    await post(route, request);
    await (prompt && draft.takeBack(prompt))?.catch((error) =>
      onWarning(`The prompt is back in the composer, but not all of its files. ${error.message}`),
    );
  }
  return el(
    Dialog,
    {
      title: isUndo ? "Undo the rewind" : "Rewind to the end of this turn",
      verb: isUndo ? "Undo" : "Rewind",
      barred: !shown,
      act,
      onClose,
    },
    !isUndo && scopePicker(what, setWhat, isOwnDirectory),
    el(
      "div.stack.rewind-preview",
      { tabIndex: 0, role: "region", "aria-label": "What will change" },
      loaded({ ...preview, data: shown }, previewOf),
    ),
    el("p.muted", "Nothing is erased from the log, so you can undo this."),
  );
}

/** @param {string} what
 * @param {(what: string) => void} setWhat
 * @param {boolean} isOwnDirectory */
const scopePicker = (what, setWhat, isOwnDirectory) => [
  el(
    "fieldset.choices",
    el("legend.label", "Put back"),
    Object.entries(SCOPES).map(([scope, label]) =>
      el(
        "label.option",
        el("input", {
          type: "radio",
          name: "what",
          checked: scope === what,
          disabled: isOwnDirectory && scope !== "conversation",
          onChange: () => setWhat(scope),
        }),
        label,
      ),
    ),
  ),
  isOwnDirectory &&
    el(
      "p.notice",
      "This session works in a directory of your own, which Drover never overwrites. To get the turn's files, use Fork from here, which makes a worktree.",
    ),
];

/** @param {Api["RewindPreview"]} preview */
const previewOf = ({ takenBack, broughtBack, changes, prompt, warnings }) => [
  warnings.map((warning) => el("p.notice", { "data-level": "warning" }, visible(warning))),
  turnList(`The agent forgets ${several(takenBack.length, "turn")}`, takenBack),
  turnList(`The agent remembers ${several(broughtBack.length, "turn")} again`, broughtBack),
  takenBack.length + broughtBack.length === 0 && el("p", "The conversation keeps its turns."),
  prompt && el("p.muted", "The first of the forgotten prompts returns to the composer."),
  changes?.files.length
    ? fileList(changes)
    : el("p", changes ? "No saved file differs." : "The files stay as they are."),
];

/** @param {string} heading
 * @param {Api["RewindPreview"]["takenBack"]} turns */
const turnList = (heading, turns) =>
  turns.length > 0 &&
  list(
    heading,
    turns.length,
    turns.slice(0, MAX_LISTED).map(({ prompt }) => el("q.subject", visible(prompt))),
  );

/** @param {Api["WorkspaceChanges"]} changes */
function fileList({ files, more = 0 }) {
  const total = files.length + more;
  return list(
    `${several(total, "file")} will change`,
    total,
    files
      .slice(0, MAX_LISTED)
      .map((file) => [
        el("code.grow.lines", visible(file.path)),
        el("span.muted.nowrap", FATES[file.status]),
        counts(file),
      ]),
  );
}

/** @param {string} heading
 * @param {number} total
 * @param {View[]} rows the first of them */
const list = (heading, total, rows) =>
  el(
    "section",
    el("h3", heading),
    el(
      "ul.card.list",
      rows.map((row) => el("li.row.tight", row)),
      total > rows.length && el("li.muted", `and ${total - rows.length} more`),
    ),
  );
