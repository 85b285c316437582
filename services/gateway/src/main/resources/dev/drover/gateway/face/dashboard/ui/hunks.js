// Reads the hunks of a unified diff as rows. No DOM.

/**
 * @typedef {"old" | "new"} Side
 * @typedef {object} Row
 * @property {"context" | "added" | "removed" | "gap" | "note"} kind a gap stands for the lines between two hunks
 * @property {string} text without its sign. A gap has the heading of the hunk below it.
 * @property {number} [old] its number on the old side, or that of a gap's first line
 * @property {number} [new] the same on the new side
 * @property {number} [count] of a gap's lines, if that is known
 * @property {boolean} [unended] the file ends here, with no newline
 */

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/s;

/** An agent's diff may lack the headers, and its rows then have no numbers.
 * @param {string} hunks
 * @returns {Row[]} */
export function rowsOf(hunks) {
  /** @type {Row[]} */
  const rows = [];
  let numbered = false;
  const next = { old: 1, new: 1 };
  /** @param {Side} side */
  const take = (side) => (numbered ? next[side]++ : undefined);
  for (const line of linesOf(hunks)) {
    const header = line.match(HEADER);
    const text = line.slice(1);
    if (header) {
      // An empty range names the line before it.
      const old = Number(header[1]) + Number(header[2] === "0");
      if (old > next.old)
        rows.push({ kind: "gap", text: header[5], ...next, count: old - next.old });
      next.old = old;
      next.new = Number(header[3]) + Number(header[4] === "0");
      numbered = true;
    } else if (line[0] === "+") rows.push({ kind: "added", text, new: take("new") });
    else if (line[0] === "-") rows.push({ kind: "removed", text, old: take("old") });
    else if (line[0] === " " || line === "")
      rows.push({ kind: "context", text, old: take("old"), new: take("new") });
    else if (line.startsWith("\\ No newline") && rows.length > 0)
      rows[rows.length - 1].unended = true;
    else rows.push({ kind: "note", text: line.replace(/^\\ /, "") });
  }
  return rows;
}

/** @param {string} text */
export const linesOf = (text) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** @param {Row} row */
export const isLine = (row) => row.kind !== "gap" && row.kind !== "note";

/** Puts each removed line beside the added one that replaces it. Any other row is on both sides.
 * @param {Row[]} rows */
export function pairsOf(rows) {
  /** @type {{old?: Row, new?: Row}[]} */
  const pairs = [];
  let unpaired = 0;
  for (const row of rows) {
    if (row.kind === "removed") pairs.push({ old: row });
    else if (row.kind === "added" && unpaired < pairs.length) pairs[unpaired++].new = row;
    else unpaired = pairs.push(row.kind === "added" ? { new: row } : { old: row, new: row });
  }
  return pairs;
}
