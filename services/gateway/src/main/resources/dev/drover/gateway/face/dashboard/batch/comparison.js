// The changes of several tasks, file by file, with each task's diff beside the others'.
import { useMemo, useState } from "preact/hooks";
import { endsAccess, isOutage } from "../core/api.js";
import { several, visible } from "../core/format.js";
import { FileBody, labelsOf } from "../review/file.js";
import { readChanges } from "../review/reads.js";
import { breakable } from "../review/tree.js";
import { counts } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { badge, empty, loaded, problem } from "../ui/parts.js";
import { usePolling } from "../ui/polling.js";

const FILES_AT_ONCE = 30;
/** A file with more changed lines on any side starts closed. */
const MAX_OPEN_LINES = 1000;

/** @typedef {{agent: string, task: string}} Side
 * @typedef {{scope: import("../review/reads.js").Scope, commit: string, files: Map<string, ChangedFile>, more: number}} Changes */

/** @param {{sides: Side[]}} props tasks that have ended */
export function Comparison({ sides }) {
  const [limit, setLimit] = useState(FILES_AT_ONCE);
  const read = useChanges(sides);
  if (sides.length === 0) return null;
  return loaded(read, (outcomes) => {
    const columns = sides.flatMap(({ agent, task }) => {
      const changes = outcomes.get(task);
      return !changes || changes instanceof Error ? [] : { agent, ...changes };
    });
    const paths = [...new Set(columns.flatMap(({ files }) => [...files.keys()]))].sort();
    return [
      el("h2", "Changes"),
      sides.map(({ agent, task }) => caveatOf(agent, outcomes.get(task), read.reload)),
      columns.length > 0 && paths.length === 0 && empty("No file has changed"),
      paths.slice(0, limit).map((path) => el(FileAbreast, { key: path, path, columns })),
      paths.length > limit &&
        el(
          "button",
          { onClick: () => setLimit(limit + 4 * FILES_AT_ONCE) },
          `Show more of ${several(paths.length - limit, "file")}`,
        ),
    ];
  });
}

/** Each task's changes, or why they cannot be read. A task that has ended changes nothing more, so it is read once.
 * @param {Side[]} sides */
function useChanges(sides) {
  const known = useMemo(() => /** @type {Map<string, Changes>} */ (new Map()), []);
  const tasks = sides.map(({ task }) => task).sort();
  /** @param {string} task
   * @param {AbortSignal} unwanted
   * @returns {Promise<[string, Changes | Error]>} */
  async function outcomeOf(task, unwanted) {
    const scope = { session: task, turn: "", base: "start" };
    try {
      if (!known.has(task)) {
        const { files, base = "", more = 0 } = await readChanges(scope, unwanted);
        known.set(task, {
          scope,
          commit: base,
          more,
          files: new Map(files.map((file) => [file.path, file])),
        });
      }
      return [task, /** @type {Changes} */ (known.get(task))];
    } catch (error) {
      return [task, /** @type {Error} */ (error)];
    }
  }
  return usePolling(
    "changes",
    async (unwanted) => new Map(await Promise.all(tasks.map((task) => outcomeOf(task, unwanted)))),
    { version: tasks.join(), goesOn: (outcomes) => [...(outcomes?.values() ?? [])].some(isOutage) },
  );
}

/** @param {string} agent
 * @param {Changes | Error | undefined} outcome
 * @param {() => void} reload */
function caveatOf(agent, outcome, reload) {
  if (!outcome || endsAccess(outcome)) return null;
  if (outcome instanceof Error)
    return problem(
      new Error(`The changes of ${agent} cannot be shown. ${outcome.message}`),
      reload,
    );
  return (
    outcome.more > 0 &&
    el(
      "p.notice",
      `${agent} changed ${several(outcome.more, "more file")} than are listed. Its task has the whole patch.`,
    )
  );
}

/** @param {{path: string, columns: (Changes & {agent: string})[]}} props */
function FileAbreast({ path, columns }) {
  const [open, setOpen] = useState(() =>
    columns
      .flatMap(({ files }) => files.get(path) ?? [])
      .every(({ added, removed }) => added + removed <= MAX_OPEN_LINES),
  );
  return el(
    "section.card.changed-file",
    { "aria-label": visible(path) },
    el(
      "header",
      el(
        "button.file-name",
        { "aria-expanded": open, onClick: () => setOpen(!open) },
        icon("chevron"),
        el("code", breakable(path)),
      ),
    ),
    open &&
      el(
        "div.abreast",
        columns.map(({ agent, scope, commit, files }) =>
          el(Version, { key: scope.session, agent, scope, commit, file: files.get(path) }),
        ),
      ),
  );
}

/** One agent's diff of a file. It is not drawn again with each poll of the batch.
 * @param {{agent: string, scope: Changes["scope"], commit: string, file?: ChangedFile}} props */
const Version = ({ agent, scope, commit, file }) =>
  useMemo(
    () =>
      el(
        "div.version",
        { role: "group", "aria-label": agent },
        el(
          "div.row.pad",
          el("strong.grow.lines", agent),
          file && labelsOf(file).map((label) => badge("", label)),
          file?.oldPath && el("code.muted", "from ", breakable(file.oldPath)),
          file && counts(file),
        ),
        file
          ? el(FileBody, { scope, commit, file, comments: [], split: false, mayComment: false })
          : el("p.muted.pad", "Not changed."),
      ),
    [agent, file],
  );
