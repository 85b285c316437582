// Who did what. The address holds the filter and the page, so both can be reloaded and passed on.
import { get } from "../core/api.js";
import { visible } from "../core/format.js";
import { here, navigate, parameter } from "../core/router.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, empty, loaded } from "../ui/parts.js";
import { Settled } from "./settled.js";

const PAGE = 50;
const TIME = { type: "datetime-local", max: "9999-12-31T23:59" };
const FILTERS = [
  { name: "user", label: "User", attributes: { placeholder: "Anyone" } },
  { name: "from", label: "From", attributes: TIME },
  { name: "to", label: "Until", attributes: TIME },
];

/** The address has a time as the API takes it, and an input has it in this browser's zone.
 * @param {string} instant */
function toLocal(instant) {
  const date = new Date(instant);
  return Number.isNaN(date.getTime())
    ? ""
    : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {string} local */
const toInstant = (local) => local && new Date(local).toISOString();

export function AuditTab() {
  const query = new URLSearchParams(
    ["user", "from", "to", "cursor"].filter(parameter).map((name) => [name, parameter(name)]),
  );
  const route = `/v1/audit?limit=${PAGE}&${query}`;
  const trail = useResource(
    route,
    (unwanted) => /** @type {Promise<Api["AuditPage"]>} */ (get(route, unwanted)),
  );
  return [
    el(
      "p.muted",
      "What people changed, and what they were refused, newest first. Times are this browser's.",
    ),
    el("div.card.input-group", el("div.inputs", FILTERS.map(filter))),
    loaded(trail, ({ entries, next }) => [
      entries.length > 0
        ? el("ol.card.list", { "aria-label": "Audit trail" }, entries.map(row))
        : next
          ? empty("No match so far", el("p", "The older entries have not been searched yet."))
          : empty(query.has("cursor") ? "No older entry matches" : "No entry matches"),
      el(
        "div.row",
        query.has("cursor") && el("a.button", { href: here({ cursor: "" }) }, "Newest"),
        next && el("a.button", { href: here({ cursor: next }) }, "Older"),
      ),
    ]),
  ];
}

/** @param {typeof FILTERS[number]} input */
function filter({ name, label, attributes }) {
  const isTime = attributes === TIME;
  return el(Settled, {
    label,
    attributes,
    value: isTime ? toLocal(parameter(name)) : parameter(name),
    set: (typed) =>
      navigate(here({ [name]: isTime ? toInstant(typed) : typed, cursor: "" }), { replace: true }),
  });
}

/** @param {Api["AuditEntry"]} entry */
const row = ({ at, user, token, agentOf, action, outcome, reason, details }) =>
  el(
    "li.setting",
    el(
      "div",
      el(
        "div.row",
        el("span.name", visible(user)),
        el("code", visible(action)),
        outcome === "refused" && badge("failed", "refused"),
      ),
      el(
        "p.facts",
        Object.entries(details).map(([name, value]) => el("span", visible(`${name}: ${value}`))),
        agentOf && el("span", visible(`by the agent of ${agentOf}`)),
        token && el("span", visible(`with the token ${token.slice(0, 8)}`)),
      ),
      reason && el("p.failure", visible(reason)),
    ),
    el("time.muted", { dateTime: at }, new Date(at).toLocaleString()),
  );
