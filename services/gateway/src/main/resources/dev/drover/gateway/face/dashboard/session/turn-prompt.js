import { get, path } from "../core/api.js";
import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { promptOf } from "./entries.js";

const PAGE = 500;
const MAX_PAGES = 4;
const MAX_CHARS = 300;

/** Names a turn by its prompt, or by its id if the prompt is too far back in the log.
 * @param {{session: Session, turn: string, end: number}} props `end` is a seq at or after the turn's end */
export function TurnPrompt({ session, turn, end }) {
  const { data: text } = useResource(turn, (unwanted) =>
    findPrompt(session.id, turn, end + 1, unwanted),
  );
  return text
    ? ["Only the turn ", el("q", { title: turn }, visible(text.slice(0, MAX_CHARS)))]
    : ["Only turn ", el("code", visible(turn))];
}

/** @param {string} session
 * @param {string} turn
 * @param {number} before
 * @param {AbortSignal} unwanted */
async function findPrompt(session, turn, before, unwanted) {
  for (let pages = 0, cursor = before; pages < MAX_PAGES; pages++) {
    /** @type {EventPage} */
    const { events, more } = await get(
      path`/v1/sessions/${session}/events?before=${cursor}&limit=${PAGE}&deltas=false`,
      unwanted,
    );
    const prompt = events.map(promptOf).find((each) => each?.id === turn);
    if (prompt || !more || events.length === 0) return prompt?.text;
    cursor = events[0].seq;
  }
}
