// Writes a review as one prompt. No DOM.
import { several } from "../core/format.js";
import { rangeOf } from "./anchor.js";
import { nameOn } from "./reads.js";

/** @typedef {import("./comments.js").LineComment} LineComment */

const SIDES = { old: "old side (before the change)", new: "new side (after the change)" };

/** @param {LineComment[]} comments
 * @param {string} remark on the whole change */
export const promptOf = (comments, remark) =>
  [
    `Please address this review of your changes, with ${several(comments.length, "line comment")}.`,
    remark.trim(),
    "Each comment names its file from the top of the repository, and quotes the code that it is about.",
    ...comments.flatMap((comment, index) => [
      `## ${index + 1}. ${nameOn(comment, comment.side)}, ${rangeOf(comment)}, ${SIDES[comment.side]}`,
      caveatOf(comment),
      fenced(comment.code.join("\n")),
      comment.text,
    ]),
  ]
    .filter(Boolean)
    .join("\n\n");

/** @param {LineComment} comment */
function caveatOf({ outdated, scope, oldPath, path, side }) {
  return [
    side === "old" && oldPath && `The file is now ${path}.`,
    outdated && "Outdated: this code has changed since the comment was written.",
    scope.turn &&
      "The line numbers are those of one turn's diff, and later edits may have moved the code.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** No run of backticks in the code can end it.
 * @param {string} code */
function fenced(code) {
  const fence = "`".repeat(
    (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1,
  );
  return `${fence}\n${code}\n${fence}`;
}
