// One changed file: its heading, and below that its diff or its pictures.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { several, visible } from "../core/format.js";
import { counts } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { badge, loaded } from "../ui/parts.js";
import { Picture, pictureType } from "../ui/picture.js";
import { CommentCard } from "./comment-card.js";
import { FileDiff } from "./file-diff.js";
import { contentRoute, fingerprintOf, nameOn, readBytes } from "./reads.js";
import { breakable } from "./tree.js";

/** @typedef {import("./file-diff.js").FileProps} FileProps */

/** @type {Record<string, string>} */
const KINDS = { 100755: "executable", 120000: "link", 160000: "submodule" };
const MAX_RESERVED_LINES = 40;

/**
 * @param {FileProps & {open: boolean, setOpen: (open: boolean) => void, viewed?: string, setViewed: (viewed: boolean) => void, jump?: object}} props
 * `viewed` is the fingerprint that was marked. Each new `jump` brings the file into view.
 */
export function FileSection({ open, setOpen, viewed, setViewed, jump, ...props }) {
  const { file, comments, commit, split, mayComment } = props;
  const section = useRef(/** @type {HTMLElement | null} */ (null));
  const isViewed = viewed === fingerprintOf(file);
  useLayoutEffect(() => {
    if (!jump) return;
    section.current?.scrollIntoView();
    section.current?.querySelector("button")?.focus({ preventScroll: true });
  }, [jump]);
  /** @param {boolean} opens */
  function toggle(opens) {
    // Its heading sticks to the top, and must stay there when the lines above it go.
    const heading = section.current?.firstElementChild?.getBoundingClientRect().top ?? 0;
    if (heading > (section.current?.getBoundingClientRect().top ?? 0) + 2)
      section.current?.scrollIntoView();
    setOpen(opens);
  }
  const body = useMemo(
    () => open && el(FileBody, props),
    [open, file, commit, split, mayComment, JSON.stringify(comments)],
  );
  return el(
    "section.card.changed-file",
    { ref: section, "aria-label": visible(file.path) },
    el(
      "header",
      el(
        "button.file-name",
        { type: "button", "aria-expanded": open, onClick: () => toggle(!open) },
        icon("chevron"),
        el("code", breakable(file.oldPath ? `${file.oldPath} → ${file.path}` : file.path)),
      ),
      labelsOf(file).map((label) => badge("", label)),
      comments.length > 0 && badge("pending", several(comments.length, "comment")),
      viewed && !isViewed && badge("waiting", "changed since viewed"),
      file.added + file.removed > 0 && counts(file),
      el(
        "label.option",
        el("input", {
          type: "checkbox",
          checked: isViewed,
          onChange: () => {
            setViewed(!isViewed);
            toggle(isViewed);
          },
        }),
        "Viewed",
      ),
    ),
    body,
  );
}

/** What happened to a file, apart from a change of its lines.
 * @param {ChangedFile} file */
export function labelsOf({ status, binary, omitted, oldMode = "100644", mode = "100644" }) {
  const isOneSided = status === "added" || status === "deleted";
  const hasNewMode = !isOneSided && oldMode !== mode;
  const areFiles = oldMode.startsWith("100") && mode.startsWith("100");
  return [
    (isOneSided || status === "renamed") && status,
    hasNewMode && areFiles && `mode ${oldMode.slice(3)} → ${mode.slice(3)}`,
    hasNewMode && !areFiles && `${KINDS[oldMode] ?? "file"} → ${KINDS[mode] ?? "file"}`,
    !hasNewMode && (status === "mode" ? "new mode" : KINDS[status === "deleted" ? oldMode : mode]),
    omitted ? "left out" : binary && "binary",
  ].filter(Boolean);
}

/** Nothing is loaded until it has come near the screen.
 * @param {FileProps} props */
export function FileBody(props) {
  const { file, comments } = props;
  const [isNear, setNear] = useState(false);
  const hasLines = file.added + file.removed > 0;
  const hasPictures = file.binary && !file.omitted && pictureType(file.path);
  const placeholder = el(Placeholder, {
    lines: file.added + file.removed,
    onNear: () => setNear(true),
  });
  if (hasLines) return isNear ? el(FileDiff, { ...props, placeholder }) : placeholder;
  return [
    comments.map((comment) =>
      el(CommentCard, { key: comment.id, comment, quotes: true, outdated: true }),
    ),
    !hasPictures
      ? el("p.muted.pad", visible(whyNoLines(file)))
      : !isNear
        ? placeholder
        : el(
            "div.pictures",
            file.status !== "added" &&
              el(SidePicture, { ...props, side: /** @type {const} */ ("old") }),
            file.status !== "deleted" &&
              el(SidePicture, { ...props, side: /** @type {const} */ ("new") }),
          ),
  ];
}

/** @param {ChangedFile} file */
function whyNoLines({ omitted, binary, status }) {
  if (omitted) return `Left out, as ${omitted}.`;
  if (status === "mode") return "Only its mode has changed.";
  if (binary) return "A binary file, or one above 16 MiB. The patch holds it.";
  return status === "added" || status === "deleted" ? "An empty file." : "No line has changed.";
}

/** Takes about the room that the diff will.
 * @param {{lines: number, onNear: () => void}} props */
function Placeholder({ lines, onNear }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (box.current);
    const watcher = new IntersectionObserver(
      (seen) => seen.some((each) => each.isIntersecting) && onNear(),
      { root: element.closest(".page"), rootMargin: "600px" },
    );
    watcher.observe(element);
    return () => watcher.disconnect();
  }, []);
  const height = `${Math.min(lines + 7, MAX_RESERVED_LINES) * 1.3}rem`;
  return el("p.muted.pad.awaited", { ref: box, style: { height } }, "Loading…");
}

/** @param {FileProps & {side: import("./reads.js").Side}} props */
function SidePicture({ scope, file, side }) {
  const route = contentRoute(scope, file, side);
  const picture = useResource(route, (unwanted) => readBytes(route, unwanted), {
    version: fingerprintOf(file),
  });
  const label = side === "old" ? "Before" : "After";
  return el(
    "div",
    { class: side },
    loaded(picture, (content) => el(Picture, { content, name: nameOn(file, side), label })),
  );
}
