// One text file's diff, with its comments under their lines.
import { useMemo, useRef, useState } from "preact/hooks";
import { randomId } from "../core/write-keys.js";
import { plainNumber, Rows } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { isLine } from "../ui/hunks.js";
import { problem } from "../ui/parts.js";
import { anchorAt, earliestStart, endOf, holds } from "./anchor.js";
import { CommentCard, focusComment } from "./comment-card.js";
import { addComment, followFile, updateComment } from "./comments.js";
import { expander, withContext, withRest } from "./context.js";
import { useLinePicker } from "./line-picker.js";
import { contentRoute, fingerprintOf, readLines, readRows } from "./reads.js";

/**
 * @typedef {import("../ui/hunks.js").Row} Row
 * @typedef {import("../ui/hunks.js").Side} Side
 * @typedef {import("./comments.js").LineComment} LineComment
 * @typedef {object} FileProps
 * @property {import("./reads.js").Scope} scope
 * @property {string} commit that the old side is of
 * @property {ChangedFile} file
 * @property {LineComment[]} comments
 * @property {boolean} split
 * @property {boolean} mayComment
 */

/** @param {FileProps & {placeholder: View}} props */
export function FileDiff(props) {
  const { scope, file, placeholder } = props;
  const { data, error, reload } = useResource(
    file.path,
    async (unwanted) => {
      const rows = await readRows(scope, file, unwanted);
      // So that the comments move in the same frame as their lines.
      await followFile(scope, file, unwanted);
      return { rows, file };
    },
    { version: file.fingerprint ?? file },
  );
  return [
    problem(error, reload),
    data ? el(CommentedRows, { ...props, ...data }) : !error && placeholder,
  ];
}

/** @param {FileProps & {rows: Row[]}} props */
function CommentedRows(props) {
  const { scope, file, comments, split, mayComment } = props;
  const { rows, lines, show, context } = useExpanded(props);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const placed = comments.filter((each) => !each.outdated && holds(each, lines[each.side]));
  const apart = comments.filter((each) => !placed.includes(each));

  const picker = useLinePicker((side, start, end, extending) => {
    const open = placed.findLast(
      (each) => each.editing && each.side === side && (extending || endOf(each) === end),
    );
    const id = open?.id ?? randomId();
    focusComment(id);
    if (open)
      updateComment(
        open,
        anchorAt(lines[side], Math.min(start, open.start), Math.max(end, endOf(open))),
      );
    else
      addComment({
        id,
        scope,
        path: file.path,
        oldPath: file.oldPath,
        side,
        fingerprint: fingerprintOf(file),
        text: "",
        editing: true,
        ...anchorAt(lines[side], start, end),
      });
  });

  const first = rows.find(isLine);
  /** Only one number is a stop for Tab. The arrow keys reach the others.
   * @param {Row} row
   * @param {Side} side */
  function number(row, side) {
    const line = Number(row[side]);
    const isChosen = placed.some(
      (each) => each.side === side && each.start <= line && line <= endOf(each),
    );
    return el("button.number", {
      type: "button",
      class: isChosen && "chosen",
      tabIndex: row === first && side === (row.new ? "new" : "old") ? 0 : -1,
      "aria-label": `Comment on ${side} line ${line}`,
      "data-side": side,
      "data-line": line,
    });
  }

  /** @param {Row} row */
  const endingAt = (row) => placed.filter((each) => isLine(row) && row[each.side] === endOf(each));
  /** @param {LineComment} comment */
  function card(comment) {
    const [side, end] = [lines[comment.side], endOf(comment)];
    return el(CommentCard, {
      key: comment.id,
      comment,
      starts: {
        earliest: earliestStart(side, end),
        set: (start) => updateComment(comment, anchorAt(side, start, end)),
      },
      onGone: () =>
        /** @type {HTMLElement | null | undefined} */ (
          box.current?.querySelector(`[data-side=${comment.side}][data-line="${end}"]`)
        )?.focus(),
    });
  }

  return el(
    "div",
    { ref: box, ...picker },
    apart.map((comment) => el(CommentCard, { key: comment.id, comment, quotes: true })),
    context.error &&
      problem(new Error(`More lines cannot be shown. ${context.error.message}`), context.reload),
    rows.length === 0 && el("p.muted.pad", "No line has changed."),
    el(Rows, {
      rows,
      path: file.path,
      layout: split && file.status !== "added" && file.status !== "deleted" ? "split" : "unified",
      atLeast: placed.length > 0 ? rows.findLastIndex((row) => endingAt(row).length > 0) + 4 : 0,
      number: mayComment ? number : plainNumber,
      expander: (row) => row.kind === "gap" && expander(row, row === rows.at(-1), show),
      below: (row) => endingAt(row).map(card),
    }),
  );
}

/** The rows, with the unchanged lines that were asked for or have a comment.
 * @param {FileProps & {rows: Row[]}} props */
function useExpanded({ scope, commit, file, comments, rows: hunks }) {
  const [asked, setAsked] = useState(/** @type {import("./context.js").Range[]} */ ([]));
  const inHunks = useMemo(() => linesIn(hunks), [hunks]);
  const commented = comments
    .filter((each) => !each.outdated && !holds(each, inHunks[each.side]))
    .map((each) => ({ side: each.side, start: each.start - 1, end: endOf(each) + 1 }));
  const route = asked.length + commented.length > 0 ? contentRoute(scope, file, "old") : "";
  const context = useResource(`${commit} ${route}`, async (unwanted) =>
    route ? readLines(route, unwanted) : undefined,
  );
  const expanded = useMemo(() => {
    const rows = context.data
      ? withContext(withRest(hunks), context.data, [...asked, ...commented])
      : withRest(hunks);
    return { rows, lines: linesIn(rows) };
  }, [hunks, context.data, asked, JSON.stringify(commented)]);
  /** @param {import("./context.js").Range} range */
  const show = (range) => setAsked([...asked, range]);
  return { ...expanded, show, context };
}

/** @param {Row[]} rows */
function linesIn(rows) {
  /** @param {Side} side */
  const of = (side) => {
    const texts = new Map(rows.filter(isLine).map((row) => [row[side], row.text]));
    return (/** @type {number} */ number) => texts.get(number);
  };
  return { old: of("old"), new: of("new") };
}
