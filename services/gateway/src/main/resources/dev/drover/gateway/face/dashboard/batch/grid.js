// A page of a batch's items: a row for each piece of work, and a column for each agent.
import { path } from "../core/api.js";
import { visible } from "../core/format.js";
import { here } from "../core/router.js";
import { breakable } from "../review/tree.js";
import { el } from "../ui/dom.js";
import { pager, pullRequestLink } from "../ui/links.js";
import { empty } from "../ui/parts.js";
import { agentOf, COUNTED, detailOf, factsOf, itemBadge, widthOf } from "./summary.js";
import { pageSizeOf } from "./watch.js";

/** @typedef {import("./watch.js").Selection} Selection */

/** @param {Batch} batch
 * @param {Selection} selected */
export const grid = (batch, selected) => [
  el("div.row.grid-tools", filters(batch, selected), pages(batch, selected)),
  batch.items.length > 0
    ? table(batch)
    : empty(
        selected.offset > 0 ? "This page has no items" : `No item is ${selected.status}`,
        el("a.button", { href: here({ status: "", offset: "" }) }, "Show all"),
      ),
];

/** Every count keeps its place, even at 0, so that none moves under a finger.
 * @param {Batch} batch
 * @param {Selection} selected */
function filters({ counts }, selected) {
  /** @param {string} status
   * @param {number} count */
  const filter = (status, count) =>
    el(
      "a.chip",
      {
        href: here({ status, offset: "" }),
        "aria-current": status === selected.status ? "true" : undefined,
      },
      el("strong", count),
      ` ${status || "in all"}`,
    );
  return el(
    "nav.row.grow",
    { "aria-label": "Items by status" },
    filter("", counts.total),
    COUNTED.map((status) => filter(status, counts[status])),
  );
}

/** @param {Batch} batch
 * @param {Selection} selected */
const pages = (batch, { offset, status }) =>
  pager({
    offset,
    size: pageSizeOf(batch),
    shown: batch.items.length,
    total: batch.counts[COUNTED.find((each) => each === status) ?? "total"],
    more: !!batch.more,
  });

/** @param {Batch} batch */
function table(batch) {
  const columns = batch.agents.length > 0 ? batch.agents : ["Task"];
  /** @type {Map<number, BatchItem[]>} */
  const rows = new Map();
  for (const item of batch.items) rows.set(item.work, [...(rows.get(item.work) ?? []), item]);
  return el(
    "div.table.batch-grid",
    { tabIndex: 0, role: "region", "aria-label": "Items" },
    el(
      "table",
      { style: { "--columns": columns.length + 1 } },
      el(
        "thead",
        el(
          "tr",
          ["Work", ...columns].map((heading) => el("th", { scope: "col" }, visible(heading))),
        ),
      ),
      el(
        "tbody",
        [...rows].map(([work, items]) =>
          el(
            "tr",
            { key: work },
            heading(batch, items[0]),
            columns.map((_, column) =>
              cell(
                batch,
                items.find(({ index }) => index % widthOf(batch) === column),
              ),
            ),
          ),
        ),
      ),
    ),
  );
}

/** @param {Batch} batch
 * @param {BatchItem} item any of the row's */
const heading = (batch, { key, repo, work }) =>
  el(
    "th",
    { scope: "row" },
    el("p", breakable(key)),
    repo && repo !== key && el("p.muted", breakable(repo)),
    widthOf(batch) > 1 &&
      el(
        "a",
        { href: here({ work }), "aria-label": `Compare the agents on ${visible(key)}` },
        "Compare",
      ),
  );

/** An item that has no task yet leads nowhere.
 * @param {Batch} batch
 * @param {BatchItem} [item] absent if the filter leaves it out */
const cell = (batch, item) =>
  el(
    "td",
    item &&
      el(
        "a.cell",
        { href: item.task && path`/sessions/${item.task}` },
        el(
          "div.row",
          itemBadge(item),
          batch.agents.length > 1 && item.rank && el("span.muted", `rank ${item.rank}`),
          batch.agents.length !== 1 &&
            el(
              "span.muted",
              { class: batch.agents.length > 1 ? "on-phone" : "" },
              agentOf(batch, item),
            ),
        ),
        factsOf(item),
        detailOf(item),
      ),
    item?.pullRequest && el("p.below-cell", pullRequestLink(item.pullRequest)),
  );
