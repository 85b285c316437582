// Each session's terminal and command, which go on while the page shows other views.
import { token } from "../core/api.js";
import { isDeleted, sessions } from "../core/cluster.js";
import { Signal, useSignal } from "../core/signal.js";
import { controls } from "../core/user.js";

/** @typedef {{shell?: import("./shell.js").Shell, run?: import("./run.js").Run}} Kept */

/** By session. */
const kept = new Signal(/** @type {Map<string, Kept>} */ (new Map()));

/** @param {Kept} each */
const partsOf = ({ shell, run }) => [shell, run].filter((part) => part !== undefined);

/** @param {Kept} each */
const isLive = (each) => partsOf(each).some(({ channel }) => channel.isOpen);

/** @param {string} session
 * @returns {Kept} */
export const useKept = (session) => useSignal(kept).get(session) ?? {};

/** Ends what it takes the place of, and drops what has ended in other sessions.
 * @param {string} session
 * @param {Kept} next */
export function keep(session, next) {
  for (const [other, each] of kept.value) if (other !== session && !isLive(each)) drop(other);
  const before = kept.value.get(session);
  if (next.shell) before?.shell?.dispose();
  if (next.run) before?.run?.dispose();
  kept.set(kept.value.set(session, { ...before, ...next }));
}

/** Ends a session's terminal and command, and forgets what they showed.
 * @param {string} session */
export function drop(session) {
  const before = kept.value.get(session);
  if (!before) return;
  for (const part of partsOf(before)) part.dispose();
  kept.value.delete(session);
  kept.set(kept.value);
}

token.listen(() => [...kept.value.keys()].forEach(drop));
sessions.listen(() => {
  for (const id of kept.value.keys()) {
    const session = sessions.value?.get(id);
    if (session && (isDeleted(session) || !controls(session))) drop(id);
  }
});
// Ctrl-W erases a word in a shell, but closes the tab in a browser.
addEventListener("beforeunload", (leaving) => {
  if ([...kept.value.values()].some(isLive)) leaving.preventDefault();
});
