import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { count } from "../core/format.js";
import { el } from "./dom.js";

const HEIGHT = 120;

/**
 * The last minutes of some figures, with the latest in large.
 * @param {{title: string, now: string, times: number[], series: (number | null)[][]}} props
 */
export function Plot({ title, now, times, series }) {
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  useLayoutEffect(() => {
    const target = /** @type {HTMLElement} */ (frame.current);
    /** Read at each drawing, so that it follows the theme. */
    const colour = (/** @type {string} */ name) => () =>
      getComputedStyle(target).getPropertyValue(name);
    const axis = {
      stroke: colour("--plot-text"),
      ticks: { show: false },
      font: "11px system-ui, sans-serif",
    };
    const drawn = new uPlot(
      {
        width: target.clientWidth,
        height: HEIGHT,
        legend: { show: false },
        cursor: { show: false },
        padding: [8, 12, 0, 0],
        scales: {
          x: { time: false, range: (_, least, most) => [Math.min(least, most - 60), most] },
          y: { range: (_, _least, most) => [0, Math.max(2, most * 1.15)] },
        },
        axes: [
          {
            ...axis,
            size: 22,
            space: 70,
            incrs: [15, 30, 60, 120, 300],
            grid: { show: false },
            values: (_, marks) =>
              marks.map((mark) =>
                new Date(mark * 1000).toLocaleTimeString([], { hourCycle: "h23" }),
              ),
          },
          {
            ...axis,
            size: 40,
            space: 28,
            grid: { stroke: colour("--plot-grid"), width: 1 },
            values: (_, marks) => marks.map(count),
          },
        ],
        series: [
          {},
          ...series.map((_, index) => ({
            stroke: colour(`--plot-${index}`),
            width: 2,
            points: { show: false },
            spanGaps: true,
          })),
        ],
      },
      [times, ...series],
      target,
    );
    plot.current = drawn;
    const watcher = new ResizeObserver(() =>
      drawn.setSize({ width: target.clientWidth, height: HEIGHT }),
    );
    watcher.observe(target);
    return () => {
      watcher.disconnect();
      plot.current = null;
      drawn.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData([times, ...series]));
  return el(
    "figure.card.plot",
    el("figcaption", el("span.muted", title), el("strong", now)),
    el("div", { ref: frame, "aria-hidden": "true" }),
  );
}
