// A line for each event that a conversation mentions in passing.
import { agentName, count, when } from "../core/format.js";

/** Why a wait for a limit has ended. */
const WAIT_ENDS = {
  probe: "The wait is over, and Drover tries again",
  shared: "The wait is over, and Drover tries again",
  cleared: "The limit has passed: another session got an answer",
};

/** What a rewind has put back. */
const REWOUND = {
  both: "the files and the conversation",
  files: "the files",
  conversation: "the conversation",
};

/** @type {{[T in EventType]?: (data: EventOf<T>["data"], jobs: Map<string, string>) => string}} */
const REMARKS = {
  "session.assigned": (data) => `Picked up by worker ${data.worker}`,
  "session.released": () => "Its worker was lost",
  "session.parked": (data) =>
    `${data.user ? `Handed to ${data.user}` : "Parked"} by ${data.by}${data.reason ? `: ${data.reason}` : ""}`,
  "session.resumed": (data) => `Resumed by ${data.by}`,
  "session.updated": (data) =>
    `Changed by ${data.by}: ${[
      data.agent,
      data.model,
      data.mode,
      `approvals ${data.approvals}`,
      data.recovery?.wait && `waits ${data.recovery.wait} for limits`,
      ...(data.recovery?.fallback ?? []).map((next) => `falls back to ${next.agent}`),
      data.onFailure === "park" && "parks on failure",
      data.verify && `checked by ${data.verify.command}`,
    ]
      .filter(Boolean)
      .join(", ")}`,
  "session.shared": (data) =>
    data.access === "none"
      ? `${data.by} withdrew the share with ${data.user === "*" ? "everyone" : data.user}`
      : `${data.by} gave ${data.user === "*" ? "everyone" : data.user} ${data.access} access`,
  "session.stopped": () => "The session has stopped",
  "session.rewound": ({ number, by, what, turn, undoes }) =>
    `Rewind ${number}: ${by} put ${REWOUND[what]} back to ${turn ? `the end of turn ${turn}` : `before rewind ${undoes}`}`,
  "control.requested": (data) => `Restarted by ${data.by}`,
  "prompt.submitted": (data) => {
    if (data.resumeAt) return `Drover waits until ${when(data.resumeAt)}, and then goes on`;
    if (data.cause === "check") return "Drover sends the failed check back to the agent";
    if (data.cause === "review") return "Drover sends the pull request's feedback to the agent";
    if (data.cause === "schema") return "Drover asks the agent for an answer that fits the schema";
    return data.cause === "limit" && data.agent
      ? `Drover falls back to ${agentName(data)}`
      : "Drover asks the agent to go on with its work";
  },
  "prompt.rescheduled": (data) => {
    if (data.resumeAt) return `Drover now waits until ${when(data.resumeAt)}`;
    return data.reason === "requested"
      ? `The wait was ended by ${data.by}`
      : WAIT_ENDS[data.reason];
  },
  "agent.changed": (data) =>
    `The agent switched to ${[data.model && `model ${data.model}`, data.mode && `mode ${data.mode}`].filter(Boolean).join(" and ")}`,
  "context.compacted": ({ automatic, tokensBefore, tokensAfter }) => {
    const sizes = `${tokensBefore ? ` from ${count(tokensBefore)}` : ""}${tokensAfter ? ` to ${count(tokensAfter)}` : ""}`;
    return `The agent compacted its context${automatic ? ", which was full" : ""}${sizes && `,${sizes} tokens`}`;
  },
  "job.started": (data) => `Background job “${data.title}” started`,
  "job.completed": (data, jobs) =>
    `Background job “${jobs.get(data.id) ?? data.id}” ${data.status}${data.summary ? `: ${data.summary}` : ""}`,
  "interaction.referred": (data) =>
    `Left to a person by ${data.by}${data.message ? `: ${data.message}` : ""}`,
  "channel.opened": ({ by, command, port }) =>
    command ? `${by} ran: ${command}` : `${by} opened ${port ? `port ${port}` : "a terminal"}`,
  "channel.closed": (data) => `The command exited with code ${data.exitCode}`,
  "workspace.edited": (data) =>
    `${data.path} was ${data.content ? "written" : "deleted"} by ${data.by}`,
  "workspace.rebased": (data) =>
    data.aborted
      ? `${data.by} gave up the rebase onto ${data.onto}`
      : `Rebased onto ${data.onto} by ${data.by}${data.conflicts.length ? `, with conflicts in ${data.conflicts.join(", ")}` : ""}`,
  "workspace.published": (data) =>
    data.pushError?.message ??
    `${data.pushed ? "Pushed" : "Committed"} ${data.commit.slice(0, 8)} to ${data.branch}${data.replaced ? `, in place of ${data.replaced.slice(0, 8)}` : ""}${data.pullRequest ? `, for pull request #${data.pullRequest.number}` : ""}`,
};

/** Absent for an event that this release does not know.
 * @param {TurnItem} remark
 * @param {Map<string, string>} jobs the titles of the background jobs that are in view */
export function sentenceOf({ type, data }, jobs) {
  return REMARKS[/** @type {EventType} */ (type)]?.(/** @type {never} */ (data), jobs);
}
