// Turns what went wrong into a DroverError, and decides what that error allows.
import { DroverError } from "./error.js";

/** The codes that a short wait or another gateway can cure. The Java client has the same. */
const PASSING = new Set([
  "not_ready",
  "outcome_unknown",
  "overloaded",
  "rate_limited",
  "store_damaged",
  "unreachable",
  "worker_unreachable",
]);

export function mayPass(error: DroverError): boolean {
  return PASSING.has(error.code);
}

/** Whether the failure came before a connection was made, so that nothing was sent. */
export function neverConnected(error: DroverError): boolean {
  return causesOf(error).some(
    ({ syscall, code }) =>
      syscall === "connect" || syscall === "getaddrinfo" || code === "UND_ERR_CONNECT_TIMEOUT",
  );
}

/** Whether the request is known to have changed nothing. */
export function hadNoEffect(error: DroverError): boolean {
  const refused = error.status !== undefined && error.status >= 400 && error.status < 500;
  return refused || error.code === "untrusted" || neverConnected(error);
}

export function connectionFailure(gateway: string, cause: unknown): DroverError {
  const causes = causesOf(cause);
  const reason = causes.findLast(({ code }) => code)?.code ?? causes.at(-1)?.message ?? cause;
  if (/CERT|UNABLE_TO_VERIFY|^ERR_SSL_WRONG_VERSION/.test(String(reason))) {
    return new DroverError(
      "untrusted",
      `No trusted TLS connection to ${gateway} (${reason}). Check the URL's scheme and name, or set NODE_EXTRA_CA_CERTS to the authority's PEM file.`,
      { cause },
    );
  }
  return new DroverError(
    "unreachable",
    `Cannot reach Drover at ${gateway} (${reason}). Check the URL, and that the server runs.`,
    { cause },
  );
}

/** The error for a response's body, which is an RFC 9457 problem if it came from a gateway. */
export function refusal(
  gateway: string,
  status: number,
  body: unknown,
  retryAfter: string | null = null,
): DroverError {
  const details = { status, retryAfterMs: millisecondsOf(retryAfter) };
  const { code, detail } = (body ?? {}) as { code?: unknown; detail?: unknown };
  if (typeof code === "string" && typeof detail === "string") {
    return new DroverError(code, detail, details);
  }
  const message = `${gateway} answered ${status}, and not as Drover does. Check the URL.`;
  // A proxy answers 502 to 504 while the gateway behind it restarts, and 429 for its own limit.
  if (status >= 502 && status <= 504) return new DroverError("unreachable", message, details);
  return new DroverError(status === 429 ? "rate_limited" : "unexpected_response", message, details);
}

/** `Retry-After` is a number of seconds, or a date. */
function millisecondsOf(retryAfter: string | null): number | undefined {
  if (retryAfter === null) return undefined;
  const wait = /^\d+$/.test(retryAfter)
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

/** An error and all below it. A name with several addresses fails with an AggregateError. */
function causesOf(error: unknown): NodeJS.ErrnoException[] {
  if (!(error instanceof Error)) return [];
  const below = error instanceof AggregateError ? error.errors : [error.cause];
  return [error, ...below.flatMap(causesOf)];
}
