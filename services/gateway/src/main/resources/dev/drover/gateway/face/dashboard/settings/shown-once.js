// A new token, or the secret of a webhook or a trigger. It is held in memory alone, until the user puts it away.
import { token } from "../core/api.js";
import { visible } from "../core/format.js";
import { Signal, useSignal } from "../core/signal.js";
import { Copyable } from "../ui/copyable.js";
import { el } from "../ui/dom.js";

/** `id` is that of the token, the webhook or the automation.
 * @typedef {{tab: string, id: string, title: string, value: string, use: string}} Revealed */

const shown = new Signal(/** @type {Revealed[]} */ ([]));
token.listen(() => shown.set([]));

/** @param {Revealed} secret */
export function showOnce(secret) {
  shown.set([secret, ...shown.value.filter(({ value }) => value !== secret.value)]);
}

/** @param {string} tab
 * @param {string} id */
export const putAway = (tab, id) =>
  shown.set(shown.value.filter((secret) => secret.tab !== tab || secret.id !== id));

/** For a view that shows it in its own way.
 * @param {string} tab
 * @param {string} id */
export const useShownOnce = (tab, id) =>
  useSignal(shown).find((secret) => secret.tab === tab && secret.id === id);

/** @param {{tab: string}} props */
export const ShownOnce = ({ tab }) =>
  useSignal(shown)
    .filter((secret) => secret.tab === tab)
    .map((secret) => el(Card, { key: secret.value, ...secret }));

/** @param {Revealed} props */
const Card = ({ tab, id, title, value, use }) =>
  el(
    "section.card.stack.shown-once",
    { "aria-label": visible(title) },
    el("h2", visible(title)),
    el("p", `Copy it now: this page does not show it again. ${use}`),
    el(Copyable, { value }, el("button", { onClick: () => putAway(tab, id) }, "Done")),
  );
