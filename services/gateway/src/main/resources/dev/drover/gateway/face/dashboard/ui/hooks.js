import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { endsAccess, isOutage, Problem } from "../core/api.js";
import { useSignal } from "../core/signal.js";
import { socket } from "../core/socket.js";
import { loadMembership } from "../core/teams.js";

const RETRY_MILLIS = { first: 2000, longest: 15_000 };
const UNCONFIRMED = new Problem(
  "outcome_unknown",
  "The gateway is back, but has not confirmed your last request. It is safe to try again.",
);

/** @param {unknown} error */
const isUnreachable = (error) => error instanceof Problem && error.code === "unreachable";

/**
 * @template T
 * @typedef {{data?: T, error?: Error, reload: () => void}} Resource
 */

/**
 * Loads something, and again after a lost connection or an outage, until that is over. After a
 * failure the old data stays in view beside the error, unless it is gone or access to it has ended.
 * @template T
 * @param {string} key names what is loaded. With another, what was loaded before is dropped.
 * @param {(unwanted: AbortSignal) => Promise<T>} load
 * @param {{version?: unknown, every?: number}} [options] a new version, or the time, loads it again, while the old stays in view
 * @returns {Resource<T>}
 */
export function useResource(key, load, { version, every } = {}) {
  const [state, setState] = useState(
    /** @type {{key: string, data?: T, error?: Error}} */ ({ key }),
  );
  const [round, setRound] = useState(0);
  const offline = useSignal(socket.state) === "offline";
  const backoff = useRef(0);
  const reload = () => setRound((count) => count + 1);
  useEffect(() => {
    if (offline) return;
    let wanted = true;
    let timer = 0;
    const loading = new AbortController();
    load(loading.signal).then(
      (data) => {
        if (!wanted) return;
        setState({ key, data });
        backoff.current = 0;
        if (every) timer = setTimeout(reload, every);
      },
      (error) => {
        if (!wanted) return;
        const keeps = !endsAccess(error);
        setState((old) => ({ key, error, data: keeps && old.key === key ? old.data : undefined }));
        backoff.current = Math.min(RETRY_MILLIS.longest, 2 * backoff.current || RETRY_MILLIS.first);
        if (every || isOutage(error)) timer = setTimeout(reload, every || backoff.current);
      },
    );
    return () => {
      wanted = false;
      loading.abort();
      clearTimeout(timer);
    };
  }, [key, version, round, offline, every]);
  return { ...(state.key === key ? state : {}), reload };
}

/** Loads this person's teams anew for a view, and redraws it with them. No news tells of their changes.
 * @param {number} [every] */
export const useMembership = (every) => useResource("membership", loadMembership, { every });

/** Runs what a user has asked for, once however often they click, and keeps its failure to show. */
export function useAction() {
  const [state, setState] = useState(/** @type {{busy?: boolean, error?: Error}} */ ({}));
  const running = useRef(new Set());
  const connection = useSignal(socket.state);
  useEffect(() => {
    if (connection === "online")
      setState((now) => (isUnreachable(now.error) ? { error: UNCONFIRMED } : now));
  }, [connection]);
  /** @param {() => Promise<unknown>} act
   * @param {string} [name] tells it from the other things that may be under way */
  const run = async (act, name = "") => {
    if (running.current.has(name)) return;
    running.current.add(name);
    setState({ busy: true });
    try {
      await act();
      setState({});
    } catch (error) {
      setState({ error: /** @type {Error} */ (error) });
    }
    running.current.delete(name);
  };
  return { ...state, run };
}

/** The browser drops the focus when an update moves or removes the element that has it. */
export function useKeptFocus() {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (document.activeElement !== document.body || focused === document.body) return;
    const next = focused?.isConnected ? focused : document.querySelector("main");
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  });
}

/** Redraws now and then, so that "5 min ago" stays true. */
export function useClock() {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
}
