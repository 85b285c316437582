import { randomUUID } from "node:crypto";
import { call } from "./calls.js";
import { DroverError } from "./error.js";
import { Feed, type FollowOptions } from "./feed.js";
import { type DroverOptions, Gateways } from "./gateways.js";
import type { Answer, KnownEvent, NewPrompt, TurnCompleted } from "./generated/api.js";
import { PromptTracker } from "./prompt-tracker.js";
import { type Input, prepare } from "./requests.js";
import type { Call, CallOptions, Method } from "./routes.js";

export interface RunOptions {
  /** Hears each event of the session meanwhile. The next event waits until it has finished. */
  onEvent?: ((event: KnownEvent) => unknown) | undefined;

  /** A later run with the same key sends no second prompt, and waits for the first one's result. */
  idempotencyKey?: string | undefined;

  /** Ends the wait. The turn goes on, unless you interrupt it. */
  signal?: AbortSignal | undefined;
}

/** A client of one Drover cluster. It holds no connection of its own, so it needs no closing. */
export class Drover {
  readonly get = this.#callFor("get");
  readonly post = this.#callFor("post");
  readonly patch = this.#callFor("patch");
  readonly delete = this.#callFor("delete");

  readonly #gateways: Gateways;

  constructor(options: DroverOptions = {}) {
    this.#gateways = new Gateways(options);
  }

  /** The session's events, each once and in order, across reconnections, until it stops. */
  follow(session: string, options: FollowOptions = {}): Feed {
    return new Feed(this.#gateways, session, options);
  }

  /**
   * Sends a prompt, and resolves to the end of its turn, or of that turn's last follow-up. A turn
   * that fails is a result too, so look at its `status`.
   */
  async run(
    session: string,
    prompt: string | NewPrompt,
    { onEvent, idempotencyKey = randomUUID(), signal }: RunOptions = {},
  ): Promise<TurnCompleted> {
    const { id = "", seq } = await this.post("/v1/sessions/{session}/prompts", {
      path: { session },
      body: typeof prompt === "string" ? { text: prompt } : prompt,
      idempotencyKey,
      signal,
    });
    try {
      return await this.#resultOf(session, id, seq, { onEvent, signal });
    } catch (error) {
      if (error instanceof DroverError) {
        // Without the key, a caller who tries again would send the prompt twice.
        error.idempotencyKey = idempotencyKey;
        error.outcomeUnknown = true;
      }
      throw error;
    }
  }

  /** Answers an approval or a question. Resolves to false if someone else, or a policy, was first. */
  async answer(
    session: string,
    interaction: string,
    answer: Answer,
    { signal }: Pick<CallOptions, "signal"> = {},
  ): Promise<boolean> {
    try {
      await this.post("/v1/sessions/{session}/interactions/{interaction}", {
        path: { session, interaction },
        body: answer,
        signal,
      });
      return true;
    } catch (error) {
      if (error instanceof DroverError && error.code === "interaction_closed") return false;
      throw error;
    }
  }

  /** An event's data. If the event holds only a preview, this fetches the whole. */
  async wholeData<E extends KnownEvent>(
    event: E,
    { signal }: Pick<CallOptions, "signal"> = {},
  ): Promise<E["data"]> {
    if (!event.full) return event.data;
    const blob = await this.get("/v1/blobs/{blob}", { path: { blob: event.full.blob }, signal });
    return JSON.parse(await blob.text());
  }

  async #resultOf(
    session: string,
    prompt: string,
    seq: number,
    { onEvent, signal }: RunOptions,
  ): Promise<TurnCompleted> {
    const tracker = new PromptTracker(prompt);
    for await (const event of this.follow(session, { after: seq - 1, signal })) {
      await onEvent?.(event);
      if (event.type === "prompt.delivered" || event.type === "prompt.dropped") {
        throw new DroverError(
          "unsupported_feature",
          "The prompt was sent, but a line agent has no turns to wait for. Use follow() for its output.",
        );
      }
      const result = tracker.accept(event);
      if (result) {
        return event.type === "turn.completed" ? this.wholeData(event, { signal }) : result;
      }
    }
    return { status: "interrupted" };
  }

  #callFor<M extends Method>(method: M): Call<M> {
    const untyped = async (route: string, options: Input & CallOptions = {}) =>
      call(this.#gateways, prepare(method, route, options), options);
    return untyped as Call<M>;
  }
}
