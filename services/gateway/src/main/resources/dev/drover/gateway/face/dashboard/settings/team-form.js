// A team as a form, and back.
import { get } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { useSignal } from "../core/signal.js";
import { EVERYONE, GROUP } from "../core/teams.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { problem } from "../ui/parts.js";
import { choice, group, line, lines, tick, ticks } from "./inputs.js";
import { SANDBOXES } from "./project-form.js";
import { at, trimmed, wordsOf } from "./slot.js";

/** @template T
 * @typedef {import("./slot.js").Slot<T>} Slot */
/** @typedef {ReturnType<typeof toForm>} Form */

const PERIODS = [
  { id: "month", label: "Month" },
  { id: "day", label: "Day" },
];
const TIME_ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];

/** @param {Api["Team"]} [team] */
export const toForm = ({ id, members = [], budget, memberBudget, require } = { id: "" }) => ({
  id,
  users: members.filter((member) => member !== EVERYONE && !member.startsWith(GROUP)).join("\n"),
  groups: members
    .filter((member) => member.startsWith(GROUP))
    .map((member) => member.slice(GROUP.length))
    .join("\n"),
  everyone: members.includes(EVERYONE),
  budget: budgetToForm(budget),
  memberBudget: budgetToForm(memberBudget),
  policy: require?.policy,
  sandbox: require?.sandbox,
  agents: require?.agents ?? [],
  ownCredentials: require?.ownCredentials ?? false,
});

/** @param {Api["PeriodBudget"]} [budget] */
const budgetToForm = (budget) => ({
  costUsd: budget?.costUsd?.toString(),
  tokens: budget?.tokens?.toString(),
  per: budget?.per ?? "month",
  timezone: budget?.timezone,
});

/** @param {Form} form */
export const fromForm = ({
  users,
  groups,
  everyone,
  policy,
  sandbox,
  agents,
  ownCredentials,
  ...form
}) => ({
  members: [
    ...new Set([
      ...wordsOf(users),
      // A group's name may hold spaces and commas.
      ...groups
        .split("\n")
        .flatMap((name) => trimmed(name) ?? [])
        .map((name) => (name.startsWith(GROUP) ? name : GROUP + name)),
      ...(everyone ? [EVERYONE] : []),
    ]),
  ],
  budget: budgetOf(form.budget),
  memberBudget: budgetOf(form.memberBudget),
  require:
    policy || sandbox || agents.length > 0 || ownCredentials
      ? { policy: policy || undefined, sandbox: sandbox || undefined, agents, ownCredentials }
      : undefined,
});

/** @param {Form["budget"]} budget */
function budgetOf({ costUsd, tokens, per, timezone }) {
  if (!costUsd && !tokens) return undefined;
  return {
    costUsd: costUsd ? Number(costUsd) : undefined,
    tokens: tokens ? Number(tokens) : undefined,
    per,
    timezone: trimmed(timezone),
  };
}

/** @param {import("./editor.js").Editing<Form>} editing
 * @param {View} name */
export const teamInputs = ({ form }, name) => [
  group(
    "Team",
    null,
    name && el("div.inputs.wide", name),
    lines("Users", at(form, "users"), { rows: 4, hint: "Their names, as they sign in." }),
    lines("Groups", at(form, "groups"), {
      rows: 4,
      hint: "The identity provider's, one on each line.",
    }),
    el(
      "div.wide",
      tick(
        "Everyone is in it. It pays only for those who have no other team.",
        at(form, "everyone"),
      ),
    ),
  ),
  group(
    "The team's budget",
    "For all its sessions together. Past it, they take no new work until the next day or month.",
    budgetInputs(at(form, "budget")),
  ),
  group(
    "Each member's budget",
    "For the team's sessions of any one member.",
    budgetInputs(at(form, "memberBudget")),
  ),
  el(Requirements, { form }),
];

/** @param {Slot<Form["budget"]>} budget */
const budgetInputs = (budget) =>
  el(
    "div.inputs.wide.budget",
    line("US dollars", at(budget, "costUsd"), {
      type: "number",
      min: 0,
      step: "any",
      placeholder: "No limit",
    }),
    line("Tokens", at(budget, "tokens"), { type: "number", min: 1, placeholder: "No limit" }),
    choice("Per", at(budget, "per"), PERIODS),
    line("Time zone", at(budget, "timezone"), { placeholder: "UTC", suggestions: TIME_ZONES }),
  );

/** @param {{form: Slot<Form>}} props */
function Requirements({ form }) {
  const policies = useResource(
    "policies",
    (unwanted) => /** @type {Promise<Api["PolicyList"]>} */ (get("/v1/policies", unwanted)),
  );
  const known = (useSignal(agents) ?? []).map(({ id }) => id);
  return group(
    "Requirements",
    "They bind every session of the team's members, and no member can loosen them.",
    choice("Policy", at(form, "policy"), policies.data?.policies ?? [], {
      none: "None",
      hint: "It judges every permission.",
    }),
    choice(
      "Sandbox",
      at(form, "sandbox"),
      SANDBOXES.filter(({ id }) => id !== "host"),
      { none: "None" },
    ),
    problem(policies.error, policies.reload),
    el(
      "div.wide",
      tick(
        "Own credentials: sessions use their owner's or their project's keys and git logins, and never the cluster's",
        at(form, "ownCredentials"),
      ),
    ),
    el(
      "div.wide",
      { role: "group", "aria-label": "Agents" },
      el("p.muted", "Only these agents may run. With none ticked, any may."),
      el(
        "div.tick-grid",
        ticks(
          at(form, "agents"),
          [...new Set([...known, ...form.value.agents])].sort().map((id) => ({ id })),
        ),
      ),
    ),
  );
}
