// A session's files.
import { get, path } from "../core/api.js";
import { size, visible } from "../core/format.js";
import { here, parameter } from "../core/router.js";
import { Attachment } from "../ui/blobs.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { Code } from "../ui/markdown.js";
import { empty, loaded } from "../ui/parts.js";

export const noWorkspace = () =>
  empty("There is no workspace yet", el("p", "It is made with the first turn."));

/** Files change with each checkpoint, and by edits while it is parked.
 * @param {Session} session */
export const versionOf = (session) => (session.turn ? session.checkpoint : session.lastSeq);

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
