import { requirementsInWords, useOf } from "../core/teams.js";
import { me } from "../core/user.js";
import { el } from "../ui/dom.js";
import { budgetGauge } from "../ui/gauges.js";
import { useMembership } from "../ui/hooks.js";
import { badge, loaded } from "../ui/parts.js";

/** @typedef {import("../core/teams.js").Team} Team */

export function OwnTeams() {
  return loaded(useMembership(10_000), ({ teams, payers }) =>
    teams.length === 0
      ? el("p.muted", "You are in no team, so no team's budget or requirement binds you.")
      : teams.map((team) =>
          el(
            "article.card.team",
            { key: team.id, "aria-label": `Team ${team.id}` },
            el(
              "div.row",
              el("h3", team.id),
              team.callersDefault && teams.length > 1 && badge("running", "default"),
            ),
            requirementsOf(team),
            payers.includes(team)
              ? gaugesOf(team) || el("p.muted", "It has no budget.")
              : el(
                  "p.muted",
                  "Its requirements bind you, and your other teams pay for your sessions.",
                ),
          ),
        ),
  );
}

/** @param {Team} team */
export const requirementsOf = ({ id, require }) =>
  requirementsInWords(require).length > 0 &&
  el("p", `The team ${id} requires ${requirementsInWords(require).join(", ")}.`);

/** The budgets that a session of this person counts towards, if there are any.
 * @param {Team} team */
export function gaugesOf(team) {
  const gauges = Object.entries({
    "Your budget": useOf(team, me.value?.user),
    "The team's budget": useOf(team),
  }).flatMap(([name, use]) => (use ? [budgetGauge(name, use)] : []));
  return gauges.length > 0 && gauges;
}
