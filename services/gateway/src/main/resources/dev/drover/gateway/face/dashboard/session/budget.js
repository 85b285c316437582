import { patch, path } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { limitsOf } from "../core/format.js";
import { isAdmin, me } from "../core/user.js";
import { DURATION } from "../settings/inputs.js";
import { el } from "../ui/dom.js";
import { Dialog, field } from "../ui/parts.js";

/** As facts under the session's title. An admin is not told that an admin limits their own session.
 * @param {Session} session */
export function budgetsOf({ budget = {}, adminBudget = {}, owner }) {
  const own = limitsOf(budget);
  const admins = isAdmin() && owner === me.value?.user ? "" : limitsOf(adminBudget);
  return [own !== admins && own && `budget: ${own}`, admins && `admin's budget: ${admins}`];
}

/** @param {import("../core/drafts.js").Fields} fields
 * @param {Api["Budget"]} [budget] */
export function budgetFields(fields, budget) {
  /** @param {string} label
   * @param {keyof Api["Budget"]} name
   * @param {object} attributes */
  const limit = (label, name, attributes) =>
    field(
      label,
      el("input", {
        ...fields.text(name, budget?.[name]?.toString()),
        placeholder: "No limit",
        ...attributes,
      }),
    );
  return [
    limit("US dollars", "costUsd", { type: "number", min: 0, step: "any" }),
    limit("Tokens", "tokens", { type: "number", min: 1 }),
    limit("Time in turns", "time", DURATION),
  ];
}

/** The values of `budgetFields`, as the API takes them.
 * @param {Record<string, string>} limits */
export const budgetOf = ({ costUsd, tokens, time }) => ({
  costUsd: costUsd && Number(costUsd),
  tokens: tokens && Number(tokens),
  time,
});

/** The most that one session may spend.
 * @param {{session: Session, onClose: () => void}} props */
export function BudgetDialog({ session, onClose }) {
  const fields = useFields(`${session.id}/budget`);
  const { budget, adminBudget, owner } = session;
  /** @param {Record<string, string>} limits */
  const act = (limits) => patch(path`/v1/sessions/${session.id}`, { budget: budgetOf(limits) });
  return el(
    Dialog,
    { title: "Budget", verb: "Save", fields, act, onClose },
    el("p.muted", "The most that this session may spend, over all its turns."),
    isAdmin()
      ? owner !== me.value?.user && el("p.notice", `${owner} cannot raise or remove what you set.`)
      : adminBudget &&
          el(
            "p.notice",
            `An admin has limited it to ${limitsOf(adminBudget)}. You can only go lower.`,
          ),
    budgetFields(fields, budget),
  );
}
