import { DroverError } from "./error.js";

export interface DroverOptions {
  /** A gateway, or several of one cluster. The default is `http://127.0.0.1:5243`. */
  url?: string | readonly string[] | undefined;

  /** Only the health and sign-in routes work without a token. */
  token?: string | undefined;

  /** How long to keep trying after a failure that can pass. The default is a minute. */
  patienceMs?: number | undefined;

  /**
   * A connection that sends nothing for this long is dead. The default is 45 s, which is three of a
   * gateway's heartbeats.
   */
  silenceMs?: number | undefined;

  /** The most that one reply or event may hold. The default is 256 MiB. */
  maxReplyBytes?: number | undefined;

  /** Called before each pause between two attempts. */
  onRetry?: ((error: DroverError, pauseMs: number) => void) | undefined;
}

/** A timer with a longer delay would fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A client's checked options, and the gateway that it uses now. */
export class Gateways {
  readonly patienceMs: number;
  readonly silenceMs: number;
  readonly maxReplyBytes: number;
  readonly onRetry: DroverOptions["onRetry"];

  /** Until a gateway has answered, a refused connection more likely means a wrong URL. */
  reached = false;

  readonly #urls: string[];
  readonly #token: string | undefined;
  #index = 0;

  constructor(options: DroverOptions) {
    this.#urls = [options.url ?? "http://127.0.0.1:5243"].flat().map(checkedUrl);
    if (this.#urls.length === 0) throw invalidUrl();
    // A token that was read from a file ends with a newline.
    this.#token = options.token?.trim();
    if (this.#token !== undefined && !/^[ -~]+$/.test(this.#token)) {
      throw new DroverError(
        "unauthorized",
        "The token must be one line of ASCII. Copy it again, or save its file as UTF-8.",
      );
    }
    this.patienceMs = atLeast(0, "patienceMs", options.patienceMs ?? 60_000);
    this.silenceMs = atLeast(1, "silenceMs", options.silenceMs ?? 45_000);
    this.maxReplyBytes = atLeast(1, "maxReplyBytes", options.maxReplyBytes ?? 256 * 2 ** 20);
    this.onRetry = options.onRetry;
  }

  get count(): number {
    return this.#urls.length;
  }

  get current(): string {
    return this.#urls[this.#index] as string;
  }

  get authorization(): Record<string, string> {
    return this.#token === undefined ? {} : { Authorization: `Bearer ${this.#token}` };
  }

  /** Moves to the next gateway, unless another call that failed on this one has done so. */
  leave(url: string): void {
    if (url === this.current) this.#index = (this.#index + 1) % this.count;
  }
}

function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw invalidUrl();
  if (url.username || url.password || url.search || url.hash) throw invalidUrl();
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** It does not repeat the URL, which may hold a password. */
function invalidUrl(): DroverError {
  return new DroverError(
    "invalid_url",
    "A gateway's URL must look like http://HOST:PORT, with no login, query or fragment.",
  );
}

function atLeast(least: number, name: string, value: number): number {
  if (value >= least) return value;
  throw new DroverError("invalid_argument", `${name} must be a number of at least ${least}.`);
}
