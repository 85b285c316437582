// Joins a screen to a shell in a session.
import { size } from "../core/format.js";
import { Signal } from "../core/signal.js";
import { Channel, MAX_UNSENT_BYTES } from "./channel.js";
import { Screen } from "./screen.js";

const NOTE_MILLIS = 5000;

export class Shell {
  /** Something that the person should know for a moment, or "". */
  note = new Signal("");
  /** A phone has no Ctrl key, so a button holds it for the next character. */
  holdsControl = new Signal(false);
  #noteTimer = 0;

  /** @param {string} session
   * @param {HTMLElement} frame */
  constructor(session, frame) {
    this.screen = new Screen(frame);
    this.channel = new Channel(session, { type: "terminal", ...this.screen.size }, (bytes) => {
      if (this.screen.write(bytes)) this.say("Output is very fast, so some of it is skipped.");
    });
    this.screen.onResize = () => this.channel.tell({ type: "resize", ...this.screen.size });
    this.screen.onInput = (text, isBinary) => this.#type(text, isBinary);
    this.channel.state.listen(() => this.channel.isOpen || this.screen.stopInput());
  }

  /** @param {string} note */
  say(note) {
    if (note !== this.note.value) this.note.set(note);
    clearTimeout(this.#noteTimer);
    this.#noteTimer = setTimeout(() => this.note.set(""), NOTE_MILLIS);
  }

  dispose() {
    this.channel.close();
    this.screen.dispose();
  }

  /** @param {string} text
   * @param {boolean} isBinary each character is a byte */
  #type(text, isBinary) {
    const isControl = this.holdsControl.value && /^[ @-z]$/.test(text);
    if (this.holdsControl.value) this.holdsControl.set(false);
    const bytes =
      isControl || isBinary
        ? Uint8Array.from(text, (char) => char.charCodeAt(0) & (isControl ? 0x1f : 0xff))
        : new TextEncoder().encode(text);
    if (!this.channel.write(bytes))
      this.say(`That was not sent: at most ${size(MAX_UNSENT_BYTES)} of input can wait at once.`);
  }
}
