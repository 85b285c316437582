// The sessions and agents that the page knows of, kept up to date by the socket.
import { token } from "./api.js";
import { forgetDrafts } from "./drafts.js";
import { Signal } from "./signal.js";
import { socket } from "./socket.js";
import { mayRun } from "./teams.js";
import { controls } from "./user.js";

const MAX_SESSIONS = 3000;

/** By id, the least recently changed first. Null until the first list has come. */
export const sessions = new Signal(/** @type {Map<string, Session> | null} */ (null));
export const agents = new Signal(/** @type {Agent[] | null} */ (null));

/** @param {Session} session */
export const isDeleted = (session) => session.reason === "deleted";

/** The id of the batch that has started it, if one has.
 * @param {Session} session */
export const batchOf = (session) => session.task?.batch?.id;

/** The id of the automation that has started it, if one has.
 * @param {Session} session */
export const automationOf = (session) => session.labels?.["drover.automation"];

/** The interactions that no policy will answer.
 * @param {Session} session */
export const questionsOf = ({ interactions, approvals }) =>
  interactions.filter((open) => needsAPerson(open, approvals));

/** As `InteractionRequested.needsAPerson` has it.
 * @param {Interaction} open
 * @param {string} approvals */
function needsAPerson(open, approvals) {
  if (approvals === "ask") return !open.granted;
  if (open.referredBy) return true;
  if (approvals === "deny") return false;
  return open.kind === "question" || (approvals === "allow" && !!open.personOnly);
}

/** Whether it waits for an answer that this person may give.
 * @param {Session} session */
export const needsMe = (session) => questionsOf(session).length > 0 && controls(session);

/** Those that could take a turn now, in that session or else in a new one.
 * @param {Session} [session] */
export const turnTakers = (session) =>
  (agents.value ?? []).filter(
    (agent) => agent.ready && agent.features.includes("turns") && mayRun(agent, session),
  );

/** Everything that waits for this person, the longest wait first.
 * @param {Map<string, Session> | null} all */
export const inboxOf = (all) =>
  [...(all?.values() ?? [])]
    .filter(controls)
    .flatMap((session) => questionsOf(session).map((interaction) => ({ session, interaction })))
    .sort((a, b) => a.session.updatedAt.localeCompare(b.session.updatedAt));

/** The later of this state and the one that the socket has brought.
 * @param {Session} session */
export function latest(session) {
  const known = sessions.value?.get(session.id);
  return known && known.lastSeq >= session.lastSeq ? known : session;
}

/** Those that need a model. Drover's own demonstrations do not.
 * @param {Agent} agent */
export const isReal = (agent) => agent.origin !== "built-in" || agent.auth !== "none";

/** The catalog gives an agent's state only as a sentence, with advice for the command line.
 * @param {Agent} agent
 * @param {string} verb of `drover agents` */
export const advises = ({ reason }, verb) => !!reason?.includes(`drover agents ${verb}`);

/** Whether a key or a sign-in is all that it lacks.
 * @param {Agent} agent */
export const lacksAKey = (agent) => advises(agent, "login") || advises(agent, "env");

/** @param {Session} session */
function learn(session) {
  const all = sessions.value;
  if (!all) return;
  const now = latest(session);
  if (isDeleted(now)) forgetDrafts(`${now.id}/`);
  all.delete(now.id);
  all.set(now.id, now);
  // A large batch must not push people's own sessions out.
  trim(all, (old) => old !== now && old.state === "stopped" && !!batchOf(old));
  trim(all, (old) => old.state !== "waiting");
  sessions.touch();
}

/** @param {Map<string, Session>} all
 * @param {(old: Session) => boolean} mayGo */
function trim(all, mayGo) {
  for (const old of all.values()) {
    if (all.size <= MAX_SESSIONS) break;
    if (mayGo(old)) all.delete(old.id);
  }
}

/** Each reply is applied as it comes, because the changes that follow it build on it. */
function watch() {
  /** @param {{sessions: Session[]}} page */
  const begin = (page) => {
    const waited = [...(sessions.value?.values() ?? [])].filter((old) => old.state === "waiting");
    sessions.set(
      new Map([...waited, ...page.sessions.toReversed()].map((session) => [session.id, session])),
    );
    return socket
      .ask("list", { state: "waiting", limit: 1000 })
      .then((/** @type {{sessions: Session[]}} */ waiting) => {
        for (const old of waited)
          if (sessions.value?.get(old.id) === old) sessions.value.delete(old.id);
        waiting.sessions.forEach(learn);
        sessions.touch();
      });
  };
  Promise.all([
    socket.ask("watch", { limit: 100, inBatch: false }).then(begin),
    socket
      .ask("watchAgents")
      .then((/** @type {{agents: Agent[]}} */ list) => agents.set(list.agents)),
  ]).catch(() => setTimeout(() => socket.state.value === "online" && watch(), 2000));
}

token.listen(() => {
  sessions.set(null);
  agents.set(null);
});
socket.state.listen(() => socket.state.value === "online" && watch());
socket.onNews = (frame) => {
  if (frame.op === "session") learn(frame.session);
  if (frame.op === "agents") agents.set(frame.agents);
};
