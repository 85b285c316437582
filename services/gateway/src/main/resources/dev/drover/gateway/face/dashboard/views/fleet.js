import { get } from "../core/api.js";
import { count, duration, money, several, size, tokensIn, visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { empty, loaded, problem, table } from "../ui/parts.js";
import { Plot } from "../ui/plot.js";
import { Workers } from "./workers.js";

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
      el(Workers, { every: EVERY }),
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
      const now = await get("/v1/stats");
      // A gateway of an earlier release behind the same address has only the demand.
      const sessions = { running: now.demand.running, idle: 0, pending: now.demand.waiting };
      samples.push({ sessions, ...now, time: Date.now() / 1000 });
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
        now: last
          ? `${last.sessions.running} running, ${last.sessions.idle} idle, ${last.sessions.pending} pending`
          : "–",
        times,
        series: [
          all.map(({ sessions }) => sessions.running),
          all.map(({ sessions }) => sessions.pending),
          all.map(({ sessions }) => sessions.idle),
        ],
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

function History() {
  const status = useResource(
    "status",
    () => /** @type {Promise<Api["Health"]>} */ (get("/v1/status")),
    { every: 30_000 },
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
