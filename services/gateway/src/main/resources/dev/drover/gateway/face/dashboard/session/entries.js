// Lays a page of turns out as the rows of a conversation. Pure.
import { agentName } from "../core/format.js";
import { keyOf } from "./items.js";
import { hasStarted } from "./reading.js";
import { sentenceOf } from "./remarks.js";

/** Queued prompts are left to the queue, by the composer.
 * @param {TurnPage} page
 * @returns {Entry[]} */
export function entriesOf(page) {
  /** @type {Map<string, string>} */
  const jobs = new Map();
  const entries = rowsOf(page.items, undefined, jobs);
  /** @type {Turn | undefined} */
  let previous;
  for (const turn of page.turns) {
    /** @param {string} kind
     * @param {string} [text] */
    const add = (kind, text) =>
      entries.push({ key: `${turn.id}/${kind}`, kind, turn, text, children: [] });
    if (turn.status === "cancelled") add("cancelled");
    if (!hasStarted(turn)) continue;
    if (turn.prompt && !turn.prompt.cause) add("prompt");
    if (turn.guest || (previous && (previous.guest || previous.agent !== turn.agent)))
      add("speaker", agentName({ agent: turn.agent, model: turn.model }));
    if (turn.seq < page.firstSeq) add("gap");
    entries.push(...rowsOf(turn.items, turn, jobs));
    previous = turn;
  }
  return entries;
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
  for (const item of items) {
    /** @type {Entry} */
    const entry = { key: `${turn?.id}/${keyOf(item)}`, kind: item.kind, turn, item, children: [] };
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
