// A schedule's inputs, and its next firings as they are typed. The gateway works those out.
import { ask, pause } from "../core/api.js";
import { line } from "../settings/inputs.js";
import { at, trimmed } from "../settings/slot.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { locate, STAND_IN_ID } from "./definition.js";
import { firingInWords } from "./summary.js";

const TYPING_MILLIS = 400;
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

/** @param {string[]} times
 * @param {string} [timezone] */
export const firingList = (times, timezone) =>
  el(
    "ol.firings",
    { "aria-label": "Next firings" },
    times.map((time) => el("li", el("time", { dateTime: time }, firingInWords(time, timezone)))),
  );

/** @param {Pick<import("../settings/editor.js").Editing<import("./definition.js").Form>, "form" | "errorAt"> & {id?: string}} props */
export function ScheduleInputs({ form, errorAt, id = STAND_IN_ID }) {
  const { cron, timezone, agent, capability, team } = form.value;
  const schedule = { cron: cron.trim(), timezone: trimmed(timezone) };
  // The rest of the form may be unfinished, so a plain task stands in for it.
  const task = {
    ...(agent ? { agent } : { capability: trimmed(capability) ?? "code" }),
    team: trimmed(team),
    payload: "-",
  };
  const definition = { id, schedule, task };
  const { data, error } = useResource(JSON.stringify(definition), async (unwanted) => {
    if (!schedule.cron) return [];
    await pause(TYPING_MILLIS);
    if (unwanted.aborted) return [];
    /** @type {Api["AutomationPreview"]} */
    const { next = [] } = await ask("/v1/automations/try", { definition }, unwanted);
    return next;
  });
  const culprit = error && locate(error, form.value);
  const isOurs = culprit === "cron" || culprit === "timezone";
  /** A save's refusal no longer counts once the schedule has passed.
   * @param {string} input */
  const errorOf = (input) =>
    culprit === input ? error?.message : data || isOurs ? undefined : errorAt(input);
  return [
    line("Cron", at(form, "cron"), {
      required: true,
      class: "mono",
      placeholder: "30 2 * * 1-5",
      hint: "Minute, hour, day, month, weekday",
      error: errorOf("cron"),
    }),
    line("Time zone", at(form, "timezone"), {
      placeholder: "UTC",
      suggestions: ZONES,
      error: errorOf("timezone"),
    }),
    el(
      "div.wide.next-firings",
      { role: "status" },
      el("p.label", "Next firings"),
      data?.length
        ? firingList(data, schedule.timezone)
        : el(
            "p.muted",
            error && !isOurs
              ? `They cannot be shown. ${error.message}`
              : "They appear once the schedule is complete.",
          ),
    ),
  ];
}
