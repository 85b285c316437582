// Ties a comment to its lines, and finds them again in a file that has changed. No DOM.

/**
 * @typedef {object} Anchor
 * @property {number} start the number of its first line
 * @property {string[]} code its lines
 * @property {string[]} before the lines above them, the nearest first
 * @property {string[]} after the lines below them
 * @typedef {(number: number) => string | undefined} Lines gives a line of one side, if it is known
 */

const MAX_LINES = 100;
const NEIGHBOURS = 3;
const LINE_CHARS = 2000;

/** @param {Anchor} anchor */
export const endOf = ({ start, code }) => start + code.length - 1;

/** @param {Anchor} anchor */
export const rangeOf = (anchor) =>
  anchor.code.length > 1 ? `lines ${anchor.start}-${endOf(anchor)}` : `line ${anchor.start}`;

/** The first line of the longest range that can end at this one.
 * @param {Lines} lines
 * @param {number} end */
export const earliestStart = (lines, end) => end + 1 - run(lines, end, -1, MAX_LINES).length;

/** @param {Lines} lines
 * @param {number} from
 * @param {number} end
 * @returns {Anchor} */
export function anchorAt(lines, from, end) {
  const start = Math.max(from, earliestStart(lines, end));
  return {
    start,
    code: run(lines, start, 1, end - start + 1),
    before: run(lines, start - 1, -1, NEIGHBOURS),
    after: run(lines, end + 1, 1, NEIGHBOURS),
  };
}

/** @param {Anchor} anchor
 * @param {Lines} lines */
export const holds = ({ start, code }, lines) => shared(code, lines, start, 1) === code.length;

/**
 * Where the code is now: the one place that has it, with more of its neighbours than any other.
 * Code that has lost all its neighbours, or is as likely to be elsewhere, is not found.
 * @param {Anchor} anchor
 * @param {string[]} file
 */
export function relocate({ code, before, after }, file) {
  /** @type {Lines} */
  const lines = (number) => file[number - 1];
  let best = {
    starts: /** @type {number[]} */ ([]),
    score: before.length + after.length > 0 ? 1 : 0,
  };
  for (let start = 1; start <= file.length; start++) {
    if (shared(code, lines, start, 1) < code.length) continue;
    const score =
      shared(before, lines, start - 1, -1) + shared(after, lines, start + code.length, 1);
    if (score > best.score) best = { starts: [], score };
    if (score === best.score) best.starts.push(start);
  }
  const [start, ...others] = best.starts;
  return start && others.length === 0 ? anchorAt(lines, start, start + code.length - 1) : undefined;
}

/** @param {string | undefined} line */
const quoted = (line) =>
  line && line.length > LINE_CHARS
    ? `${line.slice(0, LINE_CHARS).replace(/[\ud800-\udbff]$/, "")}…`
    : line;

/** Up to `most` known lines, from one on.
 * @param {Lines} lines
 * @param {number} from
 * @param {1 | -1} step
 * @param {number} most */
function run(lines, from, step, most) {
  const found = [];
  while (found.length < most) {
    const line = quoted(lines(from + step * found.length));
    if (line === undefined) break;
    found.push(line);
  }
  return found;
}

/** How many of the expected lines are there, before the first that is not.
 * @param {string[]} expected
 * @param {Lines} lines
 * @param {number} from
 * @param {1 | -1} step */
function shared(expected, lines, from, step) {
  const differs = expected.findIndex((line, index) => line !== quoted(lines(from + step * index)));
  return differs < 0 ? expected.length : differs;
}
