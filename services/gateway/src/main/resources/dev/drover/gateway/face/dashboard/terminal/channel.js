// The WebSocket of one command or terminal.
import { reworded } from "../core/advice.js";
import { path, token } from "../core/api.js";
import { Signal } from "../core/signal.js";

const MAX_FRAME_BYTES = 64 << 10;
/** Of input that the program has not read yet. */
export const MAX_UNSENT_BYTES = 4 << 20;
const STDERR = 2;

/**
 * @typedef {{phase: "waiting", reason: string} | {phase: "ready"} | Ending} State
 * @typedef {{phase: "exited", exitCode?: number, timedOut?: boolean} | {phase: "failed", message: string} | {phase: "closed"}} Ending
 */

/** It never connects again: the program ends with the socket, and a command must not run twice. */
export class Channel {
  state = new Signal(/** @type {State} */ ({ phase: "waiting", reason: "Connecting…" }));
  #socket;
  /** What waits for the socket to open.
   * @type {(string | Uint8Array<ArrayBuffer>)[]} */
  #early;

  /** @param {string} session
   * @param {object} opening the first frame, which says what to run
   * @param {(bytes: Uint8Array, isStderr: boolean) => void} onOutput */
  constructor(session, opening, onOutput) {
    this.#early = [JSON.stringify({ op: "auth", token: token.value }), JSON.stringify(opening)];
    const socket = new WebSocket(
      location.origin.replace(/^http/, "ws") + path`/v1/sessions/${session}/channel`,
    );
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    let lost = "The gateway cannot be reached.";
    socket.onopen = () => {
      lost = "The connection to the gateway was lost.";
      for (const frame of this.#early.splice(0)) socket.send(frame);
    };
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#hear(JSON.parse(data));
      else onOutput(new Uint8Array(data, 1), new Uint8Array(data)[0] === STDERR);
    };
    socket.onclose = () => this.#end({ phase: "failed", message: lost });
  }

  get isOpen() {
    return ["waiting", "ready"].includes(this.state.value.phase);
  }

  /** Sends all of it, or none if too much waits to be read. Returns which.
   * @param {Uint8Array<ArrayBuffer>} bytes */
  write(bytes) {
    const early = this.#early.reduce((sum, frame) => sum + frame.length, 0);
    if (early + this.#socket.bufferedAmount + bytes.length > MAX_UNSENT_BYTES) return false;
    for (let at = 0; at < bytes.length; at += MAX_FRAME_BYTES)
      this.#send(bytes.subarray(at, at + MAX_FRAME_BYTES));
    return true;
  }

  /** @param {{type: "resize", columns: number, rows: number} | {type: "eof"}} frame */
  tell(frame) {
    this.#send(JSON.stringify(frame));
  }

  close() {
    this.#end({ phase: "closed" });
  }

  /** @param {string | Uint8Array<ArrayBuffer>} frame */
  #send(frame) {
    if (this.#socket.readyState === WebSocket.CONNECTING) this.#early.push(frame);
    else if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  /** @param {{type: string, reason: string, message: string, exitCode?: number, timedOut?: boolean}} frame */
  #hear({ type, reason, message, exitCode, timedOut }) {
    if (type === "waiting") this.state.set({ phase: "waiting", reason: reworded(reason) });
    else if (type === "ready") this.state.set({ phase: "ready" });
    else if (type === "exit") this.#end({ phase: "exited", exitCode, timedOut });
    else if (type === "error") this.#end({ phase: "failed", message: reworded(message) });
  }

  /** @param {Ending} ending */
  #end(ending) {
    if (!this.isOpen) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.state.set(ending);
  }
}
