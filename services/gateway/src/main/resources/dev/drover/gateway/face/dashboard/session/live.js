// Keeps a view of a workspace up to date. An agent's writes make no event, so it asks again.
import { usePolling } from "../ui/polling.js";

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
  return usePolling(key, load, {
    version: version ?? (polls ? session.turn : session.lastSeq),
    goesOn: (data) => polls && (data === undefined || isWatched?.(data) !== false),
  });
}
