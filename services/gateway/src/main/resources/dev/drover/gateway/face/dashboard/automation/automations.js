// The Automations section: the list, and the way to its other views.
import { get } from "../core/api.js";
import { ago, when } from "../core/format.js";
import { place } from "../core/router.js";
import { mayWork } from "../core/user.js";
import { Unsaved } from "../settings/editor.js";
import { List, newLink } from "../settings/list.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { empty, loaded, ownerOf, page } from "../ui/parts.js";
import { AutomationPage } from "./automation.js";
import { AutomationForm } from "./form.js";
import { badgesOf, firedBy } from "./summary.js";

const NEW = "/automations?new";

export function AutomationsPage() {
  const { pathname, searchParams } = place.value;
  const id = pathname.split("/")[2];
  if (id) return el(AutomationPage, { id, editing: searchParams.has("edit") });
  return searchParams.has("new")
    ? el(AutomationForm, { automation: undefined })
    : el(AutomationList);
}

function AutomationList() {
  const listed = useResource(
    "automations",
    (unwanted) => /** @type {Promise<Api["AutomationList"]>} */ (get("/v1/automations", unwanted)),
    { every: 5000 },
  );
  return page(
    "Automations",
    mayWork() && newLink(NEW, "automation"),
    el(
      "div.stack.settings-view.automations",
      el(Unsaved, { form: NEW, what: "A new automation" }),
      loaded(listed, ({ automations }) =>
        automations.length > 0
          ? el(List, { name: "automations", rows: automations.map(rowOf) })
          : empty(
              "No automations yet",
              el(
                "p",
                "An automation starts a task or a batch on a schedule, or when a forge or a program reports an event. It can open a pull request with the result.",
              ),
            ),
      ),
    ),
  );
}

/** @param {Automation} automation
 * @returns {import("../settings/list.js").Row} */
function rowOf(automation) {
  const { id, description, paused, pausedReason, next = [], lastRun } = automation;
  return {
    key: id,
    title: id,
    href: `/automations/${id}`,
    badges: badgesOf(automation),
    facts: [
      description,
      firedBy(automation),
      !paused && next.length > 0 && `next: ${when(next[0])}`,
      lastRun ? `last run: ${lastRun.status}, ${ago(lastRun.at)}` : "no run yet",
      ownerOf(automation),
    ],
    failure: pausedReason,
  };
}
