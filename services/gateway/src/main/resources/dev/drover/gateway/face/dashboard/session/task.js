// What a task has come to.
import { reworded } from "../core/advice.js";
import { get, path } from "../core/api.js";
import { several, visible } from "../core/format.js";
import { controls } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, loaded } from "../ui/parts.js";

/** @type {Record<string, string | undefined>} */
const TONES = { succeeded: "succeeded", interrupted: "" };

/** A fork starts from a checkpoint, which a turn leaves.
 * @param {Session} session */
export const canFork = (session) => controls(session) && session.turns && !!session.checkpoint;

/** What tells whether to trust a task's status.
 * @param {{check?: Api["Check"], attempts: number, denied: number}} task */
export const evidenceOf = ({ check, attempts, denied }) => [
  check && el("span.verdict", { "data-status": check.status }, `check ${check.status}`),
  (attempts > 1 || check) && el("span", several(attempts, "attempt")),
  denied > 0 && el("span.verdict", { "data-status": "denied" }, `${denied} denied`),
];

/** @param {unknown} result an answer that fits its schema */
export const resultOf = (result) =>
  result !== undefined &&
  el(
    "pre.code.wrap",
    { tabIndex: 0, role: "group", "aria-label": "Result" },
    visible(JSON.stringify(result, null, 2)),
  );

/** @param {{session: Session, onFork?: () => void}} props a task that has stopped, or one that stays open and is idle */
export function TaskOutcome({ session, onFork }) {
  const route = path`/v1/tasks/${session.id}`;
  const task = useResource(
    route,
    (unwanted) => /** @type {Promise<Api["Task"]>} */ (get(route, unwanted)),
    {
      version: session.lastSeq,
    },
  );
  return loaded(
    task,
    (ended) =>
      (ended.done || onFork) &&
      el(
        "section.card.outcome",
        { "aria-label": "The task's outcome" },
        el(
          "div.row",
          el("strong", "Task"),
          badge(
            ended.done ? (TONES[ended.status] ?? "failed") : "",
            ended.status.replace("_", " "),
          ),
          el("p.facts.grow", evidenceOf(ended)),
          onFork &&
            canFork(session) &&
            el("button.small", { onClick: onFork }, "Go on as a session"),
        ),
        ended.error && el("p.muted.lines", visible(reworded(ended.error.message))),
        resultOf(ended.result),
      ),
  );
}
