import { Problem, token } from "./api.js";
import { Signal } from "./signal.js";
import { me } from "./user.js";

/** The gateway pings every 15 s, so a line that is silent for this long is dead. */
const SILENCE = 40_000;
const LONGEST_BACKOFF = 3000;

/**
 * What wants one session's events.
 * @typedef {object} Follower
 * @property {string} session
 * @property {number | undefined} cursor where to go on from, on this connection or the next
 * @property {(event: LogEvent, chars: number) => void} onEvent
 * @property {(problem: Problem) => void} onRefusal
 */

/** The page's one WebSocket. It connects again by itself, and follows on from the cursor. */
class Socket {
  /** @type {Signal<"connecting" | "online" | "offline">} */
  state = new Signal(/** @type {"connecting" | "online" | "offline"} */ ("connecting"));
  /** Hears the frames that answer no request.
   * @type {(frame: {op: string, session: Session, agents: Agent[]}) => void} */
  onNews = () => {};
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {resolve: (result: unknown) => void, reject: (problem: Problem) => void}>} */
  #asked = new Map();
  /** @type {Follower | null} */
  #follower = null;
  /** Until its subscription is answered, events are those of an earlier one. */
  #subscribed = false;
  #refs = 0;
  #backoff = 0;
  #timer = 0;
  #heardAt = 0;

  constructor() {
    token.listen(() => this.connect());
    addEventListener("offline", () => this.#lost());
    addEventListener("online", () => this.connect());
    document.addEventListener("visibilitychange", () => this.#checkPulse());
    setInterval(() => this.#checkPulse(), 5000);
  }

  connect() {
    this.#drop();
    if (!token.value) return this.state.set("connecting");
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/v1/ws`);
    this.#socket = socket;
    this.#heardAt = Date.now();
    socket.onopen = () =>
      this.ask("auth", { token: token.value })
        .then(() => /** @type {Promise<Identity>} */ (this.ask("me")))
        .then(
          (identity) => {
            me.set(identity);
            this.#opened();
          },
          (problem) =>
            problem.code === "unauthorized"
              ? token.set("")
              : this.#socket === socket && this.#lost(),
        );
    socket.onmessage = (message) => this.#hear(message.data);
    socket.onclose = () => this.#lost();
  }

  /** @template T
   * @param {string} op
   * @param {object} [fields]
   * @returns {Promise<T>} */
  ask(op, fields) {
    return new Promise((resolve, reject) => {
      if (this.#socket?.readyState !== WebSocket.OPEN)
        throw new Problem("unreachable", "The connection is lost.");
      this.#asked.set(++this.#refs, {
        resolve: /** @type {(result: unknown) => void} */ (resolve),
        reject,
      });
      this.#socket.send(JSON.stringify({ op, ref: this.#refs, ...fields }));
    });
  }

  /** A page shows one session at a time, so this takes the place of the follower before.
   * @param {Follower | null} follower */
  follow(follower) {
    if (this.#follower)
      this.ask("unsubscribe", { session: this.#follower.session }).catch(() => {});
    this.#follower = follower;
    this.#subscribed = false;
    if (this.state.value === "online") this.#subscribe();
  }

  #opened() {
    this.#backoff = 0;
    this.state.set("online");
    this.#subscribe();
  }

  #subscribe() {
    const follower = this.#follower;
    if (!follower) return;
    this.ask("subscribe", { session: follower.session, after: follower.cursor }).then(
      () => {
        if (this.#follower === follower) this.#subscribed = true;
      },
      (problem) =>
        problem.code !== "unreachable" &&
        this.#follower === follower &&
        follower.onRefusal(problem),
    );
  }

  /** @param {string} text */
  #hear(text) {
    this.#heardAt = Date.now();
    const frame = JSON.parse(text);
    const asked = this.#asked.get(frame.ref);
    this.#asked.delete(frame.ref);
    if (!frame.op) {
      if (this.#subscribed) this.#follower?.onEvent(frame, text.length);
    } else if (!asked) this.onNews(frame);
    else if (frame.op === "ok") asked.resolve(frame.result);
    else asked.reject(new Problem(frame.code, frame.detail));
  }

  #checkPulse() {
    if (this.#socket && Date.now() - this.#heardAt > SILENCE) this.#lost();
  }

  #lost() {
    this.#drop();
    this.state.set("offline");
    this.#backoff = Math.min(LONGEST_BACKOFF, 2 * this.#backoff || 250);
    this.#timer = setTimeout(() => this.connect(), this.#backoff * (0.5 + Math.random() / 2));
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket)
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.#subscribed = false;
    for (const { reject } of this.#asked.values())
      reject(new Problem("unreachable", "The connection is lost."));
    this.#asked.clear();
    if (this.state.value === "online") this.state.set("connecting");
  }
}

export const socket = new Socket();
