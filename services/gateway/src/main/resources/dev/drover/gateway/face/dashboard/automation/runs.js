// A page of an automation's runs, kept up to date. No event tells of their changes.
import { numberIn } from "../batch/watch.js";
import { reworded } from "../core/advice.js";
import { get, path, post } from "../core/api.js";
import { duration, visible, when } from "../core/format.js";
import { here, navigate, parameter } from "../core/router.js";
import { owns } from "../core/user.js";
import { Confirm } from "../settings/confirm.js";
import { heading } from "../settings/list.js";
import { el, valueTo } from "../ui/dom.js";
import { useKeptFocus } from "../ui/hooks.js";
import { outsideLink, pager, pullRequestLink } from "../ui/links.js";
import { loaded, select } from "../ui/parts.js";
import { usePolling } from "../ui/polling.js";
import { runBadge } from "./summary.js";

const PAGE = 25;
const UNDER_WAY = ["queued", "running"];
const STATUSES = [
  ...UNDER_WAY,
  "succeeded",
  "failed",
  "cancelled",
  "filtered",
  "skipped",
  "missed",
];
const CAUSES = { schedule: "On schedule", delivery: "A delivery", manual: "By hand" };

/** @param {{automation: Automation, changes: number, onChange: () => void}} props a new count of `changes` reads them at once */
export function Runs({ automation, changes, onChange }) {
  const status = STATUSES.find((each) => each === parameter("status")) ?? "";
  const offset = numberIn("offset") ?? 0;
  const route = path`/v1/automations/${automation.id}/runs`;
  const query = `?offset=${offset}&limit=${PAGE}${status && `&status=${status}`}`;
  const listed = usePolling(
    route,
    async (unwanted) => ({
      .../** @type {Api["AutomationRunPage"]} */ (await get(route + query, unwanted)),
      offset,
      status,
    }),
    { version: `${query} ${changes}`, goesOn: () => true },
  );
  useKeptFocus();
  /** @param {AutomationRun} run */
  const cancel = (run) =>
    owns(automation) &&
    UNDER_WAY.includes(run.status) &&
    el(
      Confirm,
      {
        verb: "Cancel",
        confirmation: "Cancel the run",
        object: `the run of ${when(run.at)}`,
        act: () => post(route + path`/${run.id}/cancel`).then(onChange),
      },
      el("p", "A run that waits never starts. One that is at work ends, with its task or batch."),
    );
  return [
    heading(
      "Runs",
      select(
        {
          "aria-label": "Which runs",
          value: status,
          onChange: valueTo((status) => navigate(here({ status, offset: "" }), { replace: true })),
        },
        STATUSES.map((id) => ({ id, label: id[0].toUpperCase() + id.slice(1) })),
        "All",
      ),
    ),
    loaded(listed, ({ runs, total, offset, status }) => [
      runs.length > 0
        ? el(
            "ul.card.list",
            { "aria-label": "Runs" },
            runs.map((run) => row(run, cancel(run))),
          )
        : el(
            "p.muted",
            offset > 0 ? "This page has no runs." : status ? `None is ${status}.` : "None yet.",
          ),
      pager({ offset, size: PAGE, shown: runs.length, total, more: offset + runs.length < total }),
    ]),
  ];
}

/** @param {AutomationRun} run
 * @param {View} actions */
function row(run, actions) {
  const { id, cause, status, at, about, link, by, reason, task, batch, endedAt } = run;
  const title = visible(about ?? CAUSES[cause]);
  const facts = [
    el("time", { dateTime: at }, when(at)),
    about && cause === "manual" && "by hand",
    by && `by ${visible(by)}`,
    (task || batch) && endedAt && `took ${duration(Date.parse(endedAt) - Date.parse(at))}`,
    task &&
      el("a", { href: path`/sessions/${task}` }, run.continues ? "continued session" : "session"),
    batch && el("a", { href: path`/batches/${batch}` }, "batch"),
    run.pullRequest ? pullRequestLink(run.pullRequest) : run.branch && visible(run.branch),
  ];
  return el(
    "li.setting",
    { key: id },
    el(
      "div",
      el("div.row", el("strong", link ? outsideLink(link, title) : title), runBadge(run)),
      el(
        "p.facts",
        facts.map((fact) => fact && el("span", fact)),
      ),
      reason && el(status === "failed" ? "p.failure" : "p.muted", visible(reworded(reason))),
    ),
    el("div.row", actions),
  );
}
