import { get, path } from "../core/api.js";
import { several, visible } from "../core/format.js";
import { isAdmin } from "../core/user.js";
import { el } from "../ui/dom.js";
import { badge } from "../ui/parts.js";
import { choice, group, ID, line, lines, repeated } from "./inputs.js";
import { Named } from "./named.js";
import { effectBadge, Trial } from "./policy-trial.js";
import { at, trimmed } from "./slot.js";

/** @typedef {ReturnType<typeof toForm>} Form */

/** Those of `PolicyCatalog`. The API does not mark them. */
const BUILT_IN = ["read-only", "edits"];
const EFFECTS = [
  { id: "allow", label: "Allow" },
  { id: "ask", label: "Ask a person" },
  { id: "deny", label: "Deny" },
];

/** @type {import("./named.js").Kind<Api["Policy"], Form>} */
const POLICIES = {
  name: "policies",
  noun: "policy",
  purpose:
    "A policy answers an agent's requests for approval by rules: it allows a call, denies it, or asks a person.",
  removal: "Sessions that run under it will ask a person about every call.",
  rows: async (unwanted) => {
    /** @type {Api["PolicyList"]} */
    const { policies } = await get("/v1/policies", unwanted);
    return policies.map(({ id, description, rules = [], otherwise = "ask" }) => ({
      title: id,
      badges: BUILT_IN.includes(id) && badge("", "built in"),
      facts: [description, several(rules.length, "rule"), `otherwise ${otherwise}`],
    }));
  },
  isFixed: ({ id }) => BUILT_IN.includes(id),
  actions: ({ id }) =>
    isAdmin() &&
    el("a.button.small", { href: path`/settings/policies?new&from=${id}` }, "Make a copy"),
  show,
  toForm,
  fromForm: ({ description, rules, otherwise }) => ({
    description: trimmed(description),
    rules: rules.map(({ name, when, effect, message }) => ({
      name: trimmed(name),
      when,
      // biome-ignore lint/suspicious/noThenProperty: the API names it so, and it is no function.
      then: effect,
      message: trimmed(message),
    })),
    otherwise,
  }),
  inputs,
  locate: ({ message }, { rules }) => {
    const named = message.match(/^Rule (\S+) is no condition/)?.[1];
    const found = rules.filter(({ name }, index) => (trimmed(name) ?? `${index + 1}`) === named);
    return found.length === 1 ? found[0].key : undefined;
  },
};

/** @param {{id: string}} props */
export const PoliciesTab = ({ id }) => el(Named, { kind: POLICIES, id });

/** A rule's key lets an error stay with it when it is moved.
 * @param {Api["Policy"]} [policy] */
function toForm({ id, description, rules = [], otherwise = "ask" } = { id: "" }) {
  return {
    id,
    description,
    rules: rules.map(({ then, ...rule }, key) => ({ ...rule, effect: then, key })),
    otherwise,
  };
}

/** @param {Api["Policy"]} policy */
function show({ id, description, rules = [], otherwise = "ask" }) {
  return [
    description && el("p.lines", visible(description)),
    el(
      "ol.card.list",
      { "aria-label": "Rules" },
      rules.map(({ name, when, then, message }, index) =>
        el(
          "li.rule",
          effectBadge(then),
          el(
            "div",
            el("strong", name ?? `Rule ${index + 1}`),
            el("code", visible(when)),
            message && el("p.muted", visible(message)),
          ),
        ),
      ),
      el("li.rule", effectBadge(otherwise), el("strong", "Otherwise")),
    ),
    el(Trial, { policy: id }),
  ];
}

/** @param {import("./editor.js").Editing<Form>} editing
 * @param {View} name */
function inputs({ form, errorAt }, name) {
  return [
    group("Policy", null, name, line("Description", at(form, "description"), { wide: true })),
    group(
      "Rules",
      "The first rule whose condition holds decides. A condition is written in CEL, and can use name, kind, command, program, args, paths, outside, agent and labels. A change holds at once in every session under this policy.",
      repeated({
        noun: "rule",
        slot: at(form, "rules"),
        ordered: true,
        blank: () =>
          /** @type {Form["rules"][number]} */ ({ when: "", effect: "allow", key: Math.random() }),
        row: (rule) => [
          lines("Condition", at(rule, "when"), {
            required: true,
            wide: true,
            rows: 2,
            placeholder: "program == 'mvn' && args == ['test']",
            error: errorAt(rule.value.key),
          }),
          choice("Then", at(rule, "effect"), EFFECTS),
          line("Rule's name", at(rule, "name"), { ...ID, placeholder: "Its number" }),
          line("Message", at(rule, "message"), { placeholder: "Why it denies or asks" }),
        ],
      }),
      choice("If no rule holds", at(form, "otherwise"), EFFECTS),
    ),
  ];
}
