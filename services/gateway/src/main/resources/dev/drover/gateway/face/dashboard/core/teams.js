// What a person's teams mean for them. The gateway decides, and the page offers only what will pass.
import { get } from "./api.js";
import { Signal } from "./signal.js";
import { me } from "./user.js";

export const EVERYONE = "*";
export const GROUP = "group:";

/** @typedef {Api["TeamView"]} Team */
/** Every one of `teams` binds the person's sessions. `payers` are those that a session may count towards.
 * @typedef {{teams: Team[], payers: Team[]}} Membership */

/** @type {Membership} */
const NONE = { teams: [], payers: [] };

/** This person's, as `loadMembership` last found it. */
export const membership = new Signal(NONE);
me.listen(() => me.value || membership.set(NONE));

/** @param {AbortSignal} [unwanted]
 * @returns {Promise<Membership>} */
export async function loadMembership(unwanted) {
  /** @type {Identity} */
  const { user, groups = [], teams: ids = [] } = await get("/v1/me", unwanted);
  /** @type {Team[]} */
  const visible = ids.length > 0 ? (await get("/v1/teams", unwanted)).teams : [];
  const teams = visible.filter(({ id }) => ids.includes(id));
  // As `Memberships.payersFor` has it: a team of everyone pays only for those who have no other.
  const names = [user, ...groups.map((group) => GROUP + group)];
  const listed = teams.filter(({ members }) => members.some((member) => names.includes(member)));
  membership.set({ teams, payers: listed.length > 0 ? listed : teams });
  return membership.value;
}

/** The teams that are known to bind a session, or else a new one. Of someone else's teams, this
 * person knows only those that the two share.
 * @param {Session} [session] */
export const teamsBinding = (session) =>
  membership.value.teams.filter(
    ({ id, members }) =>
      !session ||
      session.owner === me.value?.user ||
      id === session.team ||
      members.some((member) => member === EVERYONE || member === session.owner),
  );

/** What has been spent of the team's own budget, or of one member's.
 * @param {Team} team
 * @param {string} [user] */
export const useOf = ({ spending }, user) => spending.find((use) => use.user === user);

/** @param {Team[]} teams */
export const requiredPolicies = (teams) => [
  ...new Set(teams.flatMap(({ require }) => require?.policy ?? [])),
];

/** As `TeamRequirements` has it. A policy cannot judge an agent that never asks.
 * @param {Team[]} teams
 * @param {Agent} agent */
export const allowsAgent = (teams, { id, features }) =>
  teams.every(
    ({ require: { agents = [], policy } = {} }) =>
      (agents.length === 0 || agents.includes(id)) && (!policy || features.includes("approvals")),
  );

/** As `TeamBudgets.uncounted` has it. A budget cannot hold an agent that counts nothing.
 * @param {Team | undefined} payer
 * @param {Agent} agent */
export const canPayFor = (payer, { features, origin, auth }) =>
  !(payer?.budget ?? payer?.memberBudget) ||
  (origin === "built-in" && auth === "none" && features.includes("turns")) ||
  (features.includes("turns") && (features.includes("usage") || features.includes("metering")));

/** Whether the agent may work in that session, or else in a new one that any of this person's teams pays for.
 * @param {Agent} agent
 * @param {Session} [session] */
export function mayRun(agent, session) {
  const teams = teamsBinding(session);
  const payers = session ? teams.filter(({ id }) => id === session.team) : membership.value.payers;
  return (
    allowsAgent(teams, agent) &&
    (payers.length === 0 || payers.some((payer) => canPayFor(payer, agent)))
  );
}

/** @param {Api["Requirements"]} [required] */
export const requirementsInWords = ({ policy, sandbox, agents = [], ownCredentials } = {}) =>
  [
    policy && `the policy ${policy}`,
    sandbox && `a ${sandbox} sandbox`,
    agents.length > 0 && `the agent ${agents.join(" or ")}`,
    ownCredentials && "personal or project credentials",
  ].flatMap((words) => words || []);
