// The Batches section: the list, and the way to its other views.
import { get, path } from "../core/api.js";
import { ago, spending, visible } from "../core/format.js";
import { here, parameter, place } from "../core/router.js";
import { mayWork } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useClock } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, loaded, ownerOf, page } from "../ui/parts.js";
import { usePolling } from "../ui/polling.js";
import { BatchPage } from "./batch.js";
import { NewBatchPage } from "./new-batch.js";
import { batchBadge, isRace, progressBar, progressOf } from "./summary.js";
import { numberIn, useWakeUp } from "./watch.js";

const PAGE = 50;

export function BatchesPage() {
  const id = place.value.pathname.split("/")[2];
  if (id === "new") return el(NewBatchPage, { key: parameter("session") });
  return id ? el(BatchPage, { id }) : el(BatchList);
}

/** @param {Api["BatchPage"] | undefined} listed */
const anyRuns = (listed) => !!listed?.batches.some(({ done }) => !done);

function BatchList() {
  useClock();
  const offset = numberIn("offset") ?? 0;
  const route = path`/v1/batches?offset=${offset}&limit=${PAGE}`;
  const listed = usePolling(
    route,
    (unwanted) => /** @type {Promise<Api["BatchPage"]>} */ (get(route, unwanted)),
    { goesOn: anyRuns },
  );
  useWakeUp(!!listed.data && !anyRuns(listed.data), listed.reload);
  return page(
    "Batches",
    mayWork() && el("a.button.primary", { href: "/batches/new" }, icon("plus"), "New batch"),
    loaded(listed, ({ batches, more }) => [
      batches.length > 0
        ? el("ul.card.list", batches.map(row))
        : empty(
            offset > 0 ? "No older batches" : "No batches yet",
            el(
              "p",
              "A batch gives one prompt to many repositories. A race gives it to several agents, and ranks them.",
            ),
          ),
      el(
        "div.row",
        offset > 0 && el("a.button", { href: here({ offset: "" }) }, "Newest"),
        more && el("a.button", { href: here({ offset: offset + PAGE }) }, "Older"),
      ),
    ]),
  );
}

/** @param {Batch} batch */
function row(batch) {
  const facts = [
    isRace(batch) && "race",
    progressOf(batch.counts),
    batch.agents.join(", "),
    ownerOf(batch),
    spending(batch.usage),
    ago(batch.createdAt),
  ];
  return el(
    "li",
    { key: batch.id },
    el(
      "a.line.session-line",
      { href: path`/batches/${batch.id}` },
      el(
        "div.grow",
        el("strong", visible(batch.title)),
        el(
          "p.facts",
          facts.filter(Boolean).map((fact) => el("span", visible(String(fact)))),
        ),
        progressBar(batch.counts),
      ),
      batchBadge(batch),
    ),
  );
}
