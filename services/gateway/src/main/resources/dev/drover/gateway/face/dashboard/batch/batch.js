// One batch: its progress and its controls, above its grid or a race.
import { reworded } from "../core/advice.js";
import { endsAccess, get, path } from "../core/api.js";
import { limitsOf, spending, visible, when } from "../core/format.js";
import { el } from "../ui/dom.js";
import { useKeptFocus, useResource } from "../ui/hooks.js";
import { empty, loaded, ownerOf, page } from "../ui/parts.js";
import { Controls } from "./controls.js";
import { grid } from "./grid.js";
import { Race } from "./race.js";
import { batchBadge, isRace, progressBar, progressOf } from "./summary.js";
import { selection, useItems } from "./watch.js";

/** How large a page is depends on the batch's agents, so those are read first.
 * @param {{id: string}} props */
export function BatchPage({ id }) {
  const first = useResource(
    id,
    (unwanted) => /** @type {Promise<Batch>} */ (get(path`/v1/batches/${id}?limit=0`, unwanted)),
  );
  return first.data ? el(OpenBatch, { first: first.data }) : notYet(first);
}

/** @param {{error?: Error, reload: () => void}} resource */
const notYet = ({ error, reload }) =>
  page(
    "Batch",
    null,
    endsAccess(error)
      ? el(
          "div",
          { role: "alert" },
          empty(
            "This batch is not available",
            el("p", "It has been removed, or is someone else's, or the address is wrong."),
            el("a.button", { href: "/batches" }, "All batches"),
          ),
        )
      : loaded({ error, reload }, () => null),
  );

/** @param {{first: Batch}} props */
function OpenBatch({ first }) {
  const shown = useItems(first, isRace(first) ? { status: "", offset: 0, work: 0 } : selection());
  useKeptFocus();
  if (!shown.data) return notYet(shown);
  const { batch, selected } = shown.data;
  return page(
    visible(batch.title),
    el("span", { role: "status" }, batchBadge(batch)),
    el(
      "section.batch",
      { "aria-label": "Progress" },
      factsOf(batch),
      progressBar(batch.counts),
      el(Controls, { batch, onChange: shown.reload }),
      el(
        "div",
        { role: "status" },
        batch.reason && el("p.notice", visible(reworded(batch.reason))),
      ),
    ),
    loaded(shown, () =>
      selected.work === undefined ? grid(batch, selected) : el(Race, { key: selected.work, batch }),
    ),
  );
}

/** @param {Batch} batch */
function factsOf(batch) {
  const { counts, usage, budget, publish, from } = batch;
  const facts = [
    progressOf(counts),
    spending(usage),
    budget && limitsOf(budget) && `budget: ${limitsOf(budget)}`,
    !isRace(batch) && `${batch.concurrency} at a time`,
    publish && `branch: ${publish.branch}`,
    ownerOf(batch),
    when(batch.createdAt),
  ];
  return el(
    "p.facts",
    facts.filter(Boolean).map((fact) => el("span", visible(String(fact)))),
    from && el("span", el("a", { href: path`/sessions/${from.session}` }, "its original")),
  );
}
