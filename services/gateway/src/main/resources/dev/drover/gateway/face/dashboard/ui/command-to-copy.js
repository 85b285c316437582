import { Copyable } from "./copyable.js";
import { el } from "./dom.js";

/** A command of Drover's, for what a page cannot do. The children say where to run it.
 * @param {{words: string, children?: View}} props */
export function CommandToCopy({ words, children }) {
  return [
    el("p.muted", children),
    el(Copyable, { key: words, value: `drover ${words}`, what: "the command", unasked: true }),
    el(
      "p.muted.lines",
      "If the command line does not know this server yet, begin with ",
      el("code", `drover login ${location.origin}`),
    ),
  ];
}
