// A page cannot stop reading a WebSocket, so what it is too slow to draw must have a bound. Pure.

/** Makes a terminal give up an escape sequence whose end was skipped. */
const CANCEL = Uint8Array.of(0x18);

/** Output that waits to be drawn. Past its limit, the oldest is skipped. */
export class Backlog {
  /** @type {Uint8Array[]} */
  #pieces = [];
  #bytes = 0;
  #hasGap = false;
  #limit;

  /** @param {number} limit in bytes */
  constructor(limit) {
    this.#limit = limit;
  }

  /** Returns whether anything was skipped to make room.
   * @param {Uint8Array} piece */
  add(piece) {
    this.#pieces.push(piece);
    this.#bytes += piece.length;
    const isFull = this.#bytes > this.#limit;
    while (this.#bytes > this.#limit) this.#bytes -= this.#pieces.shift()?.length ?? 0;
    this.#hasGap ||= isFull;
    return isFull;
  }

  /** Empties it. */
  take() {
    const pieces = this.#hasGap ? [CANCEL, ...this.#pieces] : this.#pieces;
    this.#pieces = [];
    this.#bytes = 0;
    this.#hasGap = false;
    return pieces;
  }
}
