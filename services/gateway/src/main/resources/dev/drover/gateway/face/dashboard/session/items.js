// The items of one turn, or those before the first. The twin of Items.java, and as pure.

/** Of a text that comes in pieces, only so much of the end is kept.
 * @type {Record<string, number | undefined>} */
const MAX_CHARS = { message: 1_000_000, reasoning: 1_000_000, tool: 100_000, check: 100_000 };
const OPEN = ["streaming", "running", "open", "sent"];
/** What the turn's end makes of a status.
 * @type {Record<string, string | undefined>} */
const CLOSED = { streaming: "cut", running: "unfinished", sent: "missed" };
/** The events that are always a remark. */
const REMARKS = [
  "session.parked",
  "session.resumed",
  "session.updated",
  "session.shared",
  "session.stopped",
  "session.rewound",
  "prompt.rescheduled",
  "interaction.referred",
  "agent.changed",
  "context.compacted",
  "mcp.failed",
  "network.denied",
  "budget.warning",
  "job.started",
  "job.completed",
  "channel.opened",
  "workspace.edited",
  "workspace.rebased",
  "workspace.published",
];
/** The kinds that never go on from an earlier turn. */
const NEVER_LATE = ["prompt", "remark"];

/** An item is replaced and never changed, so a view can tell by its identity whether to draw it again. */
export class Items {
  /** @type {Map<string, TurnItem>} */
  #items;
  #turn;

  /** @param {string | undefined} turn
   * @param {TurnItem[]} known */
  constructor(turn, known) {
    this.#turn = turn;
    this.#items = new Map(known.map((item) => [keyOf(item), item]));
  }

  /** @param {LogEvent} event */
  apply(event) {
    const { type, data } = event;
    const stream = type.startsWith("message.") ? "message" : "reasoning";
    if (type === "message.delta" || type === "reasoning.delta")
      this.#put(event, stream, data.message, { status: "streaming" }, data.text);
    else if (type === "message.completed" || type === "reasoning.completed")
      this.#put(event, stream, data.message, {
        status: "done",
        text: data.text,
        clipped: undefined,
      });
    else if (type === "tool.started")
      this.#put(event, "tool", data.call, { tool: data, status: "running" });
    else if (type === "tool.output") this.#put(event, "tool", data.call, {}, data.text);
    else if (type === "tool.completed")
      this.#put(event, "tool", data.call, { status: data.status });
    else if (type === "check.started")
      this.#put(event, "check", event.turn, { check: data, status: "running" });
    else if (type === "check.output") this.#put(event, "check", event.turn, {}, data.text);
    else if (type === "turn.completed" && data.check)
      this.#put(event, "check", event.turn, { verdict: data.check, status: data.check.status });
    else if (type === "interaction.requested")
      this.#put(event, "interaction", data.id, { request: data, status: "open" });
    else if (type === "interaction.resolved")
      this.#put(event, "interaction", data.id, { answer: data, status: "resolved" });
    else if (type === "plan.updated") this.add(event, "plan", { plan: data });
    else if (type === "file.changed") this.add(event, "file", { file: data });
    else if (type === "media") this.add(event, "media", { media: data.content });
    else if (type === "output") {
      const text = data.lines.join("\n") + (data.partial || data.lines.length === 0 ? "" : "\n");
      this.add(event, "output", { stream: data.stream, text });
    } else if (type === "notice") this.add(event, "notice", { level: data.level, text: data.text });
    else if (type === "prompt.delivered") this.settle(event, data.id, "taken");
    else if (type === "prompt.dropped")
      for (const id of data.ids) this.settle(event, id, "dropped");
    else if (isRemark(event)) this.add(event, "remark", { type, data });
  }

  /** An item that has no id.
   * @param {LogEvent} event
   * @param {TurnItem["kind"]} kind
   * @param {Partial<TurnItem>} [fields] */
  add(event, kind, fields = {}) {
    this.#put(event, kind, undefined, fields);
  }

  /** Input that starts no turn.
   * @param {LogEvent} event
   * @param {string} id
   * @param {TurnPrompt} prompt */
  send(event, id, prompt) {
    this.#put(event, "prompt", id, { prompt, text: prompt.text, status: "sent" });
  }

  /** @param {string} id */
  wasSent(id) {
    return this.#items.get(`prompt/${id}`)?.status === "sent";
  }

  /** @param {LogEvent} event
   * @param {string} id
   * @param {string} status */
  settle(event, id, status) {
    this.#put(event, "prompt", id, { status });
  }

  /** Ends what the turn has left open, and gives the prompts that it has missed. */
  close() {
    const missed = this.list().filter(({ status }) => status === "sent");
    for (const [key, item] of this.#items) this.#items.set(key, closed(item));
    return missed;
  }

  list() {
    return [...this.#items.values()];
  }

  /** What a next page begins with: the open items, without the text that has streamed so far. */
  carried() {
    const open = this.list().filter(({ status }) => OPEN.includes(status ?? ""));
    return new Items(
      this.#turn,
      open.map((item) =>
        MAX_CHARS[item.kind] ? { ...item, text: undefined, clipped: undefined } : item,
      ),
    );
  }

  /** @param {LogEvent} event
   * @param {TurnItem["kind"]} kind
   * @param {string | undefined} id
   * @param {Partial<TurnItem>} fields
   * @param {string} [piece] more of its text */
  #put(event, kind, id, fields, piece) {
    const { seq, time, full } = event;
    const key = keyOf({ kind, id, seq });
    const isLate = this.#turn && event.turn !== this.#turn && !NEVER_LATE.includes(kind);
    const item = this.#items.get(key) ?? {
      kind,
      id,
      seq,
      time,
      turn: isLate ? event.turn : undefined,
    };
    const text = piece === undefined ? {} : appended(item, piece);
    this.#items.set(key, { ...item, ...(full && { full }), ...fields, ...text });
  }
}

