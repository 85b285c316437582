import { count, money, visible, when } from "../core/format.js";
import { el } from "./dom.js";

/** @param {string} name
 * @param {number | undefined} percent
 * @param {string} text */
const gauge = (name, percent, text) =>
  el(
    "p.gauge",
    el("span", name),
    percent !== undefined &&
      el("meter", {
        "aria-label": name,
        min: 0,
        max: 100,
        low: 75,
        high: 90,
        optimum: 0,
        value: percent,
      }),
    el("span.muted", text),
  );

/** A figure from before the limit's reset says nothing of now.
 * @param {PlanLimit} limit */
export const isStale = ({ resetsAt }) => !!resetsAt && Date.parse(resetsAt) <= Date.now();

/** @param {PlanLimit} limit */
export function limitGauge(limit) {
  const { name, usedPercent, resetsAt } = limit;
  if (resetsAt && isStale(limit))
    return gauge(visible(name), undefined, `not known since its reset at ${when(resetsAt)}`);
  const used = usedPercent === undefined ? "use not known" : `${Math.round(usedPercent)}% used`;
  return gauge(
    visible(name),
    usedPercent,
    resetsAt ? `${used}, resets at ${when(resetsAt)}` : used,
  );
}

/** @param {Api["ContextUsage"]} context */
export const contextPercent = ({ usedTokens, windowTokens }) =>
  windowTokens ? Math.round((100 * usedTokens) / windowTokens) : undefined;

/** @param {Api["ContextUsage"]} context */
export const contextGauge = (context) =>
  gauge(
    "Context",
    contextPercent(context),
    `${count(context.usedTokens)}${context.windowTokens ? ` of ${count(context.windowTokens)}` : ""} tokens`,
  );

/** @param {string} name
 * @param {Api["BudgetUse"]} use */
export function budgetGauge(name, { budget, costUsd, tokens, percent, resetsAt }) {
  const used = [
    budget.costUsd !== undefined && `${money(costUsd)} of ${money(budget.costUsd)}`,
    budget.tokens !== undefined && `${count(tokens)} of ${count(budget.tokens)} tokens`,
  ].filter(Boolean);
  const period = budget.per === "day" ? "today" : "this month";
  return gauge(
    name,
    percent,
    `${used.join(", ")} ${period} · ${percent >= 100 ? "used up until" : "resets"} ${when(resetsAt)}`,
  );
}
