// Draws a diff or a source file, with line numbers, syntax colours and changed words.
import { useMemo, useState } from "preact/hooks";
import { several, visible } from "../core/format.js";
import { el } from "./dom.js";
import { isLine, linesOf, pairsOf, rowsOf } from "./hunks.js";
import { drawTokens, tokensOf } from "./syntax.js";
import { markChanges } from "./words.js";

/** @typedef {import("./hunks.js").Row} Row
 * @typedef {import("./hunks.js").Side} Side
 * @typedef {import("./syntax.js").Token} Token */

const ROWS_AT_FIRST = 400;
const MORE_ROWS = 2000;
const LINE_CHARS = 2000;
const MORE_CHARS = 50_000;

/** @param {{added: number, removed: number}} lines */
export const counts = ({ added, removed }) =>
  el("span.tally", el("span.added", `+${added}`), el("span.removed", `−${removed}`));

/** @param {string} hunks */
export const tally = (hunks) =>
  counts({ added: hunks.match(/^\+/gm)?.length ?? 0, removed: hunks.match(/^-/gm)?.length ?? 0 });

/** @param {{hunks: string, path?: string}} props the path chooses the colours */
export const Diff = ({ hunks, path = "" }) =>
  useMemo(() => el(Rows, { rows: rowsOf(hunks), path }), [hunks, path]);

/** @param {{text: string, path: string}} props */
export const Source = ({ text, path }) =>
  useMemo(() => {
    /** @type {Row[]} */
    const rows = linesOf(text).map((line, index) => ({
      kind: "context",
      text: line,
      new: index + 1,
    }));
    return el(Rows, { rows, path, layout: "source" });
  }, [text, path]);

/**
 * @typedef {object} RowsProps
 * @property {Row[]} rows
 * @property {string} path
 * @property {"unified" | "split" | "source"} [layout]
 * @property {number} [atLeast] rows are drawn
 * @property {(row: Row, side: Side) => View} [number] draws a line's number
 * @property {(row: Row) => View} [expander] draws a gap's buttons
 * @property {(row: Row) => import("preact").VNode[]} [below] what goes under a line, each with a key
 */

/** @param {RowsProps} props */
export function Rows({
  rows,
  path,
  layout = "unified",
  atLeast = 0,
  number = plainNumber,
  expander,
  below,
}) {
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const count = Math.max(limit, atLeast);
  const { shown, tokens } = useMemo(() => {
    const shown = rows.slice(0, count);
    return { shown, tokens: paint(shown, path) };
  }, [rows, path, count]);

  /** @param {Row | undefined} row
   * @param {Side[]} sides */
  const line = (row, sides) =>
    el(
      "div.diff-line",
      { class: row?.kind ?? "absent" },
      row && sides.map((side) => (row[side] ? number(row, side) : el("span.number"))),
      row && codeOf(row, tokens.get(row) ?? []),
    );
  const pairs = layout === "split" ? pairsOf(shown) : shown.map((row) => ({ old: row, new: row }));
  const drawn = pairs.flatMap((pair, index) => {
    const row = /** @type {Row} */ (pair.new ?? pair.old);
    // The old side stays as it is while an agent edits, so its numbers keep a row's elements.
    const key = pair.old?.old ? `${pair.old.kind}${pair.old.old}` : `${row.new ?? `row${index}`}`;
    if (!isLine(row)) return el("div.diff-gap", { key }, expander?.(row), gapText(row, !expander));
    return [
      layout === "split"
        ? el("div.diff-pair", { key }, line(pair.old, ["old"]), line(pair.new, ["new"]))
        : Object.assign(line(row, layout === "source" ? ["new"] : ["old", "new"]), { key }),
      ...[...new Set([pair.old, pair.new])].flatMap((each) => (each && below?.(each)) ?? []),
    ];
  });
  const highest = shown.reduce((most, row) => Math.max(most, row.old ?? 0, row.new ?? 0), 0);
  return el(
    "div.diff",
    { class: layout, style: { "--digits": String(highest).length } },
    drawn,
    rows.length > count &&
      el(
        "button.more",
        { type: "button", onClick: () => setLimit(count + MORE_ROWS) },
        `Show more of ${several(rows.length - count, "line")}`,
      ),
  );
}

/** The number is not text, so it is not copied with the code.
 * @param {Row} row
 * @param {Side} side */
export const plainNumber = (row, side) => el("span.number", { "data-line": row[side] });

/** @param {Row} row
 * @param {boolean} withCount */
const gapText = ({ count, text }, withCount) =>
  el(
    "span",
    withCount && count && `⋯ ${several(count, "line")}  `,
    visible(text.slice(0, LINE_CHARS)),
  );

/** @param {Row} row
 * @param {Token[]} tokens */
const codeOf = (row, tokens) =>
  el(
    "code",
    row.text.length > LINE_CHARS ? el(LongLine, { text: row.text }) : drawTokens(tokens),
    row.unended && el("span.unended"),
  );

/** @param {{text: string}} props */
function LongLine({ text }) {
  const [chars, setChars] = useState(LINE_CHARS);
  return [
    visible(text.slice(0, chars)),
    text.length > chars &&
      el(
        "button.more",
        { type: "button", onClick: () => setChars(chars + MORE_CHARS) },
        `Show more of ${several(text.length - chars, "character")}`,
      ),
  ];
}

/** Each line's tokens. A carriage return at its end is shown only if other lines have none.
 * @param {Row[]} rows
 * @param {string} path */
function paint(rows, path) {
  const lines = rows.filter(isLine);
  const isCrLf = lines.every((row) => row.unended || row.text.endsWith("\r"));
  /** @param {Row} row */
  const textOf = ({ text }) => (isCrLf ? text.replace(/\r$/, "") : text).slice(0, LINE_CHARS);
  /** @type {Map<Row, Token[]>} */
  const tokens = new Map();
  /** @type {Row[][]} */
  const hunks = [[]];
  for (const row of rows) isLine(row) ? hunks.at(-1)?.push(row) : hunks.push([]);
  for (const hunk of hunks)
    for (const other of hunk.some((row) => row.kind === "removed")
      ? ["added", "removed"]
      : ["removed"]) {
      const side = hunk.filter((row) => row.kind !== other);
      for (const [index, line] of tokensOf(side.map(textOf), path).entries())
        tokens.set(side[index], line);
    }
  for (const pair of pairsOf(rows))
    if (pair.old && pair.new && pair.old !== pair.new) {
      const [before, after] = markChanges(tokens.get(pair.old) ?? [], tokens.get(pair.new) ?? []);
      tokens.set(pair.old, before).set(pair.new, after);
    }
  return tokens;
}
