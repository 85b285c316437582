import { get, path, post } from "../core/api.js";
import { when } from "../core/format.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { badge, problem } from "../ui/parts.js";
import { Deliveries } from "./deliveries.js";
import { concealed, group, line, tick, ticks } from "./inputs.js";
import { properties } from "./list.js";
import { Named } from "./named.js";
import { showOnce } from "./shown-once.js";
import { at } from "./slot.js";

const EVENTS = [
  { id: "turn.completed", label: "A turn ends" },
  { id: "turn.failed", label: "A turn fails, times out or is lost" },
  { id: "interaction.requested", label: "An approval or a question waits for a person" },
  { id: "agent.failed", label: "An agent that has no turns exits with an error" },
  { id: "budget.warning", label: "A team or a member has used 80% of a budget" },
  { id: "automation.paused", label: "Drover pauses an automation that keeps failing" },
];

/** @typedef {Pick<Api["Webhook"], "id" | "url" | "events" | "paused">} Form */

/** @type {import("./named.js").Kind<Api["Webhook"], Form>} */
const WEBHOOKS = {
  name: "webhooks",
  noun: "webhook",
  purpose:
    "A webhook posts a signed message to your URL when a turn ends, an approval waits for a person, an agent fails, or an automation is paused.",
  removal: "Its secret and its deliveries are deleted, and those that are pending are never sent.",
  every: 5000,
  rows: async (unwanted) => {
    /** @type {Api["WebhookList"]} */
    const { webhooks } = await get("/v1/webhooks", unwanted);
    return Promise.all(
      webhooks.map(async (webhook) => ({
        title: webhook.id,
        badges: badgesOf(webhook),
        // The rest of a URL is often a credential.
        facts: [webhook.url.split(/[/?#]/)[2], webhook.events.join(", ")],
        failure: await failureOf(webhook, unwanted),
      })),
    );
  },
  actions: (webhook, reload) => el(Pause, { webhook, reload }),
  show: (webhook, reload) => [
    properties({
      State: el("div.row", badgesOf(webhook)),
      URL: webhook.url,
      Events: webhook.events.join(", "),
      Made: when(webhook.createdAt),
    }),
    el(Deliveries, { webhook, onChange: reload }),
  ],
  toForm: (webhook) =>
    webhook
      ? requestOf(webhook)
      : { id: "", url: "", events: EVENTS.map(({ id }) => id), paused: false },
  fromForm: ({ url, events, paused }) => {
    // To the API, none means all.
    if (events.length === 0) throw new Error("Choose at least one event, or pause the webhook.");
    return { url: url.trim(), events, paused };
  },
  toRequest: requestOf,
  inputs: ({ form, secret }, name) => [
    group(
      "Webhook",
      null,
      name,
      line("URL", at(form, "url"), {
        type: "url",
        required: true,
        wide: true,
        placeholder: "https://…",
      }),
      concealed("Your own signing secret", secret, {
        wide: true,
        placeholder: name ? "By default, Drover makes one" : "By default, the present one",
        hint: "whsec_ and 24 to 64 bytes in base64. The browser does not store it.",
      }),
      el("div.wide", tick("Paused: hold its messages, and drop none", at(form, "paused"))),
    ),
    group("Send a message when", null, el("div.ticks.wide", ticks(at(form, "events"), EVENTS))),
  ],
  onCreated: ({ id, secret = "" }) =>
    showOnce({
      tab: "webhooks",
      id,
      title: `The signing secret of ${id}`,
      value: secret,
      use: "Your endpoint verifies each message with it, as Standard Webhooks describes.",
    }),
};

/** @param {{id: string}} props */
export const WebhooksTab = ({ id }) => el(Named, { kind: WEBHOOKS, id });

/** @param {Api["Webhook"]} webhook */
function requestOf({ id, url, events, paused }) {
  return { id, url, events, paused };
}

/** @param {Api["Webhook"]} webhook */
const badgesOf = ({ paused, pending, failed }) => [
  paused ? badge("parked", "paused") : badge("running", "active"),
  pending > 0 && badge("waiting", `${pending} pending`),
  failed > 0 && badge("failed", `${failed} failed`),
];

/** Why the latest of its undelivered messages was not taken.
 * @param {Api["Webhook"]} webhook
 * @param {AbortSignal} unwanted */
async function failureOf({ id, pending, failed }, unwanted) {
  if (pending + failed === 0) return false;
  /** @type {Api["DeliveryList"]} */
  const { deliveries } = await get(
    path`/v1/webhooks/${id}/deliveries?state=${failed > 0 ? "failed" : "pending"}`,
    unwanted,
  );
  // One that is sent again keeps the outcome of its earlier attempt, which may be a success.
  const tried = deliveries.find(({ attempts }) => attempts > 0);
  return !!tried && `Not delivered: ${tried.outcome}`;
}

/** @param {{webhook: Api["Webhook"], reload: () => void}} props */
function Pause({ webhook: { id, paused }, reload }) {
  const action = useAction();
  const toggle = async () => {
    await post("/v1/webhooks", {
      ...requestOf(await get(path`/v1/webhooks/${id}`)),
      paused: !paused,
    });
    reload();
  };
  return [
    problem(action.error),
    el("button.small", { onClick: () => action.run(toggle) }, paused ? "Resume" : "Pause"),
  ];
}
