import { useState } from "preact/hooks";
import { several, visible } from "../core/format.js";
import { el } from "./dom.js";

const LINES_AT_ONCE = 300;
const LINE_CHARS = 2000;

/** The files of a patch from git.
 * @param {string} patch */
export const filesOf = (patch) =>
  patch
    .split(/^diff --git /m)
    .slice(1)
    .map((part) => {
      const start = part.search(/^@@/m);
      const header = start < 0 ? part : part.slice(0, start);
      const renamed = header.match(/^rename from (.*)\nrename to (.*)$/m);
      // Unless it was renamed, the first line holds the same name twice, as a/NAME b/NAME.
      const names = part.slice(0, part.indexOf("\n"));
      const name = renamed
        ? `${renamed[1]} → ${renamed[2]}`
        : names.slice(0, (names.length - 1) / 2).replace(/^("?)a\//, "$1");
      return {
        name,
        labels: labelsOf(header),
        hunks: start < 0 ? "" : part.slice(start),
        binary: start < 0 && part.includes("GIT binary patch"),
      };
    });

/** What happened to a file, apart from a change of its lines.
 * @param {string} header */
function labelsOf(header) {
  const mode = header.match(/^old mode (\d+)\nnew mode (\d+)$/m);
  return [
    /^new file mode /m.test(header) && "added",
    /^deleted file mode /m.test(header) && "deleted",
    /^rename from /m.test(header) && "renamed",
    mode && `mode ${mode[1].slice(-3)} → ${mode[2].slice(-3)}`,
  ].filter((label) => typeof label === "string");
}

/** The lines above a patch, which name the files that it leaves out.
 * @param {string} patch */
export const notesOf = (patch) => patch.split(/^diff --git /m, 1)[0].match(/Left out.*/g) ?? [];

/** @param {string} hunks */
export const tally = (hunks) =>
  el(
    "span.tally",
    el("span.added", `+${hunks.match(/^\+/gm)?.length ?? 0}`),
    el("span.removed", `−${hunks.match(/^-/gm)?.length ?? 0}`),
  );

/** @param {{hunks: string}} props */
export function Diff({ hunks }) {
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const lines = hunks.replace(/\n$/, "").split("\n");
  /** @type {Record<string, string>} */
  const classes = { "+": "added", "-": "removed", "@": "hunk" };
  return [
    el(
      "pre.diff",
      { tabIndex: 0 },
      el(
        "code",
        lines
          .slice(0, shown)
          .map((line) =>
            el(
              "span",
              { class: classes[line[0]] },
              `${visible(line.slice(0, LINE_CHARS))}${line.length > LINE_CHARS ? "…" : ""}\n`,
            ),
          ),
      ),
    ),
    lines.length > shown &&
      el(
        "button.more",
        { onClick: () => setShown(shown + 10 * LINES_AT_ONCE) },
        `Show more of ${several(lines.length - shown, "line")}`,
      ),
  ];
}
