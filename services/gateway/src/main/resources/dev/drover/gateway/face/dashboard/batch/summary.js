// A batch and its items in a few words, as the list, the grid and a race all show them.
import { reworded } from "../core/advice.js";
import { several, spending, visible } from "../core/format.js";
import { evidenceOf } from "../session/task.js";
import { counts } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { badge } from "../ui/parts.js";

/** In the order of the progress bar. */
export const COUNTED = /** @type {const} */ ([
  "succeeded",
  "failed",
  "cancelled",
  "running",
  "queued",
  "held",
]);

/** @type {Record<string, string | undefined>} */
const TONES = { held: "parked", publishing: "running" };

/** How many items do each piece of work.
 * @param {Batch} batch */
export const widthOf = ({ agents }) => Math.max(1, agents.length);

/** Whether several agents do its one piece of work.
 * @param {Batch} batch */
export const isRace = ({ agents, counts }) => agents.length > 1 && counts.total === agents.length;

/** @param {Batch} batch
 * @param {BatchItem} item */
export const agentOf = ({ agents }, { index, agent = "" }) =>
  visible(agents[index % agents.length] ?? agent);

/** @param {BatchItem} item */
export const hasEnded = ({ status }) => ["succeeded", "failed", "cancelled"].includes(status);

/** @param {Batch} batch */
export const batchBadge = ({ status }) => badge(TONES[status] ?? status, status);

/** @param {BatchItem} item */
export const itemBadge = ({ status }) =>
  badge(TONES[status] ?? status, status === "waiting" ? "needs a person" : status);

/** @param {Batch["counts"]} counts */
export const progressOf = ({ total, succeeded, failed, cancelled }) =>
  [
    `${succeeded} of ${total} succeeded`,
    failed > 0 && `${failed} failed`,
    cancelled > 0 && `${cancelled} cancelled`,
  ]
    .filter(Boolean)
    .join(", ");

/** Only decoration: `progressOf` says it in words.
 * @param {Batch["counts"]} counts */
export const progressBar = (counts) =>
  el(
    "div.meter.progress",
    { "aria-hidden": "true" },
    COUNTED.map((status) =>
      el("i", { "data-status": status, style: { flexGrow: counts[status] } }),
    ),
  );

/** Its check, its cost and the size of its change.
 * @param {BatchItem} item */
export function factsOf(item) {
  const { usage, changes, runs, published } = item;
  return el(
    "p.facts",
    evidenceOf(item),
    runs > 1 && el("span", `run ${runs}`),
    spending(usage) && el("span", spending(usage)),
    changes &&
      el(
        "span",
        changes.files > 0 ? [`${several(changes.files, "file")} `, counts(changes)] : "no changes",
      ),
    published && el("span", publishedInWords(published)),
  );
}

/** @param {Api["Published"]} published */
export const publishedInWords = ({ pushed, branch }) =>
  `${pushed ? "pushed" : "committed"} to ${visible(branch)}`;

/** Why it has failed, or what it waits for.
 * @param {BatchItem} item */
export function detailOf({ error, reason, status }) {
  const text = error?.message ?? reason;
  return (
    text && el("p.detail", { class: status === "failed" ? "failure" : "" }, visible(reworded(text)))
  );
}
