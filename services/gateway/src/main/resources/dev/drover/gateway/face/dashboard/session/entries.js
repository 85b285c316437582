// Turns a stretch of events into the things that a conversation shows. Pure.
import { agentName, count, when } from "../core/format.js";

/** Why a wait for a limit has ended. */
const WAIT_ENDS = {
  probe: "The wait is over, and Drover tries again",
  shared: "The wait is over, and Drover tries again",
  cleared: "The limit has passed: another session got an answer",
};

/** A line for each event that is mentioned in passing.
 * @type {{[T in EventType]?: (event: EventOf<T>) => string | false}} */
const REMARKS = {
  "session.assigned": ({ data, epoch = 0 }) => epoch > 1 && `Picked up by worker ${data.worker}`,
  "session.released": ({ data }) => data.reason === "worker_lost" && "Its worker was lost",
  "session.parked": ({ data }) =>
    `${data.user ? `Handed to ${data.user}` : "Parked"} by ${data.by}${data.reason ? `: ${data.reason}` : ""}`,
  "session.resumed": ({ data }) => `Resumed by ${data.by}`,
  "session.updated": ({ data }) =>
    `Changed by ${data.by}: ${[
      data.agent,
      data.model,
      data.mode,
      `approvals ${data.approvals}`,
      data.recovery?.wait && `waits ${data.recovery.wait} for limits`,
      ...(data.recovery?.fallback ?? []).map((next) => `falls back to ${next.agent}`),
      data.onFailure === "park" && "parks on failure",
    ]
      .filter(Boolean)
      .join(", ")}`,
  "session.shared": ({ data }) =>
    `${data.by} gave ${data.user === "*" ? "everyone" : data.user} ${data.access === "none" ? "no" : data.access} access`,
  "session.stopped": () => "The session has stopped",
  "control.requested": ({ data }) => data.action === "restart" && `Restarted by ${data.by}`,
  "prompt.dropped": () => "Some input may not have arrived",
  "prompt.submitted": ({ data }) => {
    if (!data.cause) return false;
    if (data.resumeAt) return `Drover waits until ${when(data.resumeAt)}, and then goes on`;
    return data.cause === "limit" && data.agent
      ? `Drover falls back to ${agentName(data)}`
      : "Drover asks the agent to go on with its work";
  },
  "prompt.rescheduled": ({ data }) => {
    if (data.resumeAt) return `Drover now waits until ${when(data.resumeAt)}`;
    return data.reason === "requested"
      ? `The wait was ended by ${data.by}`
      : WAIT_ENDS[data.reason];
  },
  "agent.changed": ({ data }) =>
    `The agent switched to ${[data.model && `model ${data.model}`, data.mode && `mode ${data.mode}`].filter(Boolean).join(" and ")}`,
  "context.compacted": ({ data: { automatic, tokensBefore, tokensAfter } }) => {
    const sizes = `${tokensBefore ? ` from ${count(tokensBefore)}` : ""}${tokensAfter ? ` to ${count(tokensAfter)}` : ""}`;
    return `The agent compacted its context${automatic ? ", which was full" : ""}${sizes && `,${sizes} tokens`}`;
  },
  "job.started": ({ data }) => `Background job “${data.title}” started`,
  "workspace.edited": ({ data }) =>
    `${data.path} was ${data.content ? "written" : "deleted"} by ${data.by}`,
  "workspace.published": ({ data }) =>
    data.pushError?.message ??
    `${data.pushed ? "Pushed" : "Committed"} ${data.commit.slice(0, 8)} to ${data.branch}${data.replaced ? `, in place of ${data.replaced.slice(0, 8)}` : ""}`,
};

/** Events that are an entry each, by its kind.
 * @type {Record<string, string>} */
const SINGLE = {
  notice: "notice",
  "file.changed": "file",
  media: "media",
  "mcp.failed": "mcpFailure",
};

/** The prompt that an event brings, if any.
 * @param {LogEvent} event */
export function promptOf({ type, data }) {
  if (type === "prompt.submitted") return data;
  if (type === "session.created") return data.prompt;
  return type === "session.resumed" ? data.note : undefined;
}

/** @param {Held[]} events
 * @returns {Entry[]} */
