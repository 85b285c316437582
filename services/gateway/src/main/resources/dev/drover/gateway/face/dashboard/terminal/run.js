// One command in a session, with the end of what it has printed.
import { Signal } from "../core/signal.js";
import { Channel } from "./channel.js";

const MAX_CHARS = 100_000;
const MAX_PARTS = 500;

export class Run {
  changed = new Signal(null);
  /** Its output in the order of arrival. Neighbours are from different streams.
   * @type {{text: string, isStderr: boolean}[]} */
  parts = [];
  /** The start of its output has been dropped. */
  isClipped = false;
  #chars = 0;
  /** A character can be split between two frames of a stream. */
  #decoders = [new TextDecoder(), new TextDecoder()];

  /** @param {string} session
   * @param {string} command */
  constructor(session, command) {
    this.command = command;
    this.channel = new Channel(session, { type: "exec", command }, (bytes, isStderr) =>
      this.#add(this.#decoders[Number(isStderr)].decode(bytes, { stream: true }), isStderr),
    );
    this.channel.tell({ type: "eof" });
  }

  dispose() {
    this.channel.close();
  }

  /** @param {string} text
   * @param {boolean} isStderr */
  #add(text, isStderr) {
    const last = this.parts.at(-1);
    if (last?.isStderr === isStderr) last.text += text;
    else this.parts.push({ text, isStderr });
    this.#chars += text.length;
    while (this.#chars > MAX_CHARS || this.parts.length > MAX_PARTS) {
      const [first] = this.parts;
      const excess = this.parts.length > MAX_PARTS ? Infinity : this.#chars - MAX_CHARS;
      this.#chars -= Math.min(excess, first.text.length);
      first.text = first.text.slice(excess);
      if (!first.text) this.parts.shift();
      this.isClipped = true;
    }
    this.changed.touch();
  }
}
