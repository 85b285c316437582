import { useState } from "preact/hooks";
import { get, path, post, remove } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { several, visible, when } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { isAdmin } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useAction, useResource } from "../ui/hooks.js";
import { badge, Dialog, empty, loaded, problem } from "../ui/parts.js";

const drainOf = (/** @type {string} */ worker) => path`/v1/workers/${worker}/drain`;

/** The workers' cards on the Fleet page.
 * @param {{every: number}} props */
export function Workers({ every }) {
  const list = useResource(
    "workers",
    () => /** @type {Promise<Api["WorkerList"]>} */ (get("/v1/workers")),
    { every },
  );
  return loaded(list, ({ workers, lost = [] }) => [
    workers.length === 0 &&
      empty("No worker is live", el("p", "Start one with ", el("code", "drover worker"), ".")),
    workers.length > 0 &&
      workers.every(({ draining }) => draining) &&
      el(
        "p.notice",
        { "data-level": "warning", role: "status" },
        "No worker takes sessions, so no new turn starts until a drain is undone or another worker joins.",
      ),
    el(
      "div.cards",
      workers.map((worker) => el(WorkerCard, { key: worker.id, worker, onChange: list.reload })),
      lost.map(({ id, lastHeard }) =>
        el(
          "article.card.agent.worker",
          { key: id, "aria-label": `Worker ${id}` },
          el("div.row.tight", el("h3.subject", id), badge("failed", "lost")),
          el("p.problem", `Its heartbeats have stopped. It was last heard at ${when(lastHeard)}.`),
        ),
      ),
    ),
  ]);
}

/** @param {{worker: WorkerView, onChange: () => void}} props */
function WorkerCard({ worker, onChange }) {
  const { id, draining, sessions, slots, running = sessions, idle = 0, problems = [] } = worker;
  const lacking = (useSignal(agents) ?? []).flatMap((agent) =>
    agent.workers
      .filter((place) => place.id === id && !place.ready)
      .map(({ reason }) => ({ agent, reason })),
  );
  // Fetched before the dialog opens, so that nobody confirms ahead of the warnings.
  const [preview, setPreview] = useState(/** @type {Api["DrainPreview"] | null} */ (null));
  const action = useAction();
  const toggle = () =>
    action.run(() =>
      draining ? remove(drainOf(id)).then(onChange) : get(drainOf(id)).then(setPreview),
    );
  const share = (/** @type {number} */ used) => ({ style: { width: `${(100 * used) / slots}%` } });
  return el(
    "article.card.agent.worker",
    { "aria-label": `Worker ${id}` },
    el(
      "div.row",
      el("h3.subject", id),
      draining ? badge("waiting", "draining") : badge("running", "live"),
      el("span.grow"),
      isAdmin() &&
        el(
          "button.small",
          { onClick: toggle, "aria-busy": action.busy },
          draining ? "Undo drain" : "Drain",
        ),
    ),
    problem(action.error),
    problems.map((text) => el("p.problem", visible(text))),
    el(
      "p.facts",
      el("span", `${running} running, ${idle} idle`),
      el("span", `${sessions} of ${several(slots, "slot")} in use`),
      Object.entries(worker.labels).map((pair) => el("span", pair.join("="))),
    ),
    el("div.meter", el("i", share(running)), el("i.idle", share(idle))),
    el(
      "div.row",
      worker.agents.map((agent) => el("span.chip", agent)),
    ),
    reachOf(worker),
    lacking.length > 0 &&
      el(
        "details",
        el("summary.muted", `${several(lacking.length, "agent")} not ready`),
        el(
          "dl",
          lacking.map(({ agent, reason }) => [
            el("dt", agent.id),
            el("dd.muted.lines", visible(reason ?? "")),
          ]),
        ),
      ),
    preview && el(DrainDialog, { id, preview, onChange, onClose: () => setPreview(null) }),
  );
}

const NETWORKS = { open: "any host", none: "no network", proxy: "listed hosts only" };

/** The gateway words each topic, so that this page and `drover doctor` say the same.
 * @param {WorkerView} worker */
function reachOf({ reach, reachSummary = [], sandboxes }) {
  if (!reach)
    return el("p.muted", "What its agents can reach is unknown, as it runs an earlier release.");
  const sandbox = sandboxes[0] === "host" ? "no sandbox" : sandboxes[0];
  return el(
    "details",
    el(
      "summary.muted",
      `What its agents can reach: ${sandbox}, ${NETWORKS[reach.network] ?? "unknown network"}`,
    ),
    el(
      "dl",
      reachSummary.map((sentence) => {
        const [topic, ...rest] = sentence.split(": ");
        return [el("dt", visible(topic)), el("dd.muted.lines", visible(rest.join(": ")))];
      }),
    ),
  );
}

/** @param {{id: string, preview: Api["DrainPreview"], onChange: () => void, onClose: () => void}} props */
const DrainDialog = ({ id, preview, onChange, onClose }) =>
  el(
    Dialog,
    {
      title: `Drain ${id}?`,
      verb: preview.last || preview.stranded > 0 ? "Drain anyway" : "Drain",
      onClose,
      act: () => post(drainOf(id)).then(onChange),
    },
    preview.warnings.map((text) => el("p.notice", { "data-level": "warning" }, visible(text))),
    el(
      "p",
      "It takes no more sessions. Running turns go on to their end, and line agents are ended at once. Each session then waits for a worker that can take it.",
      preview.reversible && " You can undo the drain.",
    ),
  );
