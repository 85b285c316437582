// The Changes tab: the review of a session's diff, or of one turn's.
import { useMemo, useRef, useState } from "preact/hooks";
import { path } from "../core/api.js";
import { several, visible } from "../core/format.js";
import { here, parameter } from "../core/router.js";
import { Signal, stored, useSignal } from "../core/signal.js";
import { controls } from "../core/user.js";
import { CommentCard } from "../review/comment-card.js";
import { isAbout, isIn, useComments } from "../review/comments.js";
import { ChangedFiles } from "../review/files.js";
import { readChanges, routeOf } from "../review/reads.js";
import { ReviewBar } from "../review/send.js";
import { TurnPicker } from "../review/turn-picker.js";
import { download } from "../ui/blobs.js";
import { counts } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { badge, empty, loaded, problem } from "../ui/parts.js";
import { isWorking, useWorkspace } from "./live.js";
import { Conflicts, canRebase, RebaseDialog } from "./rebase.js";

/** @typedef {import("../review/reads.js").Scope} Scope
 * @typedef {Api["WorkspaceChanges"]} Changes */

const layout = stored("diffLayout");
/** Two sides need this much room. */
const wideScreen = matchMedia("(min-width: 761px)");
const isWide = new Signal(wideScreen.matches);
wideScreen.addEventListener("change", () => isWide.set(wideScreen.matches));

/** The session's changes against the base that the address names, or those of the turn that it names.
 * @param {{session: Session}} props */
export function Changes({ session }) {
  const turn = parameter("turn");
  const base = parameter("base") === "first" && !turn ? "first" : "current";
  const scope = useMemo(() => ({ session: session.id, turn, base }), [session.id, turn, base]);
  const list = useChanges(session, scope);
  const changes = list.data;
  const canSplit = useSignal(isWide);
  const split = useSignal(layout) === "split" && canSplit;
  const mayComment = controls(session) && session.turns && session.state !== "stopped";
  const files = useMemo(
    () =>
      changes &&
      el(ChangedFiles, { key: routeOf(scope, "changes"), scope, changes, split, mayComment }),
    [scope, changes, split, mayComment],
  );
  const [isRebasing, setRebasing] = useState(false);
  const [rebased, setRebased] = useState("");
  const onRebased = (/** @type {string} */ sentence) => {
    setRebased(sentence);
    list.reload();
  };
  const left = changes?.rebase;
  const saving = useAction();
  /** @param {string} route
   * @param {string} label */
  const saver = (route, label) =>
    el(
      "button.small",
      { onClick: () => saving.run(() => download(route, `${session.id}.patch`)) },
      icon("down"),
      label,
    );
  const isOldWorker = list.error && "code" in list.error && list.error.code === "upgrade_required";
  const hasFiles = !!changes?.files.length;

  return [
    el(
      "div.row.review-tools",
      session.turns && el(TurnPicker, { session, turn }),
      hasFiles && summaryOf(changes),
      !turn && isWorking(session) && badge("running", "live"),
      el("span.grow"),
      hasFiles && canSplit && layoutSwitch(split),
      !turn && el("button.small", { onClick: list.reload }, "Refresh"),
      !turn &&
        !left &&
        canRebase(session) &&
        el("button.small", { onClick: () => setRebasing(true) }, "Rebase"),
      hasFiles && saver(routeOf(scope, "patch"), "Patch"),
      isOldWorker && saver(path`/v1/sessions/${session.id}/diff`, "The whole patch"),
      changes && !turn && baseSwitch(changes, base),
    ),
    problem(saving.error),
    left
      ? el(Conflicts, { session, left, onDone: onRebased })
      : rebased && !turn && el("p.notice", { role: "status" }, visible(rebased)),
    turn && session.turn === turn
      ? empty(
          "This turn is still running",
          el("p", "Its own changes show when it ends."),
          el("a.button", { href: here({ turn: "" }) }, "Follow the whole session"),
        )
      : loaded(
          list,
          (shown) =>
            shown && [
              !!shown.more &&
                el(
                  "p.notice",
                  `${several(shown.more, "more file")} did not fit in the list. The patch has them all.`,
                ),
              el(Orphans, { scope, changes: shown }),
              hasFiles ? files : noChanges(session, scope),
            ],
        ),
    el(ReviewBar, { session, mayComment }),
    isRebasing &&
      canRebase(session) &&
      el(RebaseDialog, { session, onDone: onRebased, onClose: () => setRebasing(false) }),
  ];
}

