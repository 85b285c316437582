// A session's files.
import { bytes, get, path } from "../core/api.js";
import { size, visible } from "../core/format.js";
import { here, parameter } from "../core/router.js";
import { Attachment } from "../ui/blobs.js";
import { Source } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, loaded } from "../ui/parts.js";
import { Picture, pictureType } from "../ui/picture.js";
import { useWorkspace } from "./live.js";

export const noWorkspace = () =>
  empty("There is no workspace yet", el("p", "It is made with the first turn."));

/** Of a longer source, only the start is shown. */
const MAX_SOURCE_BYTES = 4 << 20;
/** A larger file is only offered for download. */
const MAX_SHOWN_BYTES = 16 << 20;

/** @param {{session: Session}} props */
export function Files({ session }) {
  const place = parameter("path");
  const route = path`/v1/sessions/${session.id}/files?path=${place}`;
  const file = useWorkspace(
    session,
    route,
    (unwanted) => /** @type {Promise<FileView>} */ (get(route, unwanted)),
    // Each reading of a large file leaves a copy in the blob store.
    { isWatched: ({ content }) => !content },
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
      if (content)
        return el(LargeFile, { key: place, file: { ...content, name: parts.at(-1) }, place });
      if (!entries) return text ? sourceOf(text, place) : empty("This file is empty");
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

/** HTML and SVG are sources too, so they never run.
 * @param {string} text
 * @param {string} place */
const sourceOf = (text, place) =>
  el("div.card.source-file", { key: place }, el(Source, { text, path: place }));

/** A file that came as a blob: a picture, a long source, or neither.
 * @param {{file: BlobRef, place: string}} props */
function LargeFile({ file, place }) {
  const shown = useResource(
    place,
    async (unwanted) => {
      if (file.bytes > MAX_SHOWN_BYTES)
        return el("p.muted", `Only files of up to ${size(MAX_SHOWN_BYTES)} are shown.`);
      const content = await bytes(path`/v1/blobs/${file.blob}`, unwanted);
      if (pictureType(place))
        return el(Picture, { content, name: place, label: visible(file.name ?? "") });
      const text = await content.slice(0, MAX_SOURCE_BYTES).text();
      if (text.includes("\0")) return el("p.muted", "A binary file.");
      return [
        content.size > MAX_SOURCE_BYTES &&
          el("p.notice", `Only its first ${size(MAX_SOURCE_BYTES)} are shown.`),
        sourceOf(text, place),
      ];
    },
    { version: file.blob },
  );
  return [el(Attachment, { file }), loaded(shown, (view) => view)];
}
