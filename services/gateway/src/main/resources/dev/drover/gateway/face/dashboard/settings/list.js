// How Settings shows things: a list of them, and one by itself.
import { useState } from "preact/hooks";
import { visible } from "../core/format.js";
import { el, valueTo } from "../ui/dom.js";
import { useClock } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty } from "../ui/parts.js";

const FILTER_FROM = 8;
const PAGE = 50;

/**
 * One line of a list.
 * @typedef {object} Row
 * @property {string} key
 * @property {string} title
 * @property {string} [href]
 * @property {View} [badges]
 * @property {(string | false | undefined)[]} facts
 * @property {string | false} [failure]
 * @property {View} [actions]
 */

/** A tab's list, under what its things are for and the button that makes one. An `inline` one shares
 * its page, and so takes no room to say that it is empty.
 * @param {{name: string, purpose: string, action?: View, rows: Row[], inline?: boolean, children?: View}} props */
export const Listing = ({ name, purpose, action, rows, inline, children }) =>
  rows.length === 0 && !inline
    ? [children, empty(`No ${name} yet`, el("p", purpose), action)]
    : [
        el("div.settings-head", el("p.muted", purpose), action),
        children,
        rows.length > 0 && el(List, { name, rows }),
      ];

/** @param {{name: string, rows: Row[]}} props */
export function List({ name, rows }) {
  useClock();
  const [filter, setFilter] = useState("");
  const [most, setMost] = useState(PAGE);
  const wanted = filter.trim().toLowerCase();
  const found = rows.filter(({ title, facts, failure }) =>
    [title, ...facts, failure].filter(Boolean).join("\n").toLowerCase().includes(wanted),
  );
  return [
    (rows.length >= FILTER_FROM || filter) &&
      el("input", {
        type: "search",
        "aria-label": `Filter the ${name}`,
        placeholder: `Filter ${rows.length} ${name}`,
        value: filter,
        onInput: valueTo(setFilter),
      }),
    found.length === 0
      ? el("p.muted", { role: "status" }, `No ${name} match.`)
      : el("ul.card.list", { "aria-label": name }, found.slice(0, most).map(item)),
    found.length > most &&
      el("button", { onClick: () => setMost(most + PAGE) }, `Show more of ${found.length}`),
  ];
}

/** @param {Row} row */
const item = ({ key, title, href, badges, facts, failure, actions }) =>
  el(
    "li.setting",
    { key },
    el(
      "div",
      el("div.row", el(href ? "a.name" : "span.name", { href }, visible(title)), badges),
      el(
        "p.facts",
        facts.map((fact) => fact && el("span", { title: visible(fact) }, visible(fact))),
      ),
      failure && el("p.failure", visible(failure)),
    ),
    el("div.row", actions),
  );

/** @param {string} href
 * @param {string} noun */
export const newLink = (href, noun) =>
  el("a.button.primary", { href }, icon("plus"), `New ${noun}`);

/** @param {string} title
 * @param {...View} actions */
export const heading = (title, ...actions) =>
  el("div.settings-head", el("h2", visible(title)), el("div.row", ...actions));

/** Labels and their values, but for those that have none. Text keeps its lines.
 * @param {Record<string, View>} values */
export const properties = (values) =>
  el(
    "dl.card.properties",
    Object.entries(values).map(
      ([label, value]) =>
        value &&
        !(Array.isArray(value) && value.length === 0) &&
        el("div", el("dt", label), el("dd", typeof value === "string" ? visible(value) : value)),
    ),
  );

/** A long text, which scrolls.
 * @param {string} name
 * @param {string} text */
export const source = (name, text) =>
  el("pre.code.wrap", { tabIndex: 0, role: "group", "aria-label": name }, visible(text));
