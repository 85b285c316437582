// What the review reads from the gateway.
import { bytes, get, path } from "../core/api.js";
import { linesOf, rowsOf } from "../ui/hunks.js";

/**
 * Which diff of a session: that of a turn, or else the whole session's against a base.
 * @typedef {{session: string, turn: string, base: string}} Scope
 * @typedef {import("../ui/hunks.js").Side} Side
 */

/** A browser has six connections to the gateway, and the rest of the page needs some. */
const AT_ONCE = 3;
/** @type {Record<string, number>} */
const ESCAPES = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, '"': 34, "\\": 92 };

let running = 0;
/** @type {(() => void)[]} */
const waiting = [];

/** @param {Scope} scope
 * @param {"changes" | "patch" | "content"} what */
export const routeOf = ({ session, turn, base }, what) =>
  path`/v1/sessions/${session}/${what}` + (turn ? path`?turn=${turn}` : path`?base=${base}`);

/** @param {Scope} scope
 * @param {AbortSignal} unwanted
 * @returns {Promise<Api["WorkspaceChanges"]>} */
export const readChanges = (scope, unwanted) => get(routeOf(scope, "changes"), unwanted);

/** A worker of an earlier release gives no fingerprint, and the counts must do.
 * @param {ChangedFile} file */
export const fingerprintOf = (file) =>
  file.fingerprint ?? `${file.status} +${file.added} -${file.removed}`;

/** @param {{path: string, oldPath?: string}} file
 * @param {Side} side */
export const nameOn = (file, side) => (side === "old" && file.oldPath) || file.path;

/** @param {Scope} scope
 * @param {ChangedFile} file
 * @param {Side} side */
export const contentRoute = (scope, file, side) =>
  routeOf(scope, "content") + path`&side=${side}&path=${nameOn(file, side)}`;

/** @param {string} route of a file's content
 * @param {AbortSignal} unwanted */
export const readLines = async (route, unwanted) => linesOf(await readText(route, unwanted));

/** @param {Scope} scope
 * @param {ChangedFile} file
 * @param {AbortSignal} unwanted */
export async function readRows(scope, file, unwanted) {
  const patch = await readText(routeOf(scope, "patch") + path`&path=${file.path}`, unwanted);
  const parts = `\n${patch}`.replace(/\n$/, "").split("\ndiff --git ").slice(1);
  // A path also selects a directory that has taken the file's place.
  const names = `a/${unquoted(nameOn(file, "old"))} b/${unquoted(file.path)}`;
  return parts
    .filter((part) => parts.length === 1 || unquoted(part.slice(0, part.indexOf("\n"))) === names)
    .filter((part) => part.includes("\n@@"))
    .flatMap((part) => rowsOf(part.slice(part.indexOf("\n@@") + 1)));
}

/** @param {string} route
 * @param {AbortSignal} unwanted */
export async function readBytes(route, unwanted) {
  if (running < AT_ONCE) running++;
  else await /** @type {Promise<void>} */ (new Promise((begin) => waiting.push(begin)));
  try {
    unwanted.throwIfAborted();
    return await bytes(route, unwanted);
  } finally {
    const next = waiting.shift();
    next ? next() : running--;
  }
}

/** A byte order mark is kept, as it is in a patch's first line.
 * @param {string} route
 * @param {AbortSignal} unwanted */
const readText = async (route, unwanted) =>
  new TextDecoder("utf-8", { ignoreBOM: true }).decode(
    await (await readBytes(route, unwanted)).arrayBuffer(),
  );

/** Undoes git's quoting of each name in the text.
 * @param {string} text */
const unquoted = (text) =>
  text.replace(/"([^"\\]*(?:\\.[^"\\]*)+)"/g, (_, /** @type {string} */ name) =>
    name.replace(/(?:\\(?:[0-7]{3}|.))+/g, (run) =>
      new TextDecoder().decode(
        Uint8Array.from(
          run.matchAll(/\\([0-7]{3}|.)/g),
          ([, code]) => ESCAPES[code] ?? Number.parseInt(code, 8),
        ),
      ),
    ),
  );
