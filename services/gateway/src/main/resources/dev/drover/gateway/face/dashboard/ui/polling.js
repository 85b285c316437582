import { useEffect } from "preact/hooks";
import { useResource } from "./hooks.js";

const MIN_PAUSE_MILLIS = 1500;
/** So that watching something large takes at most a quarter of the core that answers. */
const PAUSE_PER_READ = 3;
/** A read during which the computer slept seems to have taken that long. */
const MAX_PAUSE_MILLIS = 20_000;

/**
 * As `useResource`, for what changes with no event. It loads again and again, while the page is in sight.
 * @template T
 * @param {string} key
 * @param {(unwanted: AbortSignal) => Promise<T>} load
 * @param {{version?: unknown, goesOn: (data: T | undefined) => boolean}} options after a failure, `goesOn` may get no data
 * @returns {import("./hooks.js").Resource<T>}
 */
export function usePolling(key, load, { version, goesOn }) {
  const { data, error, reload } = useResource(
    key,
    async (unwanted) => {
      const began = performance.now();
      return { value: await load(unwanted), millis: performance.now() - began };
    },
    { version },
  );
  const polls = !!(data || error) && goesOn(data?.value);
  useEffect(() => {
    if (!polls) return;
    const timer = setTimeout(
      () => (document.hidden ? document.addEventListener("visibilitychange", reload) : reload()),
      Math.min(MAX_PAUSE_MILLIS, Math.max(MIN_PAUSE_MILLIS, PAUSE_PER_READ * (data?.millis ?? 0))),
    );
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", reload);
    };
  }, [polls, data, error]);
  return { data: data?.value, error, reload };
}
