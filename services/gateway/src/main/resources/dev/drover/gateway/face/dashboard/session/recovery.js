// What follows a limit or a failure, as the fields of a form.
import { turnTakers } from "../core/cluster.js";
import { el } from "../ui/dom.js";
import { field, select } from "../ui/parts.js";

export const CONTINUE = { id: "continue", label: "Go on with the queue" };
export const PARK = { id: "park", label: "Park, and hold the queue" };

/** With no session, an empty field leaves it to the project.
 * @param {import("../core/drafts.js").Fields} fields
 * @param {Session} [session] */
export function recoveryFields(fields, session) {
  const fallback = (session?.recovery?.fallback ?? []).map(({ agent, model }) =>
    model ? `${agent}:${model}` : agent,
  );
  return [
    field(
      "Wait for limits, at most",
      el("input", {
        ...fields.text("wait", session?.recovery?.wait),
        placeholder: "Such as 6h",
        pattern: " *[0-9]+ ?(ms|s|m|h|d) *",
        title: "A time such as 30m, 6h or 1d",
      }),
    ),
    field("Then fall back to", [
      el("input", {
        ...fields.text("fallback", fallback.join(", ")),
        list: "fallbacks",
        placeholder: "agent, agent:model",
        autocomplete: "off",
      }),
      el(
        "datalist",
        { id: "fallbacks" },
        turnTakers(session).map(({ id }) => el("option", { value: id })),
      ),
    ]),
    field(
      "After a failure",
      select(
        fields.text("onFailure", session && (session.onFailure ?? CONTINUE.id)),
        [CONTINUE, PARK],
        session ? undefined : "Default",
      ),
    ),
  ];
}

/** The fields, with those of the recovery as the API takes them.
 * @param {Record<string, string>} fields */
export function withRecovery({ wait, fallback = "", ...rest }) {
  const choices = fallback
    .split(/[,\s]+/)
    .filter(Boolean)
    .map((text) => {
      const [agent, ...model] = text.split(":");
      return { agent, model: model.join(":") || undefined };
    });
  return {
    ...rest,
    recovery: wait || choices.length > 0 ? { wait, fallback: choices } : undefined,
  };
}
