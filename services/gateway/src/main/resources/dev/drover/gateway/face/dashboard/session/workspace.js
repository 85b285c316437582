// A session's changes and its files.
import { bytes, get, path } from "../core/api.js";
import { several, size, visible } from "../core/format.js";
import { here, parameter } from "../core/router.js";
import { Attachment, download } from "../ui/blobs.js";
import { Diff, filesOf, notesOf, tally } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { Code } from "../ui/markdown.js";
import { empty, loaded } from "../ui/parts.js";

const PATCH_BYTES = 4 << 20;
const MAX_FILES = 200;
const OPEN_FILES = 20;

export const noWorkspace = () =>
  empty("There is no workspace yet", el("p", "It is made with the first turn."));

/** Files change with each checkpoint, and by edits while it is parked.
 * @param {Session} session */
const versionOf = (session) => (session.turn ? session.checkpoint : session.lastSeq);

/** The session's changes against its current base, or those of the turn that the address names.
 * @param {{session: Session}} props */
export function Changes({ session }) {
  const turn = parameter("turn");
  return [
    turn &&
      el(
        "div.row",
        el("span.grow.muted", "Only turn ", el("code", visible(turn))),
        el("a", { href: here({ turn: "" }) }, "Show the whole session"),
      ),
    el(Patch, { session, turn }),
  ];
}

/** @param {{session: Session, turn: string}} props */
function Patch({ session, turn }) {
  const route = turn
    ? path`/v1/sessions/${session.id}/patch?turn=${turn}`
    : path`/v1/sessions/${session.id}/patch?base=current`;
  const patch = useResource(
    route,
    async (unwanted) => {
      const whole = await bytes(route, unwanted);
      const start = await whole.slice(0, PATCH_BYTES).text();
      return { bytes: whole.size, files: filesOf(start), notes: notesOf(start) };
    },
    { version: turn || versionOf(session) },
  );
  return loaded(patch, ({ bytes, files, notes }) =>
    bytes === 0
      ? empty("No changes", el("p", `The ${turn ? "turn" : "session"} has changed no file.`))
      : [
          el(
            "div.row",
            el(
              "span.grow.muted",
              bytes > PATCH_BYTES || files.length > MAX_FILES
                ? `The start of a patch of ${size(bytes)}`
                : `${several(files.length + notes.length, "file")} changed`,
            ),
            el("button.small", { onClick: patch.reload }, "Refresh"),
            el(
              "button.small",
              { onClick: () => download(route, `${session.id}.patch`).catch(patch.reload) },
              icon("down"),
              "Patch",
            ),
          ),
          notes.slice(0, MAX_FILES).map((note) => el("p.muted", visible(note))),
          files
            .slice(0, MAX_FILES)
            .map(({ name, hunks, binary }, index) =>
              el(
                "details.card.tool",
                { key: name, open: index < OPEN_FILES },
                el("summary", icon("read"), el("code.subject", visible(name)), tally(hunks)),
                hunks
                  ? el(Diff, { hunks })
                  : el("p.muted.pad", binary ? "A binary file." : "No line has changed."),
              ),
            ),
        ],
  );
}

/** @param {{session: Session}} props */
export function Files({ session }) {
  const place = parameter("path");
  const route = path`/v1/sessions/${session.id}/files?path=${place}`;
  const file = useResource(
    route,
    (unwanted) => /** @type {Promise<FileView>} */ (get(route, unwanted)),
    {
      version: versionOf(session),
    },
  );
  const parts = place.split("/").filter(Boolean);
  return [
    el(
      "nav.crumbs",
      { "aria-label": "Path" },
      el("a", { href: here({ path: "" }) }, "workspace"),
      parts.map((part, index) => [
        " / ",
        el("a", { href: here({ path: parts.slice(0, index + 1).join("/") }) }, visible(part)),
      ]),
    ),
    loaded(file, ({ entries, more, content, text }) => {
      if (content) return el(Attachment, { file: { ...content, name: parts.at(-1) } });
      if (!entries) return el(Code, { text: text ?? "", language: place.split(".").at(-1) ?? "" });
      if (entries.length === 0) return empty("This folder is empty");
      const folders = (/** @type {FileView} */ entry) => Number(entry.type === "directory");
      return el(
        "ul.card.list",
        entries
          .toSorted((a, b) => folders(b) - folders(a))
          .map((entry) =>
            el(
              "li",
              el(
                "a.line",
                { href: here({ path: [...parts, entry.path].join("/") }) },
                icon(folders(entry) ? "folder" : "read"),
                el("span.subject", visible(entry.path)),
                entry.type === "file" && el("span.muted", size(entry.bytes)),
              ),
            ),
          ),
        more && el("li.pad.muted", "The folder holds more than is listed."),
      );
    }),
  ];
}
