// The page's requests. `post`, `patch` and `remove` are safe to retry, and their callers need do
// nothing for that: the same call gets the same idempotency key until the gateway has answered it.
import { reworded } from "./advice.js";
import { Signal, stored } from "./signal.js";
import { beginWrite, endWrite, forgetWrites, randomId } from "./write-keys.js";

const PATIENCE = 20_000;
const IN_DOUBT = ["unreachable", "outcome_unknown"];
const PASSING = [...IN_DOUBT, "not_ready", "overloaded", "rate_limited"];
const OUTAGES = [
  ...PASSING,
  "kafka_unreachable",
  "worker_unreachable",
  "no_workers",
  "blob_store_error",
];
const JSON_LINES = "application/x-ndjson";

export const token = stored("token");
token.listen(() => token.value || forgetWrites());

/** The latest progress of each request that a worker is slow to answer. */
export const slow = new Signal(/** @type {Map<AbortController, RunningRequest>} */ (new Map()));

/** A refusal, with the API's code. Its message is for people. */
export class Problem extends Error {
  /** @param {string} code
   * @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Whether the same request may succeed later, with nobody's help.
 * @param {unknown} error */
export const isOutage = (error) => error instanceof Problem && OUTAGES.includes(error.code);

/** Whether what was asked for is gone, or no longer this user's to see.
 * @param {unknown} error */
export const endsAccess = (error) =>
  error instanceof Problem &&
  /^(unauthorized|forbidden|access_changed|\w*not_found)$/.test(error.code);

/** @param {number} millis */
export const pause = (millis) => new Promise((resume) => setTimeout(resume, millis));

/** A path, with every value in it escaped: path`/v1/sessions/${id}`.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** @param {string} route
 * @param {AbortSignal} [signal] hangs up, which also ends the worker's reading */
export const get = async (route, signal) => (await send("GET", route, { unwanted: signal })).json();

/** A question that needs a body, and changes nothing.
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} [signal] */
export const ask = async (route, body, signal) =>
  (await send("POST", route, { body: JSON.stringify(body), unwanted: signal })).json();

/** @param {string} route
 * @param {object} [body]
 * @param {string} [draft] an id of what the person wrote. The same words, written anew, are no retry. */
export const post = async (route, body = {}, draft) =>
  (await write("POST", route, body, draft)).json();

/** @param {string} route
 * @param {object} body */
export const patch = async (route, body) => (await write("PATCH", route, body)).json();

/** A retry that finds the thing gone has succeeded.
 * @param {string} route */
export const remove = (route) => write("DELETE", route);

/** @param {File} file
 * @returns {Promise<BlobRef>} */
export const upload = async (file) =>
  (
    await send(
      "POST",
      path`/v1/blobs?name=${file.name.slice(-200).replace(/^[\udc00-\udfff]/, "")}`,
      { body: file, key: randomId() },
    )
  ).json();

/** @param {string} route
 * @param {AbortSignal} [signal] */
export const bytes = async (route, signal) =>
  (await send("GET", route, { unwanted: signal })).blob();

/**
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @param {string} [draft]
 * @returns {Promise<Response>}
 */
async function write(method, route, body, draft) {
  const { key, isRetry } = beginWrite(method, route, body, draft);
  try {
    const response = await send(method, route, { body: JSON.stringify(body), key, isRetry });
    endWrite(key, true);
    return response;
  } catch (error) {
    if (isOutage(error)) throw error;
    endWrite(key, false);
    // The earlier try took effect, and this one asks for something else.
    if (isRetry && /** @type {Problem} */ (error).code === "key_reused")
      return write(method, route, body, draft);
    throw error;
  }
}

/**
 * Tries again while the gateway is away. Every attempt has the same key, so a write happens once.
 * @param {string} method
 * @param {string} route
 * @param {{body?: BodyInit, key?: string, isRetry?: boolean, unwanted?: AbortSignal}} request
 * @returns {Promise<Response>}
 */
async function send(method, route, { body, key, isRetry, unwanted }) {
  const shown = token.value;
  const headers = {
    Accept: `*/*, ${JSON_LINES}`,
    Authorization: `Bearer ${shown}`,
    ...(key ? { "Idempotency-Key": key } : {}),
  };
  const connection = new AbortController();
  unwanted?.addEventListener("abort", () => connection.abort());
  let deadline;
  for (;;) {
    const response = await fetch(route, { method, body, headers, signal: connection.signal })
      .then((head) =>
        head.headers.get("Content-Type") === JSON_LINES ? outcomeOf(head, connection) : head,
      )
      .catch(() => null);
    if (response?.ok) return response;
    if (connection.signal.aborted) throw new Problem("request_cancelled", "You stopped this.");
    const problem = await problemOf(response);
    if (problem.code === "unauthorized" && route !== "/v1/sign-in" && shown === token.value)
      token.set("");
    if (method === "DELETE" && isRetry && problem.code.endsWith("_not_found"))
      return Response.json({});
    isRetry ||= IN_DOUBT.includes(problem.code);
    deadline ??= performance.now() + PATIENCE;
    if (!PASSING.includes(problem.code) || performance.now() > deadline) throw problem;
    await pause(1000);
  }
}

/**
 * Shows the lines of progress, and makes of the last line the response that a quick request gets.
 * @param {Response} response
 * @param {AbortController} connection
 */
async function outcomeOf(response, connection) {
  try {
    for await (const line of linesOf(response)) {
      const { progress, result, download, error } = JSON.parse(line);
      if (result) return Response.json(result);
      if (error) return Response.json(error, { status: error.status });
      if (download)
        return send("GET", path`/v1/blobs/${download.blob}`, { unwanted: connection.signal });
      if (progress) slow.set(slow.value.set(connection, progress));
    }
    return null;
  } finally {
    slow.value.delete(connection);
    slow.set(slow.value);
  }
}

/** @param {Response} response */
async function* linesOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

/** @param {Response | null} response */
export async function problemOf(response) {
  const body = await response?.json().catch(() => null);
  if (body?.code === "outcome_unknown")
    return new Problem(body.code, "The gateway could not confirm this. It is safe to try again.");
  if (body?.code) return new Problem(body.code, reworded(body.detail));
  return response && response.status < 502
    ? new Problem("unexpected", `The server answered ${response.status}, and not as Drover does.`)
    : new Problem("unreachable", "The gateway cannot be reached.");
}
