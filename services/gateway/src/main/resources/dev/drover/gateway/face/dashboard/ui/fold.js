// What is shown only in part, until the reader asks for the rest.
import { useState } from "preact/hooks";
import { printed, size, visible } from "../core/format.js";
import { el } from "./dom.js";

const CLIP_CHARS = 4000;

/** Its content is made only while it is open. It follows `open` until the reader has chosen.
 * @param {{class: string, open?: boolean, summary: View, content: () => View}} props */
export function Fold({ class: classes, open = false, summary, content }) {
  const [chosen, choose] = useState(/** @type {boolean | null} */ (null));
  const shown = chosen ?? open;
  const toggle = (/** @type {Event} */ click) => {
    click.preventDefault();
    choose(!shown);
  };
  return el(
    "details",
    { class: classes, open: shown },
    el("summary", { onClick: toggle }, summary),
    shown && content(),
  );
}

/** Long text shows its start, or that of a program its end, until all is asked for.
 * @param {{text: string, tag: "p" | "pre"}} props */
export function Clipped({ text, tag }) {
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > CLIP_CHARS;
  const more =
    cut && el("button.more", { onClick: () => setWhole(true) }, `Show all ${size(text.length)}`);
  if (tag === "p") return [el("p", visible(cut ? `${text.slice(0, CLIP_CHARS)}…` : text)), more];
  return [more, el("pre", printed(cut ? text.slice(-CLIP_CHARS).replace(/^.*\n/, "") : text))];
}
