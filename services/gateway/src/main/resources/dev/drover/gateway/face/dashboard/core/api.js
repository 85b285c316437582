import { Signal, stored } from "./signal.js";

const PATIENCE = 20_000;
const PASSING = ["unreachable", "not_ready", "overloaded", "outcome_unknown", "rate_limited"];
const JSON_LINES = "application/x-ndjson";

export const token = stored("token");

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

/** @param {number} millis */
export const pause = (millis) => new Promise((resume) => setTimeout(resume, millis));

/** A path, with every value in it escaped: path`/v1/sessions/${id}`.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** @param {string} route
 * @param {AbortSignal} [signal] hangs up, which also ends the worker's reading */
export const get = async (route, signal) => (await send("GET", route, undefined, signal)).json();

/** @param {string} route
 * @param {object} [body] */
export const post = async (route, body = {}) =>
  (await send("POST", route, JSON.stringify(body))).json();

/** @param {string} route
 * @param {object} body */
export const patch = async (route, body) =>
  (await send("PATCH", route, JSON.stringify(body))).json();

/** @param {string} route */
export const remove = (route) => send("DELETE", route);

/** @param {File} file
 * @returns {Promise<BlobRef>} */
export const upload = async (file) =>
  (
    await send(
      "POST",
      path`/v1/blobs?name=${file.name.slice(-200).replace(/^[\udc00-\udfff]/, "")}`,
      file,
    )
  ).json();

/** @param {string} route
 * @param {AbortSignal} [signal] */
export const bytes = async (route, signal) => (await send("GET", route, undefined, signal)).blob();

/**
 * Tries again while the gateway is away. Every attempt has the same key, so a write happens once.
 * @param {string} method
 * @param {string} route
 * @param {BodyInit} [body]
 * @param {AbortSignal} [unwanted]
 * @returns {Promise<Response>}
 */
async function send(method, route, body, unwanted) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = {
    Accept: `*/*, ${JSON_LINES}`,
    Authorization: `Bearer ${token.value}`,
    ...(method === "GET" ? {} : { "Idempotency-Key": key }),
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
    if (problem.code === "unauthorized" && route !== "/v1/sign-in") token.set("");
    deadline ??= Date.now() + PATIENCE;
    if (!PASSING.includes(problem.code) || Date.now() > deadline) throw problem;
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
        return send("GET", path`/v1/blobs/${download.blob}`, undefined, connection.signal);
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
async function problemOf(response) {
  const body = await response?.json().catch(() => null);
  if (body?.code) return new Problem(body.code, body.detail);
  return response && response.status < 502
    ? new Problem("unexpected", `The server answered ${response.status}, and not as Drover does.`)
    : new Problem("unreachable", "The gateway cannot be reached.");
}
