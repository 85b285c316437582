import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { exactly } from "./outage.js";

const LANES = { worker: "Workers", turn: "Turns", tool: "Tools", wait: "Waits" };
const MAX_ROWS = 6;

/** @param {Span} span */
const endOf = (span) => (span.end ? Date.parse(span.end) : Date.now());

/** @param {Span} span */
export const lengthOf = (span) => exactly(endOf(span) - Date.parse(span.start));

/**
 * Where a moment lies, from 0 to 100. Long gaps are drawn shorter than they are, or else a night of
 * rest would leave no room for the turns around it.
 * @param {{start: string, end?: string}[]} spans
 */
function scaleOf(spans) {
  const moments = [...new Set(spans.flatMap((span) => [span.start, span.end ?? "now"]))]
    .map((name) => ({ name, time: Date.parse(name) || Date.now() }))
    .sort((a, b) => a.time - b.time);
  let length = 0;
  const places = new Map(
    moments.map(({ name, time }, index) => {
      length += index === 0 ? 0 : Math.log1p((time - moments[index - 1].time) / 100);
      return [name, length];
    }),
  );
  return (/** @type {string} */ name) => (100 * (places.get(name) ?? 0)) / (length || 1);
}

/** Spans that overlap get rows of their own.
 * @param {Span[]} spans */
function rowsOf(spans) {
  /** @type {Span[][]} */
  const rows = [[]];
  for (const span of spans) {
    const row =
      rows.find(
        (each) => each.length === 0 || endOf(each[each.length - 1]) <= Date.parse(span.start),
      ) ?? rows[MAX_ROWS - 1];
    if (row) row.push(span);
    else rows.push([span]);
  }
  return rows;
}

/** The tables below it say the same in words.
 * @param {{spans: Span[], outages: Outage[]}} props */
export function Timeline({ spans, outages }) {
  // What follows the notice is no part of an outage if nothing was waiting to run.
  const gaps = outages.map(({ lastHeard, heartbeatKnown, noticed, prompted, workingAgain }) => ({
    label: heartbeatKnown ? "outage" : "no events",
    start: lastHeard ?? noticed,
    end: (!prompted && workingAgain) || noticed,
  }));
  const at = scaleOf([...spans, ...gaps]);
  /** @param {{start: string, end?: string}} span */
  const place = ({ start, end = "now" }) => ({
    left: `${at(start)}%`,
    width: `${Math.max(0, at(end) - at(start))}%`,
  });
  /** @param {Span} span */
  const bar = (span) => {
    const label =
      span.lane === "worker" ? `${span.label} · epoch ${span.epoch}` : visible(span.label);
    return el(
      "span.bar",
      {
        "data-lane": span.lane,
        "data-outcome": span.outcome,
        title: `${visible(span.label)}\n${span.outcome ?? "open"}, ${lengthOf(span)}, offset ${span.seq}`,
        style: place(span),
      },
      label,
    );
  };
  return el(
    "figure.card.timeline",
    el(
      "div.lanes",
      { role: "img", "aria-label": "A timeline of workers, turns, tools and waits" },
      Object.entries(LANES).map(([lane, name]) => [
        el("span.muted", name),
        el(
          "div.lane",
          rowsOf(spans.filter((span) => span.lane === lane)).map((row) =>
            el("div.track", row.map(bar)),
          ),
          gaps.map((gap) =>
            el(
              "i.loss",
              { style: place(gap) },
              lane === "worker" &&
                `${gap.label}, ${exactly(Date.parse(gap.end) - Date.parse(gap.start))}`,
            ),
          ),
        ),
      ]),
    ),
    el(
      "figcaption.row.muted",
      el("span.grow", new Date(spans[0].start).toLocaleString()),
      "Long gaps are drawn shorter",
    ),
  );
}
