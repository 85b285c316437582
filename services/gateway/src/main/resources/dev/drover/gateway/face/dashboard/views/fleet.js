import { useState } from "preact/hooks";
import { get, path, post } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { count, duration, money, several, size, tokensIn, visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { isAdmin } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, Dialog, empty, loaded, problem, table } from "../ui/parts.js";
import { Plot } from "../ui/plot.js";

const EVERY = 2000;
const KEPT_SAMPLES = 300;
const DAYS = 14;
const COLOURS = 5;

/** They outlast the view, so that coming back to it shows the minutes before.
 * @type {(Stats & {time: number})[]} */
const samples = [];

export const FleetPage = () =>
  el(
    "div.page",
    el(
      "div.page-inner.wide",
      el("header.page-head", el("h1", "Fleet")),
      el(Pulse),
      el("h2", "Workers"),
      el(Workers),
      el("h2", "History"),
      el(History),
      el("h2", `Cost in the last ${DAYS} days`),
      el(Cost),
    ),
  );

function Pulse() {
  const stats = useResource(
    "stats",
    async () => {
      samples.push({ ...(await get("/v1/stats")), time: Date.now() / 1000 });
      samples.splice(0, samples.length - KEPT_SAMPLES);
      return [...samples];
    },
    { every: EVERY },
  );
  const all = stats.data ?? [];
  // A gateway that has restarted, or another one, counts from elsewhere.
  const steps = all.map((now, index) => {
    const before = all[index - 1];
    const records = before?.gateway === now.gateway ? now.records - before.records : -1;
    return records < 0
      ? {}
      : {
          rate: records / (now.time - before.time),
          latency: records > 0 ? (now.latencyMillis - before.latencyMillis) / records : undefined,
        };
  });
  const times = all.map(({ time }) => time);
  const last = all.at(-1);
  const rate = steps.at(-1)?.rate;
  const latency = steps.findLast((step) => step.latency !== undefined)?.latency;
  return [
    problem(stats.error),
    el(
      "div.plots",
      el(Plot, {
        title: "Sessions",
        now: last ? `${last.demand.running} running, ${last.demand.waiting} pending` : "–",
        times,
        series: [all.map(({ demand }) => demand.running), all.map(({ demand }) => demand.waiting)],
      }),
      el(Plot, {
        title: "Events a second",
        now: rate === undefined ? "–" : count(rate),
        times,
        series: [steps.map((step) => step.rate ?? null)],
      }),
      el(Plot, {
        title: "Latency, writer to gateway",
        now: latency === undefined ? "–" : duration(latency),
        times,
        series: [steps.map((step) => step.latency ?? null)],
      }),
      el(Plot, {
        title: "Lag",
        now: last ? several(last.lag, "record") : "–",
        times,
        series: [all.map(({ lag }) => lag)],
      }),
    ),
  ];
}

function Workers() {
  const catalog = useSignal(agents) ?? [];
  const workers = useResource(
    "workers",
    () => /** @type {Promise<{workers: WorkerView[]}>} */ (get("/v1/workers")),
    { every: EVERY },
  );
  const [draining, setDraining] = useState("");
  /** @param {WorkerView} worker */
  function card(worker) {
    const lacking = catalog.flatMap((agent) =>
      agent.workers
        .filter(({ id, ready }) => id === worker.id && !ready)
        .map(({ reason }) => ({ agent, reason })),
    );
    return el(
      "article.card.agent",
      { key: worker.id, "aria-label": `Worker ${worker.id}` },
      el(
        "div.row.tight",
        el("h3.subject", worker.id),
        badge(worker.draining ? "waiting" : "running", worker.draining ? "draining" : "live"),
        el("span.grow"),
        isAdmin() &&
          !worker.draining &&
          el("button.small", { onClick: () => setDraining(worker.id) }, "Drain"),
      ),
      el(
        "p.facts",
        el("span", `${worker.sessions} of ${several(worker.slots, "slot")} in use`),
        Object.entries(worker.labels).map((pair) => el("span", pair.join("="))),
      ),
      el("div.meter", el("i", { style: { width: `${(100 * worker.sessions) / worker.slots}%` } })),
      el(
        "div.row",
        worker.agents.map((id) => el("span.chip", id)),
      ),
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
    );
  }
  return [
    loaded(workers, (data) =>
      data.workers.length > 0
        ? el("div.cards", data.workers.map(card))
        : empty("No worker is live", el("p", "Start one with ", el("code", "drover worker"), ".")),
    ),
    draining &&
      el(
        Dialog,
        {
          title: `Drain ${draining}?`,
          verb: "Drain",
          onClose: () => setDraining(""),
          act: () => post(path`/v1/workers/${draining}/drain`).then(workers.reload),
        },
        el(
          "p",
          "Its sessions move away as their turns end. It takes no more until it is restarted.",
        ),
      ),
  ];
}

function History() {
  const status = useResource(
    "status",
    () => /** @type {Promise<Api["Health"]>} */ (get("/v1/status")),
  );
  return loaded(
    status,
    ({ history }) =>
      history && [
        el(
          "p.facts",
          el("span", `${size(history.sealedBytes)} sealed in the blob store`),
          el("span", `${several(history.unsealedRecords, "record")} not yet`),
        ),
        history.reason && el("p.problem", `Sealing waits. ${visible(history.reason)}`),
      ],
  );
}

function Cost() {
  const days = Array.from({ length: DAYS }, (_, index) =>
    new Date(Date.now() - (DAYS - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );
  const report = useResource(
    "cost",
    () =>
      /** @type {Promise<UsageReport>} */ (
        get(`/v1/usage?groupBy=agent,day&limit=10000&from=${days[0]}`)
      ),
    { every: 30_000 },
  );
  return loaded(report, ({ groups, total }) => {
    if (groups.length === 0) return empty("No turn has run yet");
    const names = [...new Set(groups.map(({ key }) => key.agent))];
    const on = (/** @type {string} */ day) => groups.filter(({ key }) => key.day === day);
    const highest = Math.max(
      ...days.map((day) => on(day).reduce((sum, group) => sum + (group.costUsd ?? 0), 0)),
    );
    const colour = (/** @type {string} */ agent) => `var(--plot-${names.indexOf(agent) % COLOURS})`;
    return [
      highest > 0 &&
        el(
          "figure.card.plot",
          el(
            "figcaption",
            el(
              "span.muted",
              total.unpricedTurns > 0
                ? `Without ${several(total.unpricedTurns, "unpriced turn")}`
                : "In all",
            ),
            el("strong", money(total.costUsd ?? 0)),
          ),
          el(
            "div.columns",
            { "aria-hidden": "true" },
            days.map((day) =>
              el(
                "div",
                el(
                  "div.column",
                  on(day).map(({ key, costUsd = 0 }) =>
                    el("i", {
                      title: `${key.agent}: ${money(costUsd)}`,
                      style: {
                        height: `${(100 * costUsd) / highest}%`,
                        background: colour(key.agent),
                      },
                    }),
                  ),
                ),
                el("span.muted", day.slice(8)),
              ),
            ),
          ),
        ),
      table(
        "Cost by agent and day",
        ["Day", "Agent", "Turns", "Tokens", "Cost", "Unpriced turns"],
        days
          .toReversed()
          .flatMap(on)
          .map((group) => [
            group.key.day,
            [el("i.swatch", { style: { background: colour(group.key.agent) } }), group.key.agent],
            group.turns,
            count(tokensIn(group)),
            group.costUsd === undefined ? "–" : money(group.costUsd),
            group.unpricedTurns || "–",
          ]),
      ),
    ];
  });
}