/** The items of one turn from two pages that follow each other.
 * @param {TurnItem[]} earlier
 * @param {TurnItem[]} later */
export function joinItems(earlier, later) {
  const hasEnded = later.some(({ kind }) => kind === "end");
  const items = new Map(earlier.map((item) => [keyOf(item), hasEnded ? closed(item) : item]));
  for (const item of later) {
    const before = items.get(keyOf(item));
    items.set(keyOf(item), before ? continued(before, item) : item);
  }
  return [...items.values()];
}

/** @param {TurnItem} before
 * @param {TurnItem} item
 * @returns {TurnItem} */
function continued(before, item) {
  const { seq, time, turn } = before;
  const isWhole = !MAX_CHARS[item.kind] || item.status === "done" || item.clipped;
  const { text, clipped } = isWhole ? item : item.text ? appended(before, item.text) : before;
  return { ...before, ...item, seq, time, turn, text, clipped };
}

/** @param {TurnItem} item
 * @param {string} piece */
function appended({ kind, text = "", clipped }, piece) {
  const whole = text + piece;
  const most = MAX_CHARS[kind] ?? Infinity;
  if (whole.length <= most) return { text: whole, clipped };
  return { text: whole.slice(-most).replace(/^[\udc00-\udfff]/, ""), clipped: true };
}

/** @param {TurnItem} item */
function closed(item) {
  const status = CLOSED[item.status ?? ""];
  return status ? { ...item, status } : item;
}

/** A turn has one plan, which stays where it first appeared.
 * @param {Pick<TurnItem, "kind" | "id" | "seq">} item */
export function keyOf({ kind, id, seq }) {
  return kind === "plan" ? kind : `${kind}/${id ?? seq}`;
}

/** @param {LogEvent} event */
function isRemark({ type, data, epoch = 0 }) {
  return (
    REMARKS.includes(type) ||
    (type === "prompt.submitted" && !!data.cause) ||
    (type === "session.assigned" && epoch > 1) ||
    (type === "channel.closed" && !!data.exitCode) ||
    (type === "session.released" && data.reason === "worker_lost") ||
    (type === "control.requested" && data.action === "restart")
  );
}