/** What has not changed since the last answer stays the same object, and so is not drawn again.
 * @param {Session} session
 * @param {Scope} scope */
function useChanges(session, scope) {
  const last = useRef(/** @type {Changes | undefined} */ (undefined));
  /** @param {AbortSignal} unwanted */
  async function load(unwanted) {
    if (scope.turn && scope.turn === session.turn) return undefined;
    const changes = await readChanges(scope, unwanted);
    const known = new Map(last.current?.files.map((file) => [file.path, file]));
    const isComparable = changes.files.every((file) => file.fingerprint || file.omitted);
    if (isComparable && JSON.stringify(changes) === JSON.stringify(last.current))
      return last.current;
    const files = changes.files.map((file) =>
      file.fingerprint && JSON.stringify(file) === JSON.stringify(known.get(file.path))
        ? (known.get(file.path) ?? file)
        : file,
    );
    last.current = { ...changes, files };
    return last.current;
  }
  // A turn's diff appears when the turn ends, and never changes.
  const version = scope.turn ? scope.turn === session.turn : undefined;
  return useWorkspace(session, routeOf(scope, "changes"), load, { version });
}

/** @param {Changes} changes */
const summaryOf = ({ files, more = 0 }) => [
  el("span.muted", `${several(files.length + more, "file")} changed`),
  counts({
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
  }),
];

/** @param {boolean} split */
const layoutSwitch = (split) =>
  el(
    "div.layout-switch",
    { role: "group", "aria-label": "Layout" },
    el("button.small", { "aria-pressed": !split, onClick: () => layout.set("") }, "Unified"),
    el(
      "button.small",
      { "aria-pressed": split, onClick: () => layout.set("split") },
      "Side by side",
    ),
  );

/** @param {Changes} changes
 * @param {string} base */
function baseSwitch({ firstBase, currentBase }, base) {
  if (base === "first")
    return el(
      "p.muted.below",
      "Against the first base, where the session began. ",
      el("a", { href: here({ base: "" }) }, "Compare with the current base"),
    );
  return (
    currentBase &&
    currentBase !== firstBase &&
    el(
      "p.muted.below",
      ["Against the current base, ", el("code", currentBase.slice(0, 8)), ". "],
      el("a", { href: here({ base: "first" }) }, "Compare with the first base"),
    )
  );
}

/** @param {Session} session
 * @param {Scope} scope */
function noChanges(session, { turn, base }) {
  if (turn) return empty("No changes", el("p", "The turn has changed no file."));
  if (isWorking(session))
    return empty("No changes yet", el("p", "Files show here as the agent changes them."));
  return empty(
    "No changes",
    el(
      "p",
      `The session has changed no file${base === "first" ? "" : " against its current base"}.`,
    ),
  );
}

/** The comments on files that have left the diff.
 * @param {{scope: Scope, changes: Changes}} props */
function Orphans({ scope, changes }) {
  const orphans = useComments(scope.session).filter(
    (comment) => isIn(comment, scope) && !changes.files.some((file) => isAbout(comment, file)),
  );
  return (
    orphans.length > 0 &&
    el(
      "section.card",
      el("h2.label.pad", "Comments on files that are no longer changed"),
      orphans.map((comment) =>
        el(CommentCard, {
          key: comment.id,
          comment,
          quotes: true,
          outdated: true,
          place: el("code", visible(comment.path)),
        }),
      ),
    )
  );
}
