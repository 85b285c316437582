// Tokens and cost. The address holds the whole query, so a report can be reloaded and passed on.
import { useState } from "preact/hooks";
import { get, path } from "../core/api.js";
import { sessions } from "../core/cluster.js";
import { agentName, count, money, several, titleOf, tokensIn, visible } from "../core/format.js";
import { isAdmin } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { empty, loaded, table } from "../ui/parts.js";
import { chosenDimensions, chosenFilters, labelOf, UsageQuery } from "./usage-query.js";

const MOST_GROUPS = 10_000;
const FIRST_ROWS = 200;
const FIGURES = ["Cost", "Turns", "Unpriced", "Input", "Cached", "Cache writes", "Output"];

export function UsageTab() {
  const dimensions = chosenDimensions();
  const filters = chosenFilters();
  const usage = useResource(`usage ${dimensions} ${filters}`, async (unwanted) => {
    /** @param {string[]} by
     * @returns {Promise<UsageReport>} */
    const report = (by) =>
      get(
        `/v1/usage?${new URLSearchParams([...filters, ...by.map((each) => ["groupBy", each]), ["limit", `${MOST_GROUPS}`]])}`,
        unwanted,
      );
    const asked = await report(dimensions);
    const models = asked.total.unpricedTurns > 0 ? (await report(["agent", "model"])).groups : [];
    return { ...asked, unpriced: models.filter(({ unpricedTurns }) => unpricedTurns > 0) };
  });
  return [
    el(
      "p.muted",
      `Tokens and cost of ${isAdmin() ? "all sessions" : "the sessions that you can see"}. Days are in UTC.`,
    ),
    el(UsageQuery),
    loaded(usage, (report) =>
      report.total.turns === 0
        ? empty(
            filters.size > 0 ? "No turn matches" : "No usage yet",
            el(
              "p",
              filters.size > 0
                ? "Widen the period, or clear a filter."
                : "Each turn's tokens and cost are summed up here.",
            ),
          )
        : [
            totals(report.total),
            report.unpriced.length > 0 && unpriced(report.unpriced),
            dimensions.length > 0 && el(Groups, { report, dimensions }),
          ],
    ),
  ];
}

/** What has no price is never shown as free.
 * @param {Totals} sum */
const costOf = ({ costUsd, unpricedTurns }) =>
  costUsd === undefined ? "No price" : `${unpricedTurns > 0 ? "≥ " : ""}${money(costUsd)}`;

/** @param {Totals} total */
const totals = (total) =>
  el(
    "dl.totals",
    Object.entries({
      Cost: costOf(total),
      Turns: total.turns.toLocaleString("en"),
      Tokens: count(tokensIn(total)),
    }).map(([label, value]) => el("div.card", el("dt.muted", label), el("dd", value))),
  );

/** @param {UsageReport["groups"]} groups by agent and model */
const unpriced = (groups) =>
  el(
    "div.notice",
    { "data-level": "warning" },
    "The cost leaves out these turns. A model's price is set under prices, in the gateway's drover.yaml.",
    el(
      "ul",
      groups.map(({ key, unpricedTurns, unpricedTokens }) =>
        el(
          "li",
          `${several(unpricedTurns, "turn")} of ${visible(agentName(key))}: `,
          unpricedTokens > 0
            ? `${count(unpricedTokens)} tokens with no price`
            : "the agent counted no tokens",
        ),
      ),
    ),
  );

/** @param {{report: UsageReport, dimensions: string[]}} props */
function Groups({ report: { groups, total, more }, dimensions }) {
  const [most, setMost] = useState(FIRST_ROWS);
  const ordered =
    dimensions[0] === "day"
      ? groups.toSorted((a, b) => b.key.day.localeCompare(a.key.day))
      : groups;
  /** @param {Totals} sum */
  const figures = (sum) => [
    costOf(sum),
    ...[
      sum.turns,
      sum.unpricedTurns,
      sum.inputTokens,
      sum.cachedTokens,
      sum.cacheWriteTokens,
      sum.outputTokens,
    ].map((number) => number.toLocaleString("en")),
  ];
  return el(
    "div.stack.usage",
    table(
      "Usage",
      [...dimensions.map(labelOf), ...FIGURES],
      [
        ...ordered
          .slice(0, most)
          .map((group) => [
            ...dimensions.map((each) => cell(each, group.key[each])),
            ...figures(group),
          ]),
        [...dimensions.map((_, column) => column === 0 && "Total"), ...figures(total)],
      ],
    ),
    groups.length > most &&
      el(
        "button",
        { onClick: () => setMost(most + 5 * FIRST_ROWS) },
        `Show more of ${groups.length}`,
      ),
    more &&
      el(
        "p.muted",
        `These are the ${MOST_GROUPS} costliest groups. The total counts the others too.`,
      ),
    dimensions.includes("label") &&
      el(
        "p.muted",
        "A session counts under each of its labels, so the rows can add up to more than the total.",
      ),
  );
}

/** @param {string} dimension
 * @param {string | undefined} value */
function cell(dimension, value) {
  if (value === undefined) return el("span.muted", "None");
  const session = dimension === "session" && sessions.value?.get(value);
  const text = session ? titleOf(session) : visible(value);
  return dimension === "session"
    ? el("a.subject", { href: path`/sessions/${value}`, title: text }, text)
    : el("span.subject", { title: text }, text);
}
