// Reads a batch, a page at a time, and keeps it up to date. No event tells of a batch's changes.
import { useEffect } from "preact/hooks";
import { get, path } from "../core/api.js";
import { batchOf, sessions } from "../core/cluster.js";
import { parameter } from "../core/router.js";
import { usePolling } from "../ui/polling.js";
import { COUNTED, widthOf } from "./summary.js";

const ITEMS_A_PAGE = 100;
/** The items that a batch counts as running. Its concurrency bounds them, so they need no pages. */
const UNDER_WAY = ["pending", "running", "waiting", "publishing"];

/** What the address asks for: a page of the items that have a status, or the items of one piece of work.
 * @typedef {{status: string, offset: number, work?: number}} Selection */

/** @param {string} name of a parameter of the address */
export const numberIn = (name) =>
  /^\d{1,9}$/.test(parameter(name)) ? Number(parameter(name)) : undefined;

/** @returns {Selection} */
export const selection = () => ({
  status: COUNTED.find((status) => status === parameter("status")) ?? "",
  offset: numberIn("offset") ?? 0,
  work: numberIn("work"),
});

/** So that a page ends with a whole row.
 * @param {Batch} batch */
export const pageSizeOf = (batch) => Math.ceil(ITEMS_A_PAGE / widthOf(batch)) * widthOf(batch);

/** The batch, with the items of a selection. Those of the one before stay until the new ones have come.
 * @param {Batch} first an earlier reading, for what never changes
 * @param {Selection} selected */
export function useItems(first, selected) {
  const resource = usePolling(
    first.id,
    async (unwanted) => ({ batch: await read(first, selected, unwanted), selected }),
    { version: JSON.stringify(selected), goesOn: (shown) => shown?.batch.done === false },
  );
  useWakeUp(!!resource.data?.batch.done, resource.reload, first.id);
  return resource;
}

/** @param {Batch} batch
 * @param {Selection} selected
 * @param {AbortSignal} unwanted
 * @returns {Promise<Batch>} */
async function read(batch, { status, offset, work }, unwanted) {
  /** @param {string} query
   * @returns {Promise<Batch>} */
  const ask = (query) => get(path`/v1/batches/${batch.id}?` + query, unwanted);
  if (work !== undefined) return ask(path`offset=${work * widthOf(batch)}&limit=${widthOf(batch)}`);
  if (status !== "running")
    return ask(path`status=${status}&offset=${offset}&limit=${pageSizeOf(batch)}`);
  const parts = await Promise.all(UNDER_WAY.map((each) => ask(path`status=${each}`)));
  const items = new Map(parts.flatMap((part) => part.items).map((item) => [item.index, item]));
  return { ...parts[0], items: [...items.values()].sort((a, b) => a.index - b.index) };
}

/** What rests is not polled. It is read again when the socket brings a new task of a batch, which
 * means that someone has started, resumed or retried one.
 * @param {boolean} rests
 * @param {() => void} reload
 * @param {string} [id] of the only batch that counts */
export function useWakeUp(rests, reload, id) {
  useEffect(() => {
    if (!rests) return;
    const newest = () =>
      [...(sessions.value?.values() ?? [])]
        .filter((session) => (id ? batchOf(session) === id : batchOf(session)))
        .reduce((latest, { createdAt }) => Math.max(latest, Date.parse(createdAt)), 0);
    let known = newest();
    return sessions.listen(() => {
      if (document.hidden || newest() <= known) return;
      known = newest();
      reload();
    });
  }, [rests, id]);
  useEffect(() => {
    const onReturn = () => rests && !document.hidden && reload();
    document.addEventListener("visibilitychange", onReturn);
    return () => document.removeEventListener("visibilitychange", onReturn);
  }, [rests]);
}
