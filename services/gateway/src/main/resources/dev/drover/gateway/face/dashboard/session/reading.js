// Applies events to a page of turns. The twin of Conversation.java, which states the rules.
// ConversationPropertyTest gives both the same logs.
import { eventsOfImported } from "./imported.js";
import { Items, joinItems } from "./items.js";

export class Reading {
  /** Its items are those before the first turn, and its turns are kept apart. */
  #page;
  /** Those that have started or were cancelled.
   * @type {Map<string, Turn>} */
  #turns = new Map();
  /** @type {Map<string, Turn>} */
  #queued = new Map();
  /** The turn that started last, whose items are kept apart.
   * @type {Turn | undefined} */
  #latest;
  #items;

  /** Goes on from where the page ends.
   * @param {TurnPage} page */
  constructor(page) {
    this.#page = { ...page };
    for (const turn of page.turns)
      (turn.status === "queued" ? this.#queued : this.#turns).set(turn.id, turn);
    this.#latest = page.turns.findLast(hasStarted);
    this.#items = new Items(this.#latest?.id, (this.#latest ?? page).items);
  }

  /** @param {LogEvent} event */
  apply(event) {
    if (event.type === "turn.imported") {
      for (const part of eventsOfImported(event)) this.apply(part);
      return;
    }
    const { type, data, turn = "" } = event;
    const running = this.#running(turn);
    this.#page.lastSeq = event.seq;
    this.#items.apply(event);
    if (type === "session.created" || type === "session.updated") this.#page.agent = data.agent;
    else if (type === "session.rewound")
      this.#page.takenBack = data.takenBack.length > 0 ? data.takenBack : undefined;
    else if (type === "turn.started") {
      this.#begin({ ...this.#dequeue(event, data), startedAt: event.time });
    } else if (type === "turn.completed") this.#complete(event, turn);
    else if (type === "usage.updated" && running) this.#update({ ...running, usage: data });
    else if (type === "checkpoint.saved" && turn && this.#latest?.status === "running")
      this.#update({ ...this.#latest, saved: true });
    const submitted = promptIn(event);
    if (!submitted) return;
    const { id, steer, text, by, cause, attachments, agent, model } = submitted;
    const prompt = { text, by, cause, attachments, agent, model, full: event.full };
    if (this.#page.lineAgent || (steer && running)) this.#items.send(event, id, prompt);
    else this.#enqueue(id, prompt, event.seq);
  }

  /** @returns {TurnPage} */
  page() {
    const items = this.#items.list();
    return {
      ...this.#page,
      items: this.#latest ? this.#page.items : items,
      turns: [
        ...[...this.#turns.values()].map((turn) =>
          marked(turn === this.#latest ? { ...turn, items } : turn, this.#page),
        ),
        ...[...this.#queued.values()].sort((one, other) => one.seq - other.seq),
      ],
    };
  }

  /** Gives the page, and begins the next. */
  takePage() {
    const page = this.page();
    this.#page = { ...page, items: [], turns: [], firstSeq: page.lastSeq + 1 };
    this.#turns = new Map(this.#latest && [[this.#latest.id, this.#latest]]);
    this.#items = this.#items.carried();
    return page;
  }

  /** @param {EventOf<"turn.completed">} event
   * @param {string} id */
  #complete(event, id) {
    if (this.#items.wasSent(id)) this.#items.settle(event, id, "taken");
    else if (this.#queued.has(id))
      this.#turns.set(id, { ...ended(this.#dequeue(event), event), status: "cancelled" });
    else if (this.#running(id) || this.#latest?.status !== "running") {
      const missed = this.#items.close();
      // Without a start, the reading began within this turn.
      const turn = this.#running(id) ?? this.#begin(this.#dequeue(event));
      this.#items.add(event, "end");
      this.#update(ended(turn, event));
      for (const item of missed) this.#enqueue(String(item.id), item.prompt, item.seq);
    }
  }

  /** @param {string} id
   * @param {TurnPrompt | undefined} prompt
   * @param {number} seq */
  #enqueue(id, prompt, seq) {
    this.#queued.set(id, { id, seq, status: "queued", prompt, items: [] });
  }

  /** @param {LogEvent} event
   * @param {{agent?: string, model?: string}} [guest]
   * @returns {Turn} */
  #dequeue({ turn: id = "", seq }, { agent, model } = {}) {
    const prompt = this.#queued.get(id)?.prompt;
    this.#queued.delete(id);
    const speaker = agent ? { agent, model, guest: true } : { agent: this.#page.agent };
    return { id, seq, status: "running", ...speaker, prompt, items: [] };
  }

  /** @param {Turn} turn */
  #begin(turn) {
    const items = this.#items.list();
    if (this.#latest) this.#turns.set(this.#latest.id, { ...this.#latest, items });
    else this.#page.items = items;
    this.#items = new Items(turn.id, []);
    this.#update(turn);
    return turn;
  }

  /** @param {Turn} turn */
  #update(turn) {
    this.#latest = turn;
    this.#turns.set(turn.id, turn);
  }

  /** @param {string} id */
  #running(id) {
    return this.#latest?.id === id && this.#latest.status === "running" ? this.#latest : undefined;
  }
}

/** One page of two that follow each other, as if they had been read at once.
 * @param {TurnPage} earlier
 * @param {TurnPage} later
 * @returns {TurnPage} */
export function join(earlier, later) {
  const turns = new Map(
    earlier.turns.filter(({ status }) => status !== "queued").map((turn) => [turn.id, turn]),
  );
  for (const turn of later.turns) {
    const before = turns.get(turn.id);
    turns.set(turn.id, before ? { ...turn, items: joinItems(before.items, turn.items) } : turn);
  }
  return {
    ...later,
    firstSeq: earlier.firstSeq,
    items: joinItems(earlier.items, later.items),
    turns: [...turns.values()].map((turn) => marked(turn, later)),
  };
}

/** The turn, taken back if it started in one of the page's ranges.
 * @param {Turn} turn
 * @param {TurnPage} page
 * @returns {Turn} */
function marked(turn, { takenBack: ranges = [] }) {
  const { takenBack = false, ...rest } = turn;
  const isOut =
    hasStarted(turn) && ranges.some(({ after, upTo }) => after < turn.seq && turn.seq <= upTo);
  if (isOut === takenBack) return turn;
  return isOut ? { ...rest, takenBack: true } : rest;
}

/** @param {Turn} turn */
export const hasStarted = ({ status }) => status !== "queued" && status !== "cancelled";

/** @param {Turn} turn
 * @param {EventOf<"turn.completed">} end
 * @returns {Turn} */
function ended(turn, { time, data }) {
  const { status, text, error, usage = turn.usage, check, continues } = data;
  return { ...turn, status, endedAt: time, text, error, usage, check, continues };
}

/** The prompt that an event brings.
 * @param {LogEvent} event */
export function promptIn({ type, data }) {
  if (type === "prompt.submitted") return data;
  if (type === "session.created") return data.prompt;
  return type === "session.resumed" ? data.note : undefined;
}
