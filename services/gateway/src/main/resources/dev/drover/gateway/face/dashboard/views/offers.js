// What a form that starts work may offer to this person: agents, projects, teams and approvals.
import { gaugesOf, requirementsOf } from "../account/own-teams.js";
import { causeOf } from "../core/advice.js";
import { get, path } from "../core/api.js";
import { agents, isReal } from "../core/cluster.js";
import { useSignal } from "../core/signal.js";
import { canPayFor, loadMembership, mayRun } from "../core/teams.js";
import { isAdmin } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { empty, field, loaded, select } from "../ui/parts.js";

/** @typedef {import("../core/drafts.js").Fields} Fields
 * @typedef {import("../core/teams.js").Team} Team */
/** @typedef {{agents: Agent[], projects: Api["Project"][], policies: Choice[], membership: import("../core/teams.js").Membership}} Offers */

const DENY = { id: "deny", label: "Deny everything" };
const APPROVALS = [
  { id: "ask", label: "Ask me" },
  { id: "allow", label: "Allow everything" },
  DENY,
];

/** The form, with the agents that are ready and allowed, or else why there are none.
 * @param {{project: string, form: (offers: Offers) => View}} props */
export function Offered({ project, form }) {
  const offers = useResource(
    "offers",
    async () => {
      const [{ projects }, { policies }, membership] = await Promise.all([
        get("/v1/projects"),
        get("/v1/policies"),
        loadMembership(),
      ]);
      // An agent's models and modes can differ inside a project.
      const exists = projects.some((/** @type {Choice} */ { id }) => id === project);
      const { agents } = await get(path`/v1/agents?project=${exists ? project : ""}`);
      return /** @type {Offers} */ ({ agents, projects, policies, membership });
    },
    { version: `${project} ${JSON.stringify(useSignal(agents))}` },
  );
  return loaded(offers, (data) => {
    const { teams } = data.membership;
    const allowed = data.agents.filter((agent) => mayRun(agent));
    const ready = allowed
      .filter((agent) => agent.ready)
      .sort((a, b) => Number(isReal(b)) - Number(isReal(a)));
    const reasons = new Set(allowed.map(({ reason = "" }) => causeOf(reason)));
    return ready.length > 0
      ? form({ ...data, agents: ready })
      : empty(
          "No agent is ready",
          reasons.size === 1 && el("p", [...reasons]),
          teams.map(requirementsOf),
          el(
            "a.button.primary",
            { href: isAdmin() ? "/agents" : "/account" },
            isAdmin() ? "Set one up" : "Add your own key",
          ),
        );
  });
}

/** The team that the form names, or else one that can pay for these agents.
 * @param {Team[]} payers
 * @param {Fields} fields
 * @param {Agent[]} chosen
 * @returns {Team | undefined} */
export function payerAmong(payers, fields, chosen) {
  const able = payers.filter((team) => chosen.every((agent) => canPayFor(team, agent)));
  return (
    payers.find(({ id }) => id === fields.get("team")) ??
    able.find((team) => team.callersDefault) ??
    able[0]
  );
}

/** @param {Team[]} teams
 * @param {Team} [payer] */
export function teamTerms(teams, payer) {
  const terms = [...teams.map(requirementsOf), payer && gaugesOf(payer)].filter(Boolean);
  return (
    terms.length > 0 && el("section.card.team", { "aria-label": "What your teams set" }, terms)
  );
}

/** A draft may hold a choice that is no longer offered, and then counts as none.
 * @param {Choice[]} choices
 * @param {{value: string}} attributes */
export const among = (choices, attributes) =>
  choices.some(({ id }) => id === attributes.value) ? attributes : { ...attributes, value: "" };

/** A required policy rules in any case, so a session can only add to it.
 * @param {Fields} fields
 * @param {Choice[]} policies
 * @param {string[]} required
 * @param {string} [usual] the label of leaving it to the gateway. With none, the choice starts at asking. */
export function approvalsField(fields, policies, required, usual) {
  const others = policies.filter(({ id }) => !required.includes(id));
  if (required.length === 0)
    return field(
      "Approvals",
      select(
        fields.text("approvals", usual ? "" : "ask"),
        [...APPROVALS, ...others.map(({ id }) => ({ id, label: `Policy: ${id}` }))],
        usual,
      ),
    );
  const stricter = [...others.map(({ id }) => ({ id, label: `Also the policy ${id}` })), DENY];
  return field(
    "Approvals",
    select(among(stricter, fields.text("approvals")), stricter, `Required: ${required.join(", ")}`),
  );
}
