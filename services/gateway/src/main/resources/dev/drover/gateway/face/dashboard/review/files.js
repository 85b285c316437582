// The tree beside the files that it names.
import { useMemo, useReducer, useState } from "preact/hooks";
import { useDraft } from "../core/drafts.js";
import { several } from "../core/format.js";
import { here, navigate, parameter, place } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { el, valueTo } from "../ui/dom.js";
import { showsOn, useComments } from "./comments.js";
import { FileSection } from "./file.js";
import { fingerprintOf } from "./reads.js";
import { Tree, treeOf } from "./tree.js";

/** In a larger change, files start closed. So does a file with more changed lines. */
const MAX_OPEN_FILES = 40;
const MAX_OPEN_LINES = 1000;
const HEADINGS_AT_ONCE = 50;

/** By a slash and the path, so that no name is one of an object's own.
 * @type {Record<string, string>} */
const NONE_VIEWED = {};

/** @param {{scope: import("./reads.js").Scope, changes: Api["WorkspaceChanges"], split: boolean, mayComment: boolean}} props */
export function ChangedFiles({ scope, changes, split, mayComment }) {
  const { files } = changes;
  const comments = useComments(scope.session);
  const [viewed, setViewed] = useDraft(
    `${scope.session}/review/viewed/${scope.turn || scope.base}`,
    NONE_VIEWED,
  );
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(HEADINGS_AT_ONCE);
  const address = useSignal(place);
  const current = parameter("file");

  /** Each file that has a heading keeps it, and stays open or closed, whatever else changes. */
  const opened = useMemo(() => /** @type {Map<string, boolean>} */ (new Map()), []);
  const [, redraw] = useReducer((/** @type {number} */ count) => count + 1, 0);
  useMemo(() => current && opened.set(current, true), [address]);

  const rows = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return treeOf(
      files.filter(({ path, oldPath = "" }) =>
        `${path}\n${oldPath}`.toLowerCase().includes(wanted),
      ),
    );
  }, [files, filter]);
  const tree = useMemo(
    () =>
      el(Tree, {
        rows,
        viewed,
        current,
        onOpen: (file) => navigate(here({ file }), { replace: true }),
      }),
    [rows, viewed, current],
  );

  const matching = rows.flatMap(({ file }) => file ?? []);
  /** @param {ChangedFile} file */
  const isViewed = (file) => viewed[`/${file.path}`] === fingerprintOf(file);
  const sections = matching.flatMap((file, index) => {
    const own = comments.filter((comment) => showsOn(comment, scope, file));
    if (index >= limit && !opened.has(file.path) && own.length === 0) return [];
    const isSmall = files.length <= MAX_OPEN_FILES && file.added + file.removed <= MAX_OPEN_LINES;
    const open = opened.get(file.path) ?? (!isViewed(file) && (isSmall || own.length > 0));
    opened.set(file.path, open);
    return el(FileSection, {
      key: file.path,
      scope,
      commit: changes.base ?? "",
      file,
      comments: own,
      split,
      mayComment,
      open,
      setOpen: (opens) => redraw(opened.set(file.path, opens)),
      viewed: viewed[`/${file.path}`],
      setViewed: (marks) =>
        setViewed(({ [`/${file.path}`]: _, ...rest }) =>
          marks ? { ...rest, [`/${file.path}`]: fingerprintOf(file) } : rest,
        ),
      jump: file.path === current ? address : undefined,
    });
  });
  /** @param {boolean} open */
  const setAll = (open) => () => {
    for (const path of opened.keys()) opened.set(path, open);
    redraw(undefined);
  };
  /** @param {string} text */
  function filterBy(text) {
    // A file that comes back must not take the focus from the filter.
    if (current) navigate(here({ file: "" }), { replace: true });
    for (const [path, open] of opened) if (!open) opened.delete(path);
    setFilter(text);
  }

  return el(
    "div.review",
    el(
      "div.review-side",
      el("input", {
        type: "search",
        placeholder: "Filter files",
        "aria-label": "Filter files",
        value: filter,
        onInput: valueTo(filterBy),
      }),
      el(
        "div.row",
        el("span.muted.grow", `${files.filter(isViewed).length} of ${files.length} viewed`),
        el("button.link", { type: "button", onClick: setAll(true) }, "Open all"),
        el("button.link", { type: "button", onClick: setAll(false) }, "Close all"),
      ),
      rows.length > 0 && tree,
    ),
    el(
      "div.review-files",
      matching.length === 0 && el("p.muted.pad", "No changed file has that in its path."),
      sections,
      matching.length > sections.length &&
        el(
          "button",
          { type: "button", onClick: () => setLimit(limit + 4 * HEADINGS_AT_ONCE) },
          `Show more of ${several(matching.length - sections.length, "file")}`,
        ),
    ),
  );
}
