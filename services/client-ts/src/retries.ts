import { setTimeout as sleep } from "node:timers/promises";
import { DroverError } from "./error.js";
import { mayPass, neverConnected } from "./failures.js";
import { type Gateways, LONGEST_TIMER_MS } from "./gateways.js";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** The run of failures of one call or feed. It decides whether to try again, and when. */
export class Retries {
  readonly #gateways: Gateways;
  readonly #signal: AbortSignal | undefined;
  #failures = 0;
  #firstFailureAt = 0;

  constructor(gateways: Gateways, signal: AbortSignal | undefined) {
    this.#gateways = gateways;
    this.#signal = signal;
  }

  /** A gateway has made progress, so the next failure gets the whole patience again. */
  reset(): void {
    this.#failures = 0;
  }

  /** Waits until the next attempt is due. Throws the failure if there is to be none. */
  async pauseOrThrow(failure: unknown, gateway: string, mayRepeat = true): Promise<void> {
    this.#signal?.throwIfAborted();
    if (!(failure instanceof DroverError && mayPass(failure))) throw failure;
    const gateways = this.#gateways;
    gateways.leave(gateway);
    if (this.#failures++ === 0) this.#firstFailureAt = performance.now();

    // At random, so that the clients of one gateway do not all come back at once.
    const backoff = Math.min(FIRST_PAUSE_MS * 2 ** this.#failures, LONGEST_PAUSE_MS);
    const pause = Math.max(backoff * (0.5 + Math.random() / 2), failure.retryAfterMs ?? 0);
    const left = gateways.patienceMs - (performance.now() - this.#firstFailureAt);
    const urlsLookWrong =
      !gateways.reached && neverConnected(failure) && this.#failures >= gateways.count;
    if (!mayRepeat || urlsLookWrong || pause > Math.min(left, LONGEST_TIMER_MS)) throw failure;

    gateways.onRetry?.(failure, pause);
    await sleep(pause, undefined, { signal: this.#signal }).catch(() =>
      this.#signal?.throwIfAborted(),
    );
  }
}
