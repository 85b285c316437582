import { get } from "../core/api.js";
import { limitsOf } from "../core/format.js";
import { EVERYONE, GROUP, requirementsInWords, useOf } from "../core/teams.js";
import { el } from "../ui/dom.js";
import { budgetGauge } from "../ui/gauges.js";
import { badge } from "../ui/parts.js";
import { properties } from "./list.js";
import { Named } from "./named.js";
import { fromForm, teamInputs, toForm } from "./team-form.js";

/** @type {import("./named.js").Kind<Api["TeamView"], ReturnType<typeof toForm>>} */
const TEAMS = {
  name: "teams",
  noun: "team",
  purpose:
    "A team gives its members a budget, and can require a policy, a sandbox or certain agents of their sessions.",
  removal:
    "Its budgets and requirements end at once. Its sessions go on, and count towards their owners' other teams.",
  every: 10_000,
  rows: async (unwanted) => {
    /** @type {Api["TeamList"]} */
    const { teams } = await get("/v1/teams", unwanted);
    return teams.map(rowOf);
  },
  actions: () => el("a.button.small", { href: "/settings/usage?by=team,user" }, "Usage"),
  show,
  toForm,
  fromForm,
  toRequest: ({ id, members, budget, memberBudget, require }) => ({
    id,
    members,
    budget,
    memberBudget,
    require,
  }),
  inputs: teamInputs,
};

/** @param {{id: string}} props */
export const TeamsTab = ({ id }) => el(Named, { kind: TEAMS, id });

/** @param {Api["TeamView"]} team */
const membersOf = ({ members }) =>
  members
    .map((member) =>
      member === EVERYONE
        ? "everyone"
        : member.startsWith(GROUP)
          ? `the group ${member.slice(GROUP.length)}`
          : member,
    )
    .join(", ") || "No members";

/** @param {Api["PeriodBudget"]} budget */
const inWords = (budget) => `${limitsOf(budget)} a ${budget.per} (${budget.timezone ?? "UTC"})`;

/** @param {Api["TeamView"]} team */
function rowOf(team) {
  const { id, budget, memberBudget, require } = team;
  const use = useOf(team);
  return {
    title: id,
    badges:
      use &&
      badge(
        use.percent >= 100 ? "failed" : use.percent >= 80 ? "waiting" : "",
        `${use.percent}% spent`,
      ),
    facts: [
      membersOf(team),
      budget && inWords(budget),
      memberBudget && `each member ${inWords(memberBudget)}`,
      ...requirementsInWords(require),
    ],
  };
}

/** @param {Api["TeamView"]} team */
function show(team) {
  const { budget, memberBudget, require, spending } = team;
  const use = useOf(team);
  const members = spending.filter(({ user }) => user).sort((a, b) => b.percent - a.percent);
  return properties({
    Warnings: team.warnings?.join("\n"),
    Members: membersOf(team),
    Requires: requirementsInWords(require).join("\n"),
    "Team's budget": budget ? [el("p", inWords(budget)), use && budgetGauge("Team", use)] : "None",
    "Each member's": memberBudget
      ? [
          el("p", inWords(memberBudget)),
          members.map((member) => budgetGauge(`${member.user}`, member)),
          members.length === 0 && el("p.muted", "Nobody has spent any of it."),
        ]
      : "None",
  });
}
