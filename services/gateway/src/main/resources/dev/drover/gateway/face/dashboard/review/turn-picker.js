// Chooses between the whole session and one turn, which it names by its prompt.
import { useState } from "preact/hooks";
import { get, path } from "../core/api.js";
import { shortened, visible, when } from "../core/format.js";
import { here, navigate } from "../core/router.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { problem } from "../ui/parts.js";

const PAGE = 100;
/** How far back it looks for the turn that the address names. */
const MAX_SEARCHED_PAGES = 5;
const LABEL_CHARS = 70;
const QUOTE_CHARS = 300;
const EARLIER = "earlier turns";

/** @param {{session: Session, turn: string}} props */
export function TurnPicker({ session, turn }) {
  const [pages, setPages] = useState(1);
  const { data, error, reload } = useResource(
    session.id,
    (unwanted) => readTurns(session.id, pages, turn, unwanted),
    { version: `${session.turn ?? session.lastSeq} ${pages} ${turn}` },
  );
  const chosen = data?.turns.find(({ id }) => id === turn);
  /** @param {Event} change */
  function onChange(change) {
    const picker = /** @type {HTMLSelectElement} */ (change.currentTarget);
    if (picker.value !== EARLIER) return navigate(here({ turn: picker.value, base: "", file: "" }));
    picker.value = turn;
    setPages((data?.pages ?? 0) + 1);
  }
  return [
    el(
      "select.turn-picker",
      { "aria-label": "Changes of", value: turn, onChange },
      el("option", { value: "" }, "The whole session"),
      data?.turns.map((each) =>
        el("option", { key: each.id, value: each.id, disabled: !each.saved }, labelOf(each)),
      ),
      turn && !chosen && el("option", { value: turn }, `Turn ${visible(turn)}`),
      data?.more && el("option", { value: EARLIER }, "List earlier turns…"),
    ),
    chosen?.prompt &&
      el("p.muted.below", "Only the turn ", el("q", shortened(chosen.prompt.text, QUOTE_CHARS))),
    error && el("div.below", problem(error, reload)),
  ];
}

/** @param {Api["Turn"]} turn */
function labelOf({ id, prompt, startedAt, status, saved, takenBack }) {
  const remark =
    status === "running" ? "still running" : !saved ? "not saved" : startedAt && when(startedAt);
  return `${shortened(prompt?.text ?? "", LABEL_CHARS) || id}${remark ? ` (${remark})` : ""}${takenBack ? ", taken back" : ""}`;
}

/** The turns that have started, the latest first.
 * @param {string} session
 * @param {number} atLeast pages are read
 * @param {string} sought
 * @param {AbortSignal} unwanted */
async function readTurns(session, atLeast, sought, unwanted) {
  const route = path`/v1/sessions/${session}/turns?items=false&limit=${PAGE}`;
  /** @type {Map<string, Api["Turn"]>} */
  const turns = new Map();
  for (let pages = 1, before = ""; ; pages++) {
    /** @type {Api["TurnPage"]} */
    const page = await get(route + before, unwanted);
    // A turn that fills a page has its end on one, and its prompt on another.
    for (const each of page.turns.toReversed())
      turns.set(each.id, { ...each, ...turns.get(each.id) });
    const searches = sought && !turns.get(sought)?.prompt && pages < MAX_SEARCHED_PAGES;
    if (!page.more || (pages >= atLeast && !searches))
      return {
        pages,
        more: page.more,
        turns: [...turns.values()].filter(
          ({ status }) => status !== "queued" && status !== "cancelled",
        ),
      };
    before = path`&before=${page.firstSeq}`;
  }
}
