// Finds the words that differ between a line and the one that replaces it.
import { diffArrays } from "diff";

/** @typedef {import("./syntax.js").Token} Token */

const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|./gsu;
/** Comparing takes time in proportion to both. */
const MAX_WORDS = 400;
const MAX_EDITS = 60;
/** Lines that share less than this are two different lines, and marks would be noise. */
const MIN_SHARED = 0.4;

/** The two lines, with their changed words marked.
 * @param {Token[]} before
 * @param {Token[]} after */
export function markChanges(before, after) {
  const [was, is] = [before, after].map(
    (tokens) => /** @type {string[]} */ (textOf(tokens).match(WORD) ?? []),
  );
  const parts =
    Math.max(was.length, is.length) <= MAX_WORDS &&
    diffArrays(was, is, { maxEditLength: MAX_EDITS });
  if (!parts) return [before, after];
  const shared = parts.filter((part) => !part.added && !part.removed).flatMap(({ value }) => value);
  if (inkOf(shared) < MIN_SHARED * Math.min(inkOf(was), inkOf(is))) return [before, after];
  return [
    marked(
      before,
      parts.filter((part) => !part.added),
    ),
    marked(
      after,
      parts.filter((part) => !part.removed),
    ),
  ];
}

/** @param {Token[]} tokens */
const textOf = (tokens) => tokens.map(({ text }) => text).join("");

/** @param {string[]} words */
const inkOf = (words) => words.join("").replace(/\s/g, "").length;

/** Cuts the tokens where the parts end. Both spell the same line.
 * @param {Token[]} tokens
 * @param {import("diff").Part[]} parts */
function marked(tokens, parts) {
  /** @type {Token[]} */
  const cut = [];
  let index = 0;
  let used = 0;
  for (const { value, added, removed } of parts)
    for (let left = value.join("").length; left > 0; ) {
      const { text, colour } = tokens[index];
      const piece = text.slice(used, used + left);
      cut.push({ text: piece, colour, changed: added || removed });
      left -= piece.length;
      used += piece.length;
      if (used === text.length) [index, used] = [index + 1, 0];
    }
  return cut;
}
