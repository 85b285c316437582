import { useState } from "preact/hooks";
import { get, path } from "../core/api.js";
import { several, visible, when } from "../core/format.js";
import { here, navigate, parameter } from "../core/router.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { Code } from "../ui/markdown.js";
import { badge, empty, loaded, table } from "../ui/parts.js";
import { OutageNotice } from "./outage.js";
import { promptIn } from "./reading.js";
import { lengthOf, Timeline } from "./timeline.js";

const PAGE = 100;
const OPEN_OUTAGES = 3;
const TURN_ROWS = 20;
/** @type {Record<string, string>} */
const TONES = {
  running: "running",
  succeeded: "idle",
  failed: "failed",
  lost: "failed",
  timed_out: "failed",
};

/** @param {{session: Session}} props */
export function TraceView({ session }) {
  const base = path`/v1/sessions/${session.id}`;
  const before = Number(parameter("before"));
  const every = session.turn ? 2000 : undefined;
  const version = session.lastSeq;
  const trace = useResource(base, () => /** @type {Promise<Trace>} */ (get(`${base}/trace`)), {
    version,
    every,
  });
  const page = useResource(
    `${base}/${before}`,
    () =>
      /** @type {Promise<EventPage>} */ (
        get(`${base}/events?limit=${PAGE}&${before ? `before=${before}` : `tail=${PAGE}`}`)
      ),
    before ? {} : { version, every },
  );
  const wantsRejected = parameter("rejected") !== "";
  /** @param {Record<string, string>} prompts */
  const notice = (prompts) => (/** @type {Outage} */ outage) =>
    el(OutageNotice, {
      key: outage.epoch,
      outage,
      prompts,
      waits: session.state === "pending" && !session.resumeAt,
    });
  return loaded(trace, ({ topic, partition, spans, more, outages = [], prompts = {} }) => [
    spans.length === 0
      ? empty("No worker has had it yet")
      : [
          outages.slice(-OPEN_OUTAGES).toReversed().map(notice(prompts)),
          outages.length > OPEN_OUTAGES &&
            el(
              "details",
              el("summary.muted", several(outages.length - OPEN_OUTAGES, "earlier outage")),
              el("div.stack", outages.slice(0, -OPEN_OUTAGES).toReversed().map(notice(prompts))),
            ),
          el(Timeline, { spans, outages }),
          more && el("p.muted", "Only the latest part of the session is drawn."),
          turns(spans),
          epochs(spans),
        ],
    el(
      "div.row",
      el("h2", "Records"),
      el("span.muted", `${topic}, partition ${partition}`),
      el("span.grow"),
      el(
        "label.option",
        el("input", {
          type: "checkbox",
          checked: wantsRejected,
          onChange: () => navigate(here({ rejected: wantsRejected ? "" : 1 }), { replace: true }),
        }),
        "Show rejected",
      ),
    ),
    wantsRejected && el(RejectedRecords, { route: `${base}/trace?rejected=true`, partition }),
    loaded(page, ({ events, more: hasOlder }) => [
      el(
        "div.card.list",
        events.toReversed().map((event) =>
          el(RecordLine, {
            key: event.seq,
            partition,
            offset: event.seq,
            time: event.time,
            name: [
              el("strong", event.type),
              event.epoch && el("span.muted", `epoch ${event.epoch}`),
              el("span.subject.muted.of-turn", visible(prompts[turnOf(event) ?? ""] ?? "")),
            ],
            json: () => JSON.stringify(event, null, 2),
          }),
        ),
      ),
      el(
        "div.row",
        before > 0 && el("a.button", { href: here({ before: "" }) }, "Newest"),
        hasOlder && el("a.button", { href: here({ before: events[0].seq }) }, "Older"),
      ),
    ]),
  ]);
}

/** @param {Span[]} spans */
function turns(spans) {
  const rows = spans
    .filter(({ lane }) => lane === "turn")
    .slice(-TURN_ROWS)
    .map((turn) => [
      el(
        "span.turn-name",
        { title: turn.turn },
        visible(turn.label),
        turn.agent && el("span.muted", ` to ${turn.agent}`),
      ),
      badge(
        TONES[turn.outcome ?? "running"] ?? "stopped",
        turn.outcome?.replace("_", " ") ?? "running",
      ),
      when(turn.start),
      lengthOf(turn),
      turn.epoch,
    ]);
  return (
    rows.length > 0 && table("Latest turns", ["Turn", "Status", "Started", "Lasted", "Epoch"], rows)
  );
}

/** The id of the turn that a record is part of, or asks for.
 * @param {LogEvent} event */
const turnOf = (event) => promptIn(event)?.id ?? event.turn;

/** @param {Span[]} spans */
function epochs(spans) {
  const within = (/** @type {Span} */ worker, /** @type {string} */ lane) =>
    spans.filter((span) => span.lane === lane && span.epoch === worker.epoch);
  return table(
    "Epochs",
    ["Epoch", "Worker", "Lasted", "Turns", "Tools", "Waits", "Ended"],
    spans
      .filter(({ lane }) => lane === "worker")
      .map((worker) => [
        worker.epoch,
        worker.label,
        lengthOf(worker),
        ...["turn", "tool", "wait"].map((lane) => within(worker, lane).length),
        badge(
          worker.outcome === "worker_lost" ? "failed" : worker.end ? "stopped" : "running",
          worker.outcome?.replace("_", " ") ?? "current",
        ),
      ]),
  );
}

/** They are read from Kafka, so only when asked for.
 * @param {{route: string, partition: number}} props */
function RejectedRecords({ route, partition }) {
  return loaded(
    useResource(route, () => /** @type {Promise<Trace>} */ (get(route))),
    ({ rejected = [] }) => [
      el("p.muted", `${several(rejected.length, "rejected record")}. No client has seen these.`),
      rejected.length > 0 &&
        el(
          "div.card.list",
          rejected.toReversed().map(({ offset, time, rejection, value }) =>
            el(RecordLine, {
              key: offset,
              partition,
              offset,
              time,
              name: [
                badge("failed", rejection),
                el("code.subject", visible(value.match(/"type":"([^"]*)"/)?.[1] ?? "")),
              ],
              json: () => value,
            }),
          ),
        ),
    ],
  );
}

/** @param {{partition: number, offset: number, time: string, name: View, json: () => string}} props */
function RecordLine({ partition, offset, time, name, json }) {
  const [open, setOpen] = useState(false);
  return el(
    "details.record",
    {
      onToggle: (/** @type {Event} */ toggle) =>
        setOpen(/** @type {HTMLDetailsElement} */ (toggle.currentTarget).open),
    },
    el(
      "summary.line",
      el("code.offset", { title: "Partition and offset" }, `${partition}:${offset}`),
      name,
      el("span.grow"),
      el("code.muted", time.slice(11)),
    ),
    open && el(Code, { text: json(), language: "json" }),
  );
}
