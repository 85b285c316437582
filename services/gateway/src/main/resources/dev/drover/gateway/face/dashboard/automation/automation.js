// One automation: its controls, what it does, and its runs.
import { useState } from "preact/hooks";
import { reworded } from "../core/advice.js";
import { endsAccess, get, path, post } from "../core/api.js";
import { forgetDrafts } from "../core/drafts.js";
import { visible } from "../core/format.js";
import { navigate } from "../core/router.js";
import { owns } from "../core/user.js";
import { Confirm, removeIfThere } from "../settings/confirm.js";
import { Unsaved } from "../settings/editor.js";
import { properties, source } from "../settings/list.js";
import { putAway } from "../settings/shown-once.js";
import { el } from "../ui/dom.js";
import { Fold } from "../ui/fold.js";
import { useAction } from "../ui/hooks.js";
import { Dialog, empty, loaded, ownerOf, page, problem } from "../ui/parts.js";
import { usePolling } from "../ui/polling.js";
import { definitionOf, toForm } from "./definition.js";
import { firingList } from "./firings.js";
import { AutomationForm } from "./form.js";
import { Hook } from "./hook.js";
import { Runs } from "./runs.js";
import { badgesOf, firedBy } from "./summary.js";
import { sampleInputs, sampleOf, Trial, useSample } from "./trial.js";

/** @typedef {{automation: Automation, onChange: () => void}} Props */

/** @param {{id: string, editing: boolean}} props */
export function AutomationPage({ id, editing }) {
  const stored = usePolling(
    id,
    (unwanted) => /** @type {Promise<Automation>} */ (get(path`/v1/automations/${id}`, unwanted)),
    { goesOn: (found) => !!found && !editing },
  );
  const [changes, setChanges] = useState(0);
  const automation = stored.data;
  if (!automation)
    return page("Automation", null, endsAccess(stored.error) ? gone() : loaded(stored, () => null));
  if (editing) return el(AutomationForm, { automation });
  const onChange = () => {
    stored.reload();
    setChanges((count) => count + 1);
  };
  return page(
    id,
    el("div.row", { role: "status" }, badgesOf(automation)),
    el(
      "div.stack.settings-view.automation",
      problem(stored.error, stored.reload),
      automation.description && el("p.muted.lines", visible(automation.description)),
      owns(automation) && el(Controls, { automation, onChange }),
      el(Unsaved, { form: `/automations/${id}?edit`, what: "A change" }),
      pauseOf(automation),
      automation.trigger && el(Hook, { automation, trigger: automation.trigger }),
      factsOf(automation),
      owns(automation) &&
        section("Try it", () =>
          el(Trial, {
            id,
            firedBy: automation.trigger?.kind ?? "schedule",
            subject: () => ({ automation: id }),
            version: automation.updatedAt,
          }),
        ),
      section("Definition", () =>
        source("The definition", JSON.stringify(definitionOf(automation), null, 2)),
      ),
      el(Runs, { automation, changes, onChange }),
    ),
  );
}

const gone = () =>
  el(
    "div",
    { role: "alert" },
    empty(
      "This automation is not available",
      el("p", "It has been removed, or is someone else's, or the address is wrong."),
      el("a.button", { href: "/automations" }, "All automations"),
    ),
  );

/** @param {string} summary
 * @param {() => View} content */
const section = (summary, content) => el(Fold, { class: "card folded", summary, content });

/** @param {Automation} automation */
function pauseOf({ paused, pausedReason, trigger }) {
  if (pausedReason)
    return el(
      "p.notice",
      { "data-level": "error" },
      visible(reworded(pausedReason)),
      `\n${trigger ? "Deliveries wait" : "It does not fire"} until it is resumed. You can still run it by hand, to try a fix.`,
    );
  return (
    paused &&
    el("p.notice", `${trigger ? "Deliveries are skipped" : "It does not fire"} while it is paused.`)
  );
}

/** @param {Automation} automation */
function factsOf(automation) {
  const { schedule, trigger, next = [], paused, concurrency = 1, overlap } = automation;
  const form = toForm(automation);
  const results = [
    form.publishes && (form.opensPull ? "opens a pull request" : "publishes a branch"),
    form.follow && "follows it",
    form.reply && "replies",
  ];
  const start = [
    `a ${form.starts}`,
    form.agent && `for ${form.agent}`,
    (form.url || form.path) && `in ${form.url || form.path}`,
    form.project && `of the project ${form.project}`,
  ];
  return properties({
    "Fired by": firedBy(automation),
    Filter: trigger?.when && el("code", visible(trigger.when)),
    "Next firings": !paused && next.length > 0 && firingList(next, schedule?.timezone),
    Starts: start.filter(Boolean).join(" "),
    Then: results.filter(Boolean).join(", "),
    "Runs at a time": `${concurrency}, and further firings ${overlap === "skip" ? "are skipped" : "wait"}`,
    Owner: ownerOf(automation) && automation.owner,
  });
}

/** @param {Props} props */
function Controls({ automation, onChange }) {
  const { id, paused } = automation;
  const route = path`/v1/automations/${id}`;
  const action = useAction();
  const [starting, setStarting] = useState(false);
  const toggle = () => post(`${route}/${paused ? "resume" : "pause"}`).then(onChange);
  const forget = async () => {
    await removeIfThere(route);
    putAway("automations", id);
    for (const draft of ["?edit", "#sample"]) forgetDrafts(`/automations/${id}${draft}`);
    navigate("/automations", { replace: true });
  };
  return [
    el(
      "div.row",
      el("button.small", { onClick: () => setStarting(true) }, "Run now"),
      el("button.small", { onClick: () => action.run(toggle) }, paused ? "Resume" : "Pause"),
      el("a.button.small", { href: `/automations/${id}?edit` }, "Edit"),
      el(
        Confirm,
        { verb: "Remove", object: `the automation ${id}`, act: forget },
        el("p", "Its runs are erased, and those that wait never start. Its tasks stay."),
      ),
    ),
    problem(action.error),
    starting && el(RunDialog, { automation, onChange, onClose: () => setStarting(false) }),
  ];
}

/** @param {Props & {onClose: () => void}} props */
function RunDialog({ automation: { id, trigger }, onChange, onClose }) {
  const sample = useSample(id);
  const act = async () => {
    await post(
      path`/v1/automations/${id}/run`,
      trigger ? sampleOf(sample.value, trigger.kind) : {},
    );
    onChange();
  };
  return el(
    Dialog,
    { title: `Run ${id} now?`, verb: "Run", act, onClose },
    el(
      "p",
      trigger
        ? "This starts real work, whatever the filter says. Paste a delivery if the prompt needs one."
        : "This starts real work, as a firing does. The schedule stays as it is.",
    ),
    trigger && sampleInputs(sample, trigger.kind),
  );
}
