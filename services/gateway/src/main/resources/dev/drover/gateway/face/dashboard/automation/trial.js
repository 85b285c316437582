// Shows what an automation would do with a sample delivery, and starts nothing.
import { useState } from "preact/hooks";
import { reworded } from "../core/advice.js";
import { ask, path } from "../core/api.js";
import { visible } from "../core/format.js";
import { useForm } from "../settings/editor.js";
import { line, lines } from "../settings/inputs.js";
import { properties, source } from "../settings/list.js";
import { at, trimmed } from "../settings/slot.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { badge, problem } from "../ui/parts.js";
import { isForge, Mistake, objectIn } from "./definition.js";

const BLANK = { event: "", eventName: "" };

/** One for each automation, which its page, its form and Run now share.
 * @param {string} id empty for a new one */
export const useSample = (id) => useForm(`/automations/${id}#sample`, BLANK);

/** @param {typeof BLANK} sample
 * @param {string} firedBy */
export const sampleOf = ({ event, eventName }, firedBy) => ({
  event: firedBy === "schedule" ? undefined : objectIn("event", event),
  eventName: isForge(firedBy) ? trimmed(eventName) : undefined,
});

/** @param {import("../settings/slot.js").Slot<typeof BLANK>} sample
 * @param {string} firedBy
 * @param {string} [error] */
export const sampleInputs = (sample, firedBy, error) => [
  lines("Sample delivery", at(sample, "event"), {
    wide: true,
    rows: 4,
    error,
    placeholder: "{ … }",
    hint: isForge(firedBy) && "Its JSON. The forge lists a webhook's recent deliveries.",
  }),
  isForge(firedBy) &&
    line("Event's name", at(sample, "eventName"), { placeholder: "Told from the JSON" }),
];

/** `subject` gives what is tried, and `version` changes with it.
 * @param {{id: string, firedBy: string, subject: () => object, version: string}} props */
export function Trial({ id, firedBy, subject, version }) {
  const sample = useSample(id);
  const action = useAction();
  const [last, setLast] = useState(
    /** @type {{asked: string, preview: Api["AutomationPreview"]} | null} */ (null),
  );
  const asked = JSON.stringify([version, sample.value]);
  const run = () =>
    action.run(async () => {
      setLast(null);
      const request = { ...subject(), ...sampleOf(sample.value, firedBy) };
      if (firedBy !== "schedule" && !request.event)
        throw new Mistake("event", "Paste the JSON of a delivery.");
      setLast({ asked, preview: await ask("/v1/automations/try", request) });
    });
  /** Inside the automation's form, Enter would save.
   * @param {KeyboardEvent} key */
  const onKeyDown = (key) => {
    if (key.key !== "Enter" || !(key.target instanceof HTMLInputElement)) return;
    key.preventDefault();
    run();
  };
  const { error } = action;
  const inSample = error instanceof Mistake && error.input === "event";
  // The outcome for another sample would mislead.
  const preview = last?.asked === asked ? last.preview : undefined;
  return el(
    "div.inputs.wide",
    { onKeyDown },
    firedBy !== "schedule" && sampleInputs(sample, firedBy, inSample ? error.message : undefined),
    el(
      "div.stack.wide",
      !inSample && problem(error),
      el(
        "div.row",
        el("button", { type: "button", onClick: run }, "Try"),
        el(
          "div.row.grow",
          { role: "status" },
          preview ? verdictOf(preview) : el("span.muted", "Nothing is stored or started."),
        ),
      ),
      preview && (preview.prompt || preview.forge) ? detailsOf(preview) : null,
    ),
  );
}

/** @param {Api["AutomationPreview"]} preview */
const verdictOf = ({ fires, reason }) => [
  fires ? badge("succeeded", "fires") : badge("waiting", "does not fire"),
  reason && el("span", visible(reworded(reason))),
];

/** @param {Api["AutomationPreview"]} preview */
const detailsOf = ({ continues, title, repo, ref, branch, prompt, forge }) =>
  properties({
    Continues: continues && el("a", { href: path`/sessions/${continues}` }, "its earlier session"),
    Title: title,
    Repository: repo && (ref ? `${repo} at ${ref}` : repo),
    Branch: branch,
    Prompt: prompt && source("The prompt", prompt),
    forge: !!forge && source("The variable forge", JSON.stringify(forge, null, 2)),
  });
