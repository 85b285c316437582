import { DroverError } from "./error.js";
import { connectionFailure, refusal } from "./failures.js";
import { type Gateways, LONGEST_TIMER_MS } from "./gateways.js";

export interface Outgoing {
  method: string;
  /** The path and the query. */
  target: string;
  headers: Record<string, string>;
  body?: Blob | undefined;
}

const MAX_PROBLEM_BYTES = 64 * 1024;

/** Nothing is heard while a body is sent, so its sending gets time of its own, at this rate. */
const SLOWEST_UPLOAD_BYTES_PER_MS = 64;

/** One request to the current gateway, and its response. Its owner must close it. */
export class Exchange {
  readonly gateway: string;
  readonly #gateways: Gateways;
  readonly #signal: AbortSignal | undefined;
  readonly #connection = new AbortController();
  readonly #hangUp = () => this.#connection.abort();
  #body: ReadableStreamDefaultReader<Uint8Array> | undefined;

  constructor(gateways: Gateways, signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    this.gateway = gateways.current;
    this.#gateways = gateways;
    this.#signal = signal;
    signal?.addEventListener("abort", this.#hangUp);
  }

  /** Resolves to the head of a successful response. Throws a DroverError for any other. */
  async send({
    method,
    target,
    headers,
    body,
  }: Outgoing): Promise<{ status: number; type: string }> {
    const response = await this.#unlessSilent(
      fetch(this.gateway + target, {
        method,
        headers: { ...this.#gateways.authorization, ...headers },
        body,
        redirect: "manual",
        signal: this.#connection.signal,
      }),
      (body?.size ?? 0) / SLOWEST_UPLOAD_BYTES_PER_MS,
    );
    this.#gateways.reached = true;
    this.#body = response.body?.getReader();
    if (!response.ok) {
      const problem = await this.readAll(MAX_PROBLEM_BYTES)
        .then((bytes) => JSON.parse(bytes.toString()))
        .catch((error) => {
          if (error instanceof DroverError && error.code === "unreachable") throw error;
        });
      throw refusal(this.gateway, response.status, problem, response.headers.get("Retry-After"));
    }
    return { status: response.status, type: response.headers.get("Content-Type") ?? "" };
  }

  /** The body, as it comes. While the caller does not ask for more, TCP holds the gateway back. */
  async *chunks(): AsyncGenerator<Uint8Array> {
    while (this.#body) {
      const { done, value } = await this.#unlessSilent(this.#body.read());
      if (done) return;
      yield value;
    }
  }

  async readAll(maxBytes = this.#gateways.maxReplyBytes): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of this.chunks()) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw this.tooLarge();
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  parse(json: string): unknown {
    try {
      return JSON.parse(json);
    } catch {
      throw this.unexpected("text that is not JSON");
    }
  }

  unexpected(what: string): DroverError {
    return new DroverError("unexpected_response", `${this.gateway} sent ${what}. Check the URL.`);
  }

  endedEarly(): DroverError {
    return connectionFailure(this.gateway, new Error("the response ended early"));
  }

  tooLarge(): DroverError {
    return new DroverError(
      "too_large",
      `${this.gateway} sent more than ${this.#gateways.maxReplyBytes} bytes at once. Raise maxReplyBytes.`,
    );
  }

  close(): void {
    this.#signal?.removeEventListener("abort", this.#hangUp);
    this.#hangUp();
  }

  /** The timer runs only during a wait for the network, so a slow caller never trips it. */
  async #unlessSilent<T>(wait: Promise<T>, extraMs = 0): Promise<T> {
    const { silenceMs } = this.#gateways;
    const timer = setTimeout(
      () => this.#connection.abort(new Error(`silent for ${silenceMs} ms`)),
      Math.min(silenceMs + extraMs, LONGEST_TIMER_MS),
    );
    try {
      return await wait;
    } catch (cause) {
      this.#signal?.throwIfAborted();
      throw connectionFailure(this.gateway, cause);
    } finally {
      clearTimeout(timer);
    }
  }
}
