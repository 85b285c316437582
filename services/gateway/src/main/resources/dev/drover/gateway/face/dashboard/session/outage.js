import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";

/** In two units, as "1 min" would not do for 85 seconds.
 * @param {number} millis */
export function exactly(millis) {
  const seconds = Math.floor(millis / 1000);
  if (seconds < 1) return `${Math.max(0, millis)} ms`;
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** To the second, with the date unless that is today.
 * @param {string} time */
function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return el("time", { dateTime: time }, today ? date.toLocaleTimeString() : date.toLocaleString());
}

/** When a worker was last heard, when that was noticed, and when work went on.
 * @param {{outage: Outage, prompts: Record<string, string>, waits: boolean}} props
 *   `waits` says that the session has work for which it lacks a worker now. */
export function OutageNotice({ outage, prompts, waits }) {
  const {
    worker,
    epoch,
    lastHeard,
    heartbeatKnown,
    noticed,
    prompted,
    workingAgain,
    workingOn,
    lostTurn,
  } = outage;
  const since = (/** @type {string} */ time) =>
    lastHeard &&
    `, ${exactly(Date.parse(time) - Date.parse(lastHeard))} after ${heartbeatKnown ? "it was last heard" : "that event"}`;
  /** @param {string} name
   * @param {...View} value */
  const row = (name, ...value) => [el("dt", name), el("dd", ...value)];
  return el(
    "section.notice.outage",
    {
      "data-level": workingAgain || !waits ? "warning" : "error",
      "aria-label": `Outage in epoch ${epoch}`,
    },
    el("strong", `Worker ${worker} was lost, in epoch ${epoch}`),
    el(
      "dl",
      lastHeard && !heartbeatKnown
        ? row(
            "Last event",
            moment(lastHeard),
            ". Its heartbeats were not recorded, so it may have lived longer.",
          )
        : row("Last heard", lastHeard ? moment(lastHeard) : "Not recorded"),
      row("Noticed", moment(noticed), since(noticed)),
      prompted && row("Next prompt", moment(prompted)),
      workingAgain
        ? row("Working again", moment(workingAgain), ` on ${workingOn}`, since(workingAgain))
        : row(
            "Working again",
            waits ? "Not yet. The session waits for a worker." : "Nothing has run since.",
          ),
      lostTurn && row("Lost turn", visible(prompts[lostTurn] ?? lostTurn)),
    ),
  );
}
