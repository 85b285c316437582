// A webhook's messages, and sending them again.
import { get, path, post } from "../core/api.js";
import { sessions } from "../core/cluster.js";
import { several, titleOf, when } from "../core/format.js";
import { here, navigate, parameter } from "../core/router.js";
import { el, valueTo } from "../ui/dom.js";
import { useAction, useResource } from "../ui/hooks.js";
import { badge, loaded, problem, select } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { Confirm } from "./confirm.js";
import { heading, List } from "./list.js";

const STATES = [
  { id: "pending", label: "Pending", tone: "waiting" },
  { id: "failed", label: "Failed", tone: "failed" },
  { id: "delivered", label: "Delivered", tone: "running" },
];

/** The most that the gateway keeps in one state. */
const MOST = 1000;

/** @param {{webhook: Api["Webhook"], onChange: () => void}} props */
export function Deliveries({ webhook, onChange }) {
  const state = STATES.find(({ id }) => id === parameter("state"))?.id ?? "";
  const route =
    path`/v1/webhooks/${webhook.id}/deliveries?limit=${MOST}` + (state && `&state=${state}`);
  const listed = useResource(route, (unwanted) => get(route, unwanted), {
    version: `${webhook.pending} ${webhook.failed}`,
    every: 5000,
  });
  const action = useAction();
  const undelivered = webhook.pending + webhook.failed;
  /** @param {string} [delivery] by default all that are undelivered */
  const redeliver = async (delivery) => {
    await post(path`/v1/webhooks/${webhook.id}/redeliver`, { delivery });
    listed.reload();
    onChange();
  };
  return [
    heading(
      "Deliveries",
      undelivered > 0 &&
        el(
          Confirm,
          {
            verb: "Redeliver all",
            harmless: true,
            object: `undelivered messages of ${webhook.id}`,
            act: () => redeliver(),
          },
          el(
            "p",
            `${several(undelivered, "message")} will be sent ${webhook.paused ? "once the webhook is resumed" : "now"}.`,
          ),
        ),
      select(
        {
          "aria-label": "Which deliveries",
          value: state,
          onChange: valueTo((state) => navigate(here({ state }), { replace: true })),
        },
        STATES,
        "All",
      ),
    ),
    problem(action.error),
    loaded(listed, (/** @type {Api["DeliveryList"]} */ { deliveries }) => [
      deliveries.length === 0
        ? el(
            "p.muted",
            state
              ? `None is ${state}.`
              : "None yet. A webhook hears of the events after its creation.",
          )
        : el(List, {
            name: "deliveries",
            rows: deliveries.map((delivery) => ({
              ...rowOf(delivery, webhook.paused),
              actions: el(
                SteadyButton,
                {
                  class: "small",
                  onClick: () => action.run(() => redeliver(delivery.id), delivery.id),
                },
                "Redeliver",
              ),
            })),
          }),
      deliveries.length === MOST && el("p.muted", `These are the latest ${MOST}.`),
    ]),
  ];
}

/** @param {Api["Delivery"]} delivery
 * @param {boolean} paused
 * @returns {import("./list.js").Row} */
function rowOf({ id, type, session, automation, time, state, attempts, outcome, nextAt }, paused) {
  const known = sessions.value?.get(session);
  return {
    key: id,
    title: automation ? `The automation ${automation}` : known ? titleOf(known) : session,
    href: automation ? path`/automations/${automation}` : path`/sessions/${session}`,
    badges: badge(STATES.find((each) => each.id === state)?.tone ?? "", state),
    facts: [
      type,
      when(time),
      several(attempts, "attempt"),
      state === "delivered" && outcome,
      nextAt && (paused ? "held while paused" : `next at ${when(nextAt)}`),
    ],
    failure: state !== "delivered" && attempts > 0 && `Not delivered: ${outcome}`,
  };
}
