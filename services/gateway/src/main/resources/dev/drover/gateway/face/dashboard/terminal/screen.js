// xterm.js, drawn on a canvas: its other renderer needs inline styles, which the page forbids.
import { Signal } from "../core/signal.js";
import { Backlog } from "./backlog.js";

const SCROLLBACK_LINES = 5000;
/** About as much as those lines hold. More would only delay the effect of Ctrl-C. */
const MAX_BACKLOG_BYTES = 512 << 10;
const HUES = ["Red", "Green", "Yellow", "Blue", "Magenta", "Cyan"];
const ESCAPE = "\x1b";

/** Most visits need no terminal, so the library is fetched for the first one. */
export const loadXterm = () => Promise.all([import("xterm"), import("xterm-addon-fit")]);

/** A terminal's screen. It keeps its content while it is in no view. */
export class Screen {
  /** Is touched when its text has changed. */
  changed = new Signal(null);
  /** Hears what is typed, pasted or clicked.
   * @type {(text: string, isBinary: boolean) => void} */
  onInput = () => {};
  onResize = () => {};
  /** The person has pressed the key that leaves the terminal. */
  onLeave = () => {};
  #host = document.createElement("div");
  #xterm = new Terminal({
    rendererType: "canvas",
    scrollback: SCROLLBACK_LINES,
    fontSize: matchMedia("(max-width: 760px)").matches ? 12 : 14,
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--mono"),
    // Programs choose their colours for one background, and must be legible on both.
    minimumContrastRatio: 4.5,
  });
  #fit = new FitAddon.FitAddon();
  #backlog = new Backlog(MAX_BACKLOG_BYTES);
  #isDrawing = false;

  /** @param {HTMLElement} frame where it is first shown, and so measured */
  constructor(frame) {
    const xterm = this.#xterm;
    frame.append(this.#host);
    xterm.loadAddon(this.#fit);
    xterm.open(this.#host);
    xterm.textarea?.setAttribute("aria-label", "Terminal. Shift-Escape leaves it.");
    xterm.attachCustomKeyEventHandler((key) => this.#takes(key));
    xterm.onData((text) => this.onInput(text, false));
    xterm.onBinary((text) => this.onInput(text, true));
    xterm.onResize(() => this.onResize());
    this.#host.addEventListener("paste", (paste) => this.#onPaste(paste), { capture: true });
    this.#fit.fit();
  }

  get size() {
    return { columns: this.#xterm.cols, rows: this.#xterm.rows };
  }

  /** Follows the frame's size and the page's theme, until what this returns is called.
   * @param {HTMLElement} frame */
  showIn(frame) {
    frame.append(this.#host);
    const paint = () => this.#paintLike(frame);
    const sizes = new ResizeObserver(() => this.#fit.fit());
    const themes = new MutationObserver(paint);
    const system = matchMedia("(prefers-color-scheme: dark)");
    sizes.observe(frame);
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    system.addEventListener("change", paint);
    paint();
    // An element that has left the page has lost its scroll position.
    this.#xterm.scrollToTop();
    this.#xterm.scrollToBottom();
    return () => {
      sizes.disconnect();
      themes.disconnect();
      system.removeEventListener("change", paint);
      this.#host.remove();
    };
  }

  /** Returns whether earlier output had to be skipped.
   * @param {Uint8Array} bytes */
  write(bytes) {
    const hasSkipped = this.#backlog.add(bytes);
    if (!this.#isDrawing) this.#draw();
    return hasSkipped;
  }

  /** An escape in the text could end the paste early, and have the rest run as if it were typed.
   * @param {string} text */
  paste(text) {
    this.#xterm.paste(text.replaceAll(ESCAPE, "␛"));
  }

  /** As from a keyboard, since what a key sends depends on the program's mode.
   * @param {number} keyCode */
  press(keyCode) {
    this.#xterm.textarea?.dispatchEvent(new KeyboardEvent("keydown", { keyCode }));
  }

  focus() {
    this.#xterm.focus();
  }

  /** From now on, keys are the browser's. */
  stopInput() {
    this.#xterm.setOption("disableStdin", true);
  }

  /** The screen and the lines above it, with wrapped lines joined. */
  text() {
    const lines = this.#xterm.buffer.active;
    let text = "";
    for (let row = 0; row < lines.length; row++) {
      const wraps = row + 1 < lines.length && lines.getLine(row + 1)?.isWrapped;
      text += `${lines.getLine(row)?.translateToString(!wraps)}${wraps ? "" : "\n"}`;
    }
    return text.trimEnd();
  }

  dispose() {
    this.#backlog.take();
    this.#xterm.dispose();
  }

  #draw() {
    const pieces = this.#backlog.take();
    this.#isDrawing = pieces.length > 0;
    if (!this.#isDrawing) return;
    for (const piece of pieces) this.#xterm.write(piece);
    this.#xterm.write("", () => {
      this.changed.touch();
      this.#draw();
    });
  }

  /** Whether the key is for the program, and not for the page or the browser.
   * @param {KeyboardEvent} key */
  #takes(key) {
    if (key.key === "Escape" && key.shiftKey) {
      key.preventDefault();
      if (key.type === "keydown") this.onLeave();
      return false;
    }
    if (key.key === "c" && key.ctrlKey && this.#xterm.hasSelection()) {
      // Once the browser has copied, the next Ctrl-C interrupts.
      setTimeout(() => this.#xterm.clearSelection());
      return false;
    }
    return !this.#xterm.getOption("disableStdin");
  }

  /** @param {ClipboardEvent} paste */
  #onPaste(paste) {
    paste.preventDefault();
    paste.stopPropagation();
    this.paste(paste.clipboardData?.getData("text/plain") ?? "");
  }

  /** @param {HTMLElement} frame */
  #paintLike(frame) {
    const { color, backgroundColor } = getComputedStyle(frame);
    // A canvas cannot read light-dark(), so an element works each colour out.
    const palette = HUES.flatMap((hue) => {
      this.#host.style.color = `var(--terminal-${hue.toLowerCase()})`;
      const shade = getComputedStyle(this.#host).color;
      return [hue.toLowerCase(), `bright${hue}`].map((name) => [name, shade]);
    });
    this.#xterm.setOption("theme", {
      ...Object.fromEntries(palette),
      foreground: color,
      background: backgroundColor,
      cursor: color,
      cursorAccent: backgroundColor,
      selection: "#2a9d8a55",
    });
  }
}
