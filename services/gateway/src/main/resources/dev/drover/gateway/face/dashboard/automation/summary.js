// An automation and its runs in a few words.
import { when } from "../core/format.js";
import { badge } from "../ui/parts.js";

export const SOURCES = [
  { id: "schedule", label: "A schedule" },
  { id: "github", label: "GitHub" },
  { id: "gitlab", label: "GitLab" },
  { id: "gitea", label: "Gitea" },
  { id: "generic", label: "Any program" },
];

/** @param {Api["Trigger"]} trigger */
export const senderOf = ({ kind }) =>
  kind === "generic" ? "any program" : (SOURCES.find(({ id }) => id === kind)?.label ?? kind);

/** @param {Automation} automation */
export const firedBy = ({ schedule, trigger }) =>
  trigger
    ? `deliveries from ${senderOf(trigger)}`
    : `${schedule?.cron} (${schedule?.timezone ?? "UTC"})`;

/** @param {Automation} automation */
export const badgesOf = ({ paused, pausedReason, running, queued }) => [
  pausedReason
    ? badge("failed", "paused by Drover")
    : paused
      ? badge("parked", "paused")
      : badge("running", "active"),
  running > 0 && badge("running", `${running} running`),
  queued > 0 && badge("waiting", `${queued} queued`),
];

/** @param {AutomationRun} run */
export const runBadge = ({ status }) => badge(status === "queued" ? "waiting" : status, status);

/** A firing as the schedule's clocks show it, and as this browser's do if that differs.
 * @param {string} time
 * @param {string} [timeZone] */
export function firingInWords(time, timeZone = "UTC") {
  /** @param {string} [timeZone] */
  const shown = (timeZone) =>
    new Date(time).toLocaleString([], {
      timeZone,
      weekday: "short",
      year: "numeric",
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
    });
  try {
    return shown(timeZone) === shown() ? shown() : `${shown(timeZone)} (your time: ${shown()})`;
  } catch {
    // Java knows some names of zones that the browser does not.
    return `${when(time)}, your time`;
  }
}
