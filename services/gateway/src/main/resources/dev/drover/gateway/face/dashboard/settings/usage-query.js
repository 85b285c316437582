// What a report of usage is asked for, as the parameters of the address and as inputs.
import { useState } from "preact/hooks";
import { here, navigate, parameter, place } from "../core/router.js";
import { el } from "../ui/dom.js";
import { choice, ticks } from "./inputs.js";
import { Settled } from "./settled.js";

const DIMENSIONS = [
  { id: "agent", label: "Agent" },
  { id: "model", label: "Model" },
  { id: "user", label: "User" },
  { id: "team", label: "Team" },
  { id: "project", label: "Project" },
  { id: "session", label: "Session" },
  { id: "day", label: "Day" },
  { id: "label", label: "Label" },
];
const FILTERS = [
  { id: "agent", label: "Only the agent", example: "Any" },
  { id: "user", label: "Only the user", example: "Any" },
  { id: "project", label: "Only the project", example: "Any" },
  { id: "session", label: "Only the session", example: "Its id" },
  { id: "label", label: "Only the labels", example: "app=web, tier=1" },
];
const BY_KEY = "label:";
const NOTHING = "nothing";

/** @param {string} text */
const listOf = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** @param {Record<string, string>} changes */
const ask = (changes) => navigate(here(changes), { replace: true });

export const chosenDimensions = () =>
  [...new Set(listOf(parameter("by") || "agent"))].filter((each) => each !== NOTHING);

/** The API's parameters, but for the grouping. */
export const chosenFilters = () =>
  new URLSearchParams(
    ["from", "to", ...FILTERS.map(({ id }) => id)].flatMap((name) =>
      (name === "label" ? listOf(parameter(name)) : [parameter(name)].filter(Boolean)).map(
        (value) => [name, value],
      ),
    ),
  );

/** @param {string} dimension */
export const labelOf = (dimension) =>
  DIMENSIONS.find(({ id }) => id === dimension)?.label ?? dimension.slice(BY_KEY.length);

/** Each id is the first and the last day, either of which may be open. */
function periods() {
  const now = new Date();
  const [month, today] = [now.getUTCMonth(), now.getUTCDate()];
  /** @param {number} month
   * @param {number} date */
  const day = (month, date) =>
    new Date(Date.UTC(now.getUTCFullYear(), month, date)).toISOString().slice(0, 10);
  return [
    { id: "/", label: "All time" },
    { id: `${day(month, today)}/${day(month, today)}`, label: "Today" },
    { id: `${day(month, today - 6)}/`, label: "The last 7 days" },
    { id: `${day(month, today - 29)}/`, label: "The last 30 days" },
    { id: `${day(month, 1)}/${day(month + 1, 0)}`, label: "This month" },
    { id: `${day(month - 1, 1)}/${day(month, 0)}`, label: "Last month" },
  ];
}

export function UsageQuery() {
  const dimensions = chosenDimensions();
  const keys = dimensions.filter((each) => each.startsWith(BY_KEY));
  const [open] = useState(
    keys.length > 0 || FILTERS.some(({ id }) => place.value.searchParams.has(id)),
  );
  /** @param {string[]} chosen */
  const groupBy = (chosen) => ask({ by: chosen.join() || NOTHING });
  const period = `${parameter("from")}/${parameter("to")}`;
  const offered = periods();
  /** @param {string} label
   * @param {string} name
   * @param {object} attributes */
  const filter = (label, name, attributes) =>
    el(Settled, {
      label,
      value: parameter(name),
      set: (value) => ask({ [name]: value }),
      attributes,
    });
  return el(
    "div.card.stack.input-group",
    el(
      "div.inputs.period",
      choice(
        "Period",
        {
          value: period,
          set: (days = "") => {
            const [from, to] = days.split("/");
            ask({ from, to });
          },
        },
        offered.some(({ id }) => id === period)
          ? offered
          : [...offered, { id: period, label: "Other days" }],
      ),
      filter("From", "from", { type: "date", max: "9999-12-31" }),
      filter("To", "to", { type: "date", max: "9999-12-31" }),
    ),
    el(
      "div.row",
      { role: "group", "aria-label": "Group by" },
      el("span.muted", "Group by"),
      ticks({ value: dimensions, set: groupBy }, DIMENSIONS),
    ),
    el(
      "details",
      { open },
      el("summary.muted", "Filters and label keys"),
      el(
        "div.inputs",
        FILTERS.map(({ id, label, example }) => filter(label, id, { placeholder: example })),
        el(Settled, {
          label: "Group by the label keys",
          value: keys.map(labelOf).join(", "),
          set: (text) =>
            groupBy([
              ...dimensions.filter((each) => !keys.includes(each)),
              ...listOf(text).map((key) => BY_KEY + key),
            ]),
          attributes: { placeholder: "app" },
        }),
      ),
    ),
  );
}
