// Where a trigger takes its deliveries, its secret, and what to set up at the sender.
import { get, path, post } from "../core/api.js";
import { owns } from "../core/user.js";
import { Confirm } from "../settings/confirm.js";
import { putAway, showOnce, useShownOnce } from "../settings/shown-once.js";
import { Copyable } from "../ui/copyable.js";
import { el } from "../ui/dom.js";
import { Fold } from "../ui/fold.js";
import { definitionOf } from "./definition.js";
import { senderOf } from "./summary.js";

const TAB = "automations";
const EVENTS =
  "Choose the events that the filter asks for. Add comments and closed issues, if a comment should continue its session.";
const CREDENTIAL =
  "Store a git credential for the repository, under Account. Drover asks the forge with it who has write access.";

const STEPS = {
  github: [
    "In the repository or the organization, open Settings → Webhooks → Add webhook.",
    "Enter the URL as Payload URL and the secret as Secret, and choose the content type application/json.",
    EVENTS,
    CREDENTIAL,
  ],
  gitlab: [
    "In the project or the group, open Settings → Webhooks → Add new webhook.",
    "Enter the URL, and the secret as Secret token.",
    EVENTS,
    CREDENTIAL,
  ],
  gitea: [
    "In the repository or the organization, open Settings → Webhooks → Add Webhook → Gitea.",
    "Enter the URL as Target URL and the secret as Secret, and keep the content type application/json.",
    EVENTS,
    CREDENTIAL,
  ],
  generic: [
    "POST one JSON object to the URL, with the header Authorization: Bearer and the secret.",
    "Give each event an Idempotency-Key, and send it again until the answer is 202.",
  ],
};

/** Holds the secret of a save's answer, for the automation's page to show.
 * @param {Automation} saved */
export function reveal({ id, secret }) {
  putAway(TAB, id);
  if (secret) showOnce({ tab: TAB, id, title: "Secret", value: secret, use: "" });
}

/** @param {{automation: Automation, trigger: Api["Trigger"]}} props */
export function Hook({ automation, trigger }) {
  const { id, url = "" } = automation;
  const secret = useShownOnce(TAB, id);
  const isPath = url.startsWith("/");
  const renew = async () => {
    const stored = await get(path`/v1/automations/${id}`);
    reveal(await post("/v1/automations", { ...definitionOf(stored), renewSecret: true }));
  };
  return el(
    "section.card.stack.hook",
    { class: secret ? "shown-once" : "", "aria-label": "Trigger" },
    el("h2", "URL"),
    el(
      Copyable,
      { value: isPath ? location.origin + url : url, what: "the URL", unasked: true },
      !secret &&
        owns(automation) &&
        el(
          Confirm,
          { verb: "Renew the secret", object: `of ${id}`, act: renew },
          el("p", "Deliveries are refused until their sender has the new secret."),
        ),
    ),
    isPath &&
      el(
        "p.muted",
        "This is the address of this page's gateway. The sender must be able to reach it.",
      ),
    secret && [
      el("h2", secret.title),
      el("p.muted", "Copy it now: only a save shows it again."),
      el(
        Copyable,
        { key: secret.value, value: secret.value, what: "the secret" },
        el("button", { onClick: () => putAway(TAB, id) }, "Done"),
      ),
    ],
    el(Fold, {
      class: "steps",
      open: !!secret,
      summary: trigger.kind === "generic" ? "How to send" : `What to do on ${senderOf(trigger)}`,
      content: () =>
        el(
          "ol",
          STEPS[trigger.kind].map((step) => el("li", step)),
        ),
    }),
  );
}
