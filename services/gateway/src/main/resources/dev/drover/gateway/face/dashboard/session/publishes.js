import { get, Problem, path, post, slow } from "../core/api.js";
import { visible } from "../core/format.js";
import { Signal } from "../core/signal.js";
import { socket } from "../core/socket.js";

const POLL_MILLIS = { idle: 5000, running: 1000 };

/**
 * A session's running publishes, whoever began them. No event says that a publish has begun, so
 * this polls the gateway: one request at a time, and none while the page is hidden or offline.
 */
export class Publishes {
  changed = new Signal(null);
  /** This tab has asked for a publish, and has no answer yet. */
  sending = false;
  /** Why a publish failed after its dialog was closed.
   * @type {Error | undefined} */
  failure;
  #session;
  /** @type {RunningRequest[]} */
  #listed = [];
  #watching = false;
  #timer = 0;
  #poll = new AbortController();

  /** @param {string} session */
  constructor(session) {
    this.#session = session;
  }

  /** Oldest first. This tab's own is known from its response before the next poll. */
  get running() {
    const all = [...this.#listed, ...slow.value.values()].filter(
      ({ kind, session }) => kind === "publish" && session === this.#session,
    );
    return [...new Map(all.map((request) => [request.id, request])).values()];
  }

  /** Returns what ends it. */
  watch() {
    const refresh = () => void this.refresh();
    const listeners = [socket.state.listen(refresh), slow.listen(() => this.changed.set(null))];
    document.addEventListener("visibilitychange", refresh);
    this.#watching = true;
    refresh();
    return () => {
      for (const end of listeners) end();
      document.removeEventListener("visibilitychange", refresh);
      this.#watching = false;
      refresh();
    };
  }

  /** Polls now, in place of the poll that is due or under way. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#poll.abort();
    if (!this.#watching || document.hidden || socket.state.value === "offline") return;
    this.#poll = new AbortController();
    const { signal } = this.#poll;
    const listed = await this.#list(signal).catch(() => []);
    if (signal.aborted) return;
    this.#show(listed);
    const pace = listed.length > 0 ? "running" : "idle";
    this.#timer = setTimeout(() => this.refresh(), POLL_MILLIS[pace]);
  }

  /** Refuses while another is running, as the worker would queue this one behind it.
   * @param {object} request
   * @returns {Promise<Api["Published"]>} */
  async begin(request) {
    this.sending = true;
    this.report(undefined);
    try {
      const [other] = await this.#list();
      if (other)
        throw new Problem(
          "conflict",
          `${visible(other.by)} began a publish first, so yours was not begun.`,
        );
      return await post(path`/v1/sessions/${this.#session}/publish`, request);
    } finally {
      this.sending = false;
      this.#show([]);
      this.refresh();
    }
  }

  /** @param {Error | undefined} failure */
  report(failure) {
    this.failure = failure;
    this.changed.set(null);
  }

  /** @param {AbortSignal} [unwanted] */
  async #list(unwanted) {
    /** @type {Api["RunningRequests"]} */
    const { requests } = await get(path`/v1/sessions/${this.#session}/requests`, unwanted);
    return requests.filter(({ kind }) => kind === "publish");
  }

  /** @param {RunningRequest[]} listed */
  #show(listed) {
    this.#listed = listed;
    this.changed.set(null);
  }
}
