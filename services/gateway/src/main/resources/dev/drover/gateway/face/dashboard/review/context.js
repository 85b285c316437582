// Fills a diff's gaps with the unchanged lines that a reader asks for.
import { several } from "../core/format.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @typedef {import("../ui/hunks.js").Row} Row
 * @typedef {{side: import("../ui/hunks.js").Side, start: number, end: number}} Range */

const STEP = 20;
const GITS_CONTEXT = 3;

/** Adds a gap for the rest of the file, unless the last hunk shows that there is none.
 * @param {Row[]} rows
 * @returns {Row[]} */
export function withRest(rows) {
  const last = rows.at(-1);
  return last?.old &&
    last.new &&
    !last.unended &&
    rows.slice(-GITS_CONTEXT).every((row) => row.kind === "context")
    ? [...rows, { kind: "gap", text: "", old: last.old + 1, new: last.new + 1 }]
    : rows;
}

/** @param {Row[]} rows
 * @param {string[]} oldLines the whole old side, which stays the same while an agent edits
 * @param {Range[]} wanted */
export const withContext = (rows, oldLines, wanted) =>
  rows.flatMap((row) => {
    if (row.kind !== "gap") return row;
    const { old = 1, new: now = 1 } = row;
    const count = Math.min(row.count ?? Infinity, oldLines.length - old + 1);
    /** @type {Row[]} */
    const filled = [];
    for (let offset = 0; offset < count; offset++) {
      const at = { old: old + offset, new: now + offset };
      const last = filled.at(-1);
      if (wanted.some(({ side, start, end }) => start <= at[side] && at[side] <= end))
        filled.push({ kind: "context", text: oldLines[at.old - 1], ...at });
      else if (last?.count) last.count++;
      else filled.push({ kind: "gap", text: "", ...at, count: 1 });
    }
    const last = filled.at(-1);
    if (last?.kind === "gap") last.text = row.text;
    return filled;
  });

/** @param {Row} gap
 * @param {boolean} isLast
 * @param {(range: Range) => void} show */
export function expander({ old: start = 1, count = Infinity }, isLast, show) {
  const end = start + count - 1;
  /** @param {number} from
   * @param {number} to
   * @param {...View} label */
  const button = (from, to, ...label) =>
    el(
      "button.link",
      { type: "button", onClick: () => show({ side: "old", start: from, end: to }) },
      ...label,
    );
  return [
    count > STEP && start > 1 && button(start, start + STEP - 1, icon("down"), `Next ${STEP}`),
    count > STEP && !isLast && button(end - STEP + 1, end, icon("up"), `Previous ${STEP}`),
    button(start, end, count === Infinity ? "Show the rest" : `Show ${several(count, "line")}`),
  ];
}
