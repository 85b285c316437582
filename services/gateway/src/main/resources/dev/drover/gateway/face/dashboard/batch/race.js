// The agents that did the same work: their ranking, their checks, and the way to keep one's result.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { endsAccess, get, path } from "../core/api.js";
import { duration, printed, visible } from "../core/format.js";
import { here } from "../core/router.js";
import { controls } from "../core/user.js";
import { ForkDialog } from "../session/dialogs.js";
import { canPublish, PublishDialog, PublishProgress } from "../session/publish.js";
import { Publishes } from "../session/publishes.js";
import { canFork, resultOf } from "../session/task.js";
import { el } from "../ui/dom.js";
import { useMembership, useResource } from "../ui/hooks.js";
import { pullRequestLink } from "../ui/links.js";
import { empty, problem } from "../ui/parts.js";
import { Progress } from "../ui/progress.js";
import { Comparison } from "./comparison.js";
import {
  agentOf,
  detailOf,
  factsOf,
  hasEnded,
  isRace,
  itemBadge,
  publishedInWords,
} from "./summary.js";

/** @typedef {{how: "publish" | "fork", session: Session, publishes: Publishes}} Keeping */

/** @param {{batch: Batch}} props with the items of one piece of work */
export function Race({ batch }) {
  useMembership();
  const [keeping, setKeeping] = useState(/** @type {Keeping | null} */ (null));
  const [kept, setKept] = useState(/** @type {Record<string, Api["Published"]>} */ ({}));
  useLayoutEffect(
    () => (keeping?.how === "publish" ? keeping.publishes.watch() : undefined),
    [keeping],
  );
  // One that was cancelled has no rank.
  const last = batch.items.length + 1;
  const items = batch.items.toSorted((a, b) => (a.rank ?? last) - (b.rank ?? last));
  const back = el("a.button.small", { href: here({ work: "" }) }, "All items");
  if (items.length === 0) return empty("This batch has no such work", back);
  const onClose = () => setKeeping(null);
  return [
    !isRace(batch) && el("div.row", el("h2.grow.lines", visible(items[0].key)), back),
    el(
      "p.muted",
      items[0].rank
        ? "Ranked by success, then by cost, then by changed lines."
        : "The agents are ranked once all have run to their end.",
    ),
    el(
      "ol.abreast",
      { "aria-label": "Ranking" },
      items.map((item) =>
        el(Entrant, {
          key: item.index,
          item,
          agent: agentOf(batch, item),
          kept: kept[item.task ?? ""],
          onKeep: setKeeping,
        }),
      ),
    ),
    el(Progress, {}),
    el(Comparison, {
      sides: items.flatMap((item) =>
        item.task && hasEnded(item) ? { agent: agentOf(batch, item), task: item.task } : [],
      ),
    }),
    // Outside the ranking, as a dialog that is moved in the document is no longer modal.
    keeping?.how === "fork" && el(ForkDialog, { session: keeping.session, onClose }),
    keeping?.how === "publish" &&
      el(PublishDialog, {
        ...keeping,
        onClose,
        onPublished: (published) => setKept((old) => ({ ...old, [keeping.session.id]: published })),
      }),
  ];
}

/** @param {{item: BatchItem, agent: string, kept?: Api["Published"], onKeep: (keeping: Keeping) => void}} props */
function Entrant({ item, agent, kept, onKeep }) {
  const { task, rank, check, workedMillis } = item;
  const pullRequest = kept?.pullRequest ?? item.pullRequest;
  const isWinner = rank === 1 && item.status === "succeeded";
  return el(
    "li.card.entrant",
    { class: isWinner ? "winner" : "" },
    el(
      "div.row",
      rank && el("span.rank", el("span.hidden", "Rank "), rank),
      el("h2.lines", task ? el("a", { href: path`/sessions/${task}` }, agent) : agent),
      el("span.muted.grow", workedMillis > 0 && duration(workedMillis)),
      itemBadge(item),
    ),
    factsOf(item),
    detailOf(item),
    check?.output &&
      el(
        "pre.code.wrap",
        { tabIndex: 0, role: "group", "aria-label": `The end of the check's output for ${agent}` },
        printed(check.output),
      ),
    resultOf(item.result),
    pullRequest && el("p", pullRequestLink(pullRequest)),
    el("p.muted", { role: "status" }, kept && `Kept, and ${publishedInWords(kept)}.`),
    task && hasEnded(item) && el(Keep, { key: task, task, agent, isWinner, onKeep }),
  );
}

/** @param {{task: string, agent: string, isWinner: boolean, onKeep: (keeping: Keeping) => void}} props */
function Keep({ task, agent, isWinner, onKeep }) {
  const {
    data: session,
    error,
    reload,
  } = useResource(
    task,
    (unwanted) => /** @type {Promise<Session>} */ (get(path`/v1/sessions/${task}`, unwanted)),
  );
  const publishes = useMemo(() => new Publishes(task), [task]);
  if (endsAccess(error)) return el("p.muted", "Its task has been deleted.");
  if (!session) return problem(error, reload);
  const mayPublish = controls(session) && canPublish(session);
  /** @param {Keeping["how"]} how
   * @param {string} label
   * @param {boolean} isFirst */
  const button = (how, label, isFirst) =>
    el(
      "button.small",
      {
        class: isWinner && isFirst ? "primary" : "",
        onClick: () => onKeep({ how, session, publishes }),
      },
      label,
    );
  return [
    el(PublishProgress, { session, publishes }),
    (mayPublish || canFork(session)) &&
      el(
        "div.row.keep",
        { role: "group", "aria-label": `Keep the work of ${agent}` },
        el("span.muted", "Keep:"),
        mayPublish && button("publish", "Publish", true),
        canFork(session) && button("fork", "Go on as a session", !mayPublish),
      ),
  ];
}
