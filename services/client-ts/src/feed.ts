import { createParser } from "eventsource-parser";
import { DroverError } from "./error.js";
import { Exchange } from "./exchange.js";
import type { Gateways } from "./gateways.js";
import type { KnownEvent } from "./generated/api.js";
import { targetOf } from "./requests.js";
import { Retries } from "./retries.js";

export interface FollowOptions {
  /** Start after the event with this `seq`. By default, start at the oldest event that is kept. */
  after?: number | undefined;

  /** `false` leaves out the `.delta` events. */
  deltas?: boolean | undefined;

  /** Ends the loop, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The gateway's comments that it has caught up, and that it is still there. */
const SIGNS_OF_LIFE = new Set(["live", "ping"]);

/**
 * A session's events, each once and in order, until the session stops. It connects when a loop
 * begins, and again whenever the connection breaks. A later loop goes on where the last one left.
 */
export class Feed implements AsyncIterable<KnownEvent> {
  readonly #gateways: Gateways;
  readonly #session: string;
  readonly #options: FollowOptions;
  #cursor: number | undefined;

  constructor(gateways: Gateways, session: string, options: FollowOptions) {
    this.#gateways = gateways;
    this.#session = session;
    this.#options = options;
    this.#cursor = options.after;
  }

  /** The `seq` of the last event that a loop was given. Pass it as `after` to go on later. */
  get cursor(): number | undefined {
    return this.#cursor;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<KnownEvent, void> {
    const { signal } = this.#options;
    const retries = new Retries(this.#gateways, signal);
    for (;;) {
      const exchange = new Exchange(this.#gateways, signal);
      let failure: unknown;
      try {
        return yield* this.#read(exchange, retries);
      } catch (error) {
        failure = error;
      } finally {
        exchange.close();
      }
      await retries.pauseOrThrow(failure, exchange.gateway);
    }
  }

  /** Reads one connection. Returns only if the session has stopped. */
  async *#read(exchange: Exchange, retries: Retries): AsyncGenerator<KnownEvent, void> {
    const { status, type } = await exchange.send({
      method: "GET",
      target: targetOf("/v1/sessions/{session}/events", {
        path: { session: this.#session },
        query: { after: this.#cursor, deltas: this.#options.deltas },
      }),
      headers: { Accept: "text/event-stream" },
    });
    if (status === 204) return;
    if (!type.startsWith("text/event-stream")) throw exchange.unexpected("no event stream");

    const messages: string[] = [];
    let lastComments: string[] = [];
    const parser = createParser({
      maxBufferSize: this.#gateways.maxReplyBytes,
      onEvent: ({ data }) => {
        messages.push(data);
        lastComments = [];
      },
      onComment: (comment) => {
        if (SIGNS_OF_LIFE.has(comment)) retries.reset();
        else lastComments = [...lastComments.slice(-1), comment];
      },
      onError: (error) => {
        if (error.type === "max-buffer-size-exceeded") throw exchange.tooLarge();
      },
    });
    const decoder = new TextDecoder();
    for await (const chunk of exchange.chunks()) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      for (const message of messages.splice(0)) {
        this.#options.signal?.throwIfAborted();
        const event = exchange.parse(message) as KnownEvent | null;
        if (typeof event?.seq !== "number") throw exchange.unexpected("an event with no seq");
        if (event.seq <= (this.#cursor ?? -1)) continue;
        this.#cursor = event.seq;
        retries.reset();
        const isLast = event.type === "session.stopped";
        yield event;
        if (isLast) return;
      }
    }
    throw failureIn(lastComments) ?? exchange.endedEarly();
  }
}

/**
 * A stream that fails ends with two comments: a code, and a sentence. One whose access is withdrawn
 * ends with a code alone, and then the next connection gets the whole refusal.
 */
function failureIn([code = "", detail = ""]: string[]): DroverError | undefined {
  return /^[a-z_]+$/.test(code) && detail.includes(" ") ? new DroverError(code, detail) : undefined;
}
