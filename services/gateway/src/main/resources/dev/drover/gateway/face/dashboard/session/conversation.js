import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useSignal } from "../core/signal.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { empty, loading, problem } from "../ui/parts.js";
import { entriesOf } from "./entries.js";
import { EntryView } from "./entry.js";
import { Reel } from "./reel.js";

/** How near to an edge, in pixels, the next page is fetched. */
const LOOK_AHEAD = 1500;
const AT_END = 40;

/** @param {{session: Session} & import("./entry.js").Actions} props */
export function Conversation({ session, onFork, onRewind }) {
  const reel = useMemo(() => new Reel(session.id), [session.id]);
  useSignal(reel.changed);
  useLayoutEffect(() => {
    reel.toEnd();
    return () => reel.close();
  }, [reel]);
  const { frame, onScroll } = useScrolling(reel);
  const page = reel.page();
  const entries = page ? entriesOf(page, session) : [];
  return el(
    "div.conversation",
    el(
      "div.scroller",
      { ref: frame, onScroll, tabIndex: 0, role: "region", "aria-label": "Conversation" },
      el(
        "div.entries",
        reel.hasEarlier &&
          el(
            "p.remark",
            { key: "earlier" },
            el("button.link", { onClick: () => reel.earlier() }, "Show earlier"),
          ),
        entries.map((entry) =>
          el(EntryView, {
            key: entry.key,
            entry,
            session: session.id,
            onFork,
            onRewind,
          }),
        ),
        !reel.loaded && !reel.error && loading(),
        page?.turns.length === 0 &&
          entries.length === 0 &&
          !reel.hasEarlier &&
          empty(
            "Nothing has been said yet",
            el(
              "p",
              session.forkedFrom
                ? "The agent remembers the original's turns. Send a prompt to go on from there."
                : "Send a prompt to begin.",
            ),
          ),
        session.state === "running" &&
          !reel.hasLater &&
          el("p.working", { key: "working" }, el("i"), "Working"),
      ),
    ),
    el(
      "div.floating",
      problem(reel.error, () => reel.toEnd()),
      reel.flooded &&
        el("span.chip", { role: "status" }, "Output is very fast, so only its end is shown"),
      (!reel.pinned || reel.hasLater) &&
        el("button.chip", { onClick: () => reel.toEnd() }, icon("down"), "Jump to latest"),
    ),
  );
}

/**
 * Keeps the end in view, or else whatever the reader is looking at, while entries come and go.
 * @param {Reel} reel
 */
function useScrolling(reel) {
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  /** An entry in view, and where in the content it was. */
  const anchor = useRef(/** @type {{entry: HTMLElement, top: number} | null} */ (null));
  const lastTop = useRef(0);

  function settle() {
    const box = frame.current;
    if (!box) return;
    const held = anchor.current;
    if (reel.pinned) box.scrollTop = box.scrollHeight;
    else if (held?.entry.isConnected && held.entry.offsetTop !== held.top)
      box.scrollTop += held.entry.offsetTop - held.top;
    look(box);
  }

  /** @param {HTMLElement} box */
  function look(box) {
    lastTop.current = box.scrollTop;
    const all = /** @type {HTMLElement[]} */ ([...box.querySelectorAll(":scope > * > .entry")]);
    // An earlier page puts its rows into the gap, so what is above that does not hold the view.
    const entries = all.slice(all.findIndex((each) => each.dataset.kind === "gap") + 1);
    const entry = entries.find((each) => each.offsetTop >= box.scrollTop) ?? entries.at(-1);
    anchor.current = entry ? { entry, top: entry.offsetTop } : null;
    if (reel.error) return;
    // At the end, only enough is fetched to fill the view.
    if (!reel.stalled && box.scrollTop < (reel.pinned ? 1 : LOOK_AHEAD)) reel.earlier();
    if (below(box) < LOOK_AHEAD) reel.later();
  }

  function onScroll() {
    const box = frame.current;
    // A scroll is reported with the next frame, by when the view may have been left.
    if (!box) return;
    // Content that grows moves the end away too, but only the reader scrolls up.
    const pinned =
      !reel.hasLater && (below(box) < AT_END || (reel.pinned && box.scrollTop >= lastTop.current));
    if (pinned !== reel.pinned) {
      reel.pinned = pinned;
      reel.changed.touch();
    }
    look(box);
  }

  // A scroll that has not been reported yet must not be undone.
  if (frame.current && frame.current.scrollTop < lastTop.current) onScroll();
  useLayoutEffect(settle);
  useLayoutEffect(() => {
    const box = /** @type {HTMLElement} */ (frame.current);
    const watcher = new ResizeObserver(settle);
    for (const part of [box, ...box.children]) watcher.observe(part);
    return () => watcher.disconnect();
  }, [reel]);
  return { frame, onScroll };
}

/** @param {HTMLElement} box */
const below = (box) => box.scrollHeight - box.scrollTop - box.clientHeight;