export function entriesOf(events) {
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  /** @type {Map<string, Entry>} */
  const nested = new Map();
  /** The outermost call of each nested one.
   * @type {Map<string, Entry>} */
  const owners = new Map();
  /** The calls that wait for an answer, by their interaction.
   * @type {Map<string, Entry>} */
  const asking = new Map();
  /** The turns that have a checkpoint.
   * @type {Set<string | undefined>} */
  const saved = new Set();
  /** Drover's follow-ups that have not started.
   * @type {Set<string | undefined>} */
  const followUps = new Set();
  /** The titles of background jobs.
   * @type {Map<string, string>} */
  const jobs = new Map();
  let ownAgent = "The session's own agent";
  let guestAnswered = false;

  /** Finds or makes an entry, and notes that the event has changed it.
   * @param {string} kind
   * @param {string | number} id
   * @param {LogEvent} event */
  function touch(kind, id, event) {
    const key = `${kind}/${id}`;
    const entry = entries.get(key) ??
      nested.get(key) ?? { key, kind, version: 0, event, text: "", children: [] };
    const parent = entry.event.type === "tool.started" && entry.event.data.parent;
    entry.version += event.seq;
    // A subagent's calls go under the call that started it, however deep they are.
    const owner = parent && (entries.get(`tool/${parent}`) ?? owners.get(`tool/${parent}`));
    if (!owner || owner === entry) entries.set(key, entry);
    else {
      if (!nested.has(key)) owner.children.push(entry);
      nested.set(key, entry);
      owners.set(key, owner);
      owner.version += event.seq;
    }
    return entry;
  }

  for (const event of events) {
    const { type, data } = event;
    const prompt = promptOf(event);
    const remark = Object.hasOwn(REMARKS, type) && REMARKS[type]?.(/** @type {never} */ (event));
    if (remark) touch("remark", event.seq, event).text = remark;
    if (type === "session.created" || type === "session.updated") ownAgent = data.agent;
    if (prompt?.cause) followUps.add(prompt.id);
    else if (prompt)
      touch("prompt", prompt.id, { ...event, type: "prompt.submitted", data: prompt }).text =
        prompt.text;
    else if (type === "turn.started") {
      followUps.delete(event.turn);
      moveToEnd(entries, `prompt/${event.turn}`);
      if (data.agent || guestAnswered)
        touch("speaker", event.seq, event).text = data.agent ? agentName(data) : ownAgent;
      guestAnswered = !!data.agent;
    } else if (type === "turn.completed" && followUps.delete(event.turn))
      touch("remark", event.seq, event).text = "The follow-up was called off";
    else if (type === "message.delta" || type === "reasoning.delta")
      touch(type.split(".")[0], data.message, event).text += data.text;
    else if (type === "message.completed" || type === "reasoning.completed")
      Object.assign(touch(type.split(".")[0], data.message, event), {
        text: data.text,
        status: "done",
        event,
      });
    else if (type === "tool.started") touch("tool", data.call, event);
    else if (type === "tool.output") touch("tool", data.call, event).text += data.text;
    else if (type === "tool.completed") touch("tool", data.call, event).status = data.status;
    else if (type === "interaction.requested") {
      touch("decision", data.id, event).text = data.title;
      if (data.call && (entries.has(`tool/${data.call}`) || nested.has(`tool/${data.call}`)))
        asking.set(data.id, touch("tool", data.call, event));
    } else if (type === "interaction.resolved") {
      Object.assign(touch("decision", data.id, event), { status: data.decision, event });
      const asked = asking.get(data.id)?.event;
      asking.delete(data.id);
      if (asked && "call" in asked.data && asked.data.call) touch("tool", asked.data.call, event);
    } else if (type === "plan.updated") touch("plan", event.turn ?? event.seq, event).event = event;
    else if (type === "job.started") jobs.set(data.id, data.title);
    else if (type === "job.completed")
      touch("remark", event.seq, event).text =
        `Background job “${jobs.get(data.id) ?? data.id}” ${data.status}${data.summary ? `: ${data.summary}` : ""}`;
    else if (type === "output") touch("output", event.seq, event);
    else if (type === "checkpoint.saved") saved.add(event.turn);
    else if (type === "turn.completed") {
      const end = touch("end", event.seq, event);
      // The checkpoint can come into view later than the end, with an earlier page.
      if (saved.has(event.turn)) Object.assign(end, { status: "saved", version: end.version + 1 });
    } else if (Object.hasOwn(SINGLE, type)) touch(SINGLE[type], event.seq, event);
  }
  for (const call of asking.values()) call.status ??= "waiting";
  return [...entries.values()];
}

/** A prompt that had to wait belongs where its turn begins.
 * @param {Map<string, Entry>} entries
 * @param {string} key */
function moveToEnd(entries, key) {
  const entry = entries.get(key);
  if (entry && entries.delete(key)) entries.set(key, entry);
}
