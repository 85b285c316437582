// Lays a page of turns out as the rows of a conversation. Pure.
import { agentName, several, shortened } from "../core/format.js";
import { keyOf } from "./items.js";
import { hasStarted } from "./reading.js";
import { sentenceOf } from "./remarks.js";

/** Queued prompts are left to the queue, by the composer.
 * @param {TurnPage} page
 * @param {Session} session
 * @returns {Entry[]} */
export function entriesOf(page, { importedFrom }) {
  /** @type {Map<string, string>} */
  const jobs = new Map();
  const entries = rowsOf(page.items, undefined, jobs);
  /** @type {Turn | undefined} */
  let previous;
  for (const turn of page.turns) {
    /** @param {string} kind
     * @param {string} [text] */
    const add = (kind, text) =>
      entries.push({
        key: `${turn.id}/${kind}`,
        kind,
        turn,
        text,
        takenBack: turn.takenBack,
        children: [],
      });
    if (turn.status === "cancelled") add("cancelled");
    if (!hasStarted(turn)) continue;
    if (turn.prompt && !turn.prompt.cause) add("prompt");
    if (turn.guest || (previous && (previous.guest || previous.agent !== turn.agent)))
      add("speaker", agentName({ agent: turn.agent, model: turn.model }));
    if (turn.seq < page.firstSeq) add("gap");
    entries.push(...rowsOf(turn.items, turn, jobs));
    previous = turn;
  }
  describeRewinds(entries, page.turns);
  if (importedFrom) markImport(entries, importedFrom);
  return entries;
}

/** Adds a remark after the last imported turn, if that is in view.
 * @param {Entry[]} entries
 * @param {NonNullable<Session["importedFrom"]>} origin */
function markImport(entries, { turns, directory, until }) {
  const last = entries.findLastIndex(
    ({ item }) => item?.kind === "end" && Date.parse(item.time) === Date.parse(until),
  );
  const text = `Imported from the agent's plain CLI: ${several(turns, "turn")} in ${directory}`;
  if (last >= 0) entries.splice(last + 1, 0, { key: "import", kind: "import", text, children: [] });
}

/** Names each rewind's turn by its prompt, if that is in view.
 * @param {Entry[]} entries
 * @param {Turn[]} turns */
function describeRewinds(entries, turns) {
  const rewinds = entries.filter(({ item }) => item?.type === "session.rewound");
  for (const entry of rewinds) {
    const { turn, number } = /** @type {EventOf<"session.rewound">["data"]} */ (
      entry.item?.data ?? {}
    );
    const prompt = turns.find(({ id }) => id === turn)?.prompt;
    if (prompt)
      entry.text = entry.text?.replace(`turn ${turn}`, () => `“${shortened(prompt.text, 60)}”`);
    if (entry === rewinds.at(-1)) entry.undoes = number;
  }
}

/** @param {TurnItem[]} items
 * @param {Turn | undefined} turn
 * @param {Map<string, string>} jobs */
function rowsOf(items, turn, jobs) {
  /** @type {Entry[]} */
  const rows = [];
  /** The outermost call of each call.
   * @type {Map<string | undefined, Entry>} */
  const owners = new Map();
  const asking = items.filter(({ status }) => status === "open").map((item) => item.request?.call);
  // What follows a turn's end, such as the rewind itself, is no part of that turn.
  let takenBack = turn?.takenBack;
  for (const item of items) {
    /** @type {Entry} */
    const entry = {
      key: `${turn?.id}/${keyOf(item)}`,
      kind: item.kind,
      turn,
      item,
      takenBack,
      children: [],
    };
    if (item.kind === "end") takenBack = undefined;
    // A subagent's calls go under the call that started it, however deep they are.
    const owner = item.tool?.parent ? owners.get(item.tool.parent) : undefined;
    if (item.kind === "tool") {
      owners.set(item.id, owner ?? entry);
      entry.text = item.status === "running" && asking.includes(item.id) ? "waiting" : item.status;
    } else if (item.type === "mcp.failed") entry.kind = "mcpFailure";
    else if (item.type === "network.denied" || item.type === "budget.warning")
      entry.kind = "warning";
    else if (item.kind === "remark") entry.text = sentenceOf(item, jobs);
    if (item.type === "job.started") {
      const { id, title } = /** @type {EventOf<"job.started">["data"]} */ (item.data);
      jobs.set(id, title);
    }
    (owner?.children ?? rows).push(entry);
  }
  return rows;
}
