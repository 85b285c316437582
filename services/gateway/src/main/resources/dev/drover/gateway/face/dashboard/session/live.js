// Keeps a view of a workspace up to date. An agent's writes make no event, so it asks again.
import { useEffect } from "preact/hooks";
import { useResource } from "../ui/hooks.js";

const MIN_PAUSE_MILLIS = 1500;
/** So that watching a large workspace takes at most a quarter of a worker's core. */
const PAUSE_PER_READ = 3;

/** A line agent has no turns, and may write at any time.
 * @param {Session} session */
export const isWorking = (session) =>
  session.turns ? !!session.turn : ["idle", "running"].includes(session.state);

/**
 * As `useResource`. It loads again after each event of a session that rests, and all the time,
 * while the page is in sight, for one that works.
 * @template T
 * @param {Session} session
 * @param {string} key
 * @param {(unwanted: AbortSignal) => Promise<T>} load
 * @param {{version?: unknown, isWatched?: (data: T) => boolean}} [options] with a `version`, only that loads it again
 * @returns {import("../ui/hooks.js").Resource<T>}
 */
export function useWorkspace(session, key, load, { version, isWatched } = {}) {
  const polls = version === undefined && isWorking(session);
  const { data, error, reload } = useResource(
    key,
    async (unwanted) => {
      const began = performance.now();
      return { value: await load(unwanted), millis: performance.now() - began };
    },
    { version: version ?? (polls ? session.turn : session.lastSeq) },
  );
  useEffect(() => {
    if (!polls || !(data || error) || (data && isWatched?.(data.value) === false)) return;
    const timer = setTimeout(
      () => (document.hidden ? document.addEventListener("visibilitychange", reload) : reload()),
      Math.max(MIN_PAUSE_MILLIS, PAUSE_PER_READ * (data?.millis ?? 0)),
    );
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", reload);
    };
  }, [polls, data, error]);
  return { data: data?.value, error, reload };
}
