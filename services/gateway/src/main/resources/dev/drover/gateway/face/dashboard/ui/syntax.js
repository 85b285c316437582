// Colours source code as tokens of plain text, so that none of it is ever parsed as HTML.
import { visible } from "../core/format.js";
import { el } from "./dom.js";

/** More text stays plain, as does a longer line. Colouring them could hold the page up. */
const MAX_CHARS = 300_000;
const MAX_LINE_CHARS = 1000;
const MARKUP = /<span class="([^"]*)">|(<\/span>)|([^<]+)/g;
/** @type {Record<string, string>} */
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** @typedef {{text: string, colour?: string, changed?: boolean}} Token */

/** Each line's tokens. The lines follow each other in the file.
 * @param {string[]} lines
 * @param {string} path its ending names the language
 * @returns {Token[][]} */
export function tokensOf(lines, path) {
  const language = path.split(/[./]/).at(-1) ?? "";
  const plain = lines.map((text) => [{ text }]);
  if (!hljs.getLanguage(language)) return plain;
  let chars = 0;
  const source = lines
    .map((line) => (line.length > MAX_LINE_CHARS ? "" : line))
    .filter((line) => {
      chars += line.length + 1;
      return chars <= MAX_CHARS;
    });
  const coloured = linesOf(
    hljs.highlight(source.join("\n"), { language, ignoreIllegals: true }).value,
  );
  return plain.map((line, index) => (source[index] ? coloured[index] : line));
}

/** @param {string} markup from highlight.js, whose spans nest and cross lines */
function linesOf(markup) {
  /** @type {Token[][]} */
  const lines = [[]];
  const open = [];
  for (const [, begins, ends, escaped] of markup.matchAll(MARKUP)) {
    if (ends) open.pop();
    else if (escaped === undefined) open.push(begins);
    else
      for (const [index, text] of escaped
        .replace(/&[#\w]+;/g, (entity) => ENTITIES[entity])
        .split("\n")
        .entries()) {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, colour: open.at(-1) });
      }
  }
  return lines;
}

/** @param {Token[]} tokens */
export const drawTokens = (tokens) =>
  tokens.map(({ text, colour, changed }) =>
    colour || changed
      ? el(changed ? "mark" : "span", { class: colour }, visible(text))
      : visible(text),
  );
