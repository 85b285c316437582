/** A refusal by a gateway, or a failure to reach one. The message names the cause and the fix. */
export class DroverError extends Error {
  override readonly name = "DroverError";

  /** Stable, such as `session_not_found` or `unreachable`: branch on this. */
  readonly code: string;

  /** The HTTP status, if there was an answer. */
  readonly status: number | undefined;

  /** How long the gateway asked the caller to wait. */
  readonly retryAfterMs: number | undefined;

  /** For a write: it may have taken effect although this error was thrown. */
  outcomeUnknown = false;

  /** For a write with a key: pass it to a later call, and the write still happens only once. */
  idempotencyKey: string | undefined;

  constructor(
    code: string,
    message: string,
    details: { status?: number; retryAfterMs?: number; cause?: unknown } = {},
  ) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
  }
}
