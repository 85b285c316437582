import { useState } from "preact/hooks";
import { Problem, remove } from "../core/api.js";
import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { Dialog } from "../ui/parts.js";

/**
 * A button that asks before it acts, and names what it will act on. The children say what follows.
 * `confirmation` labels the dialog's button, where the verb alone would be unclear.
 * @param {{verb: string, confirmation?: string, object: string, act: () => Promise<unknown>, harmless?: boolean, children?: View}} props
 */
export function Confirm({ verb, confirmation = verb, object, act, harmless, children }) {
  const [asking, setAsking] = useState(false);
  const deed = `${verb} ${visible(object)}`;
  return [
    el("button.small", { "aria-label": deed, onClick: () => setAsking(true) }, verb),
    asking &&
      el(
        Dialog,
        { title: `${deed}?`, verb: confirmation, act, onClose: () => setAsking(false) },
        el("div.stack", { class: harmless ? "" : "destructive" }, children),
      ),
  ];
}

/** @param {unknown} error */
export const isNotFound = (error) => error instanceof Problem && error.code.endsWith("_not_found");

/** What someone else has removed already counts as removed.
 * @param {string} route */
export const removeIfThere = (route) =>
  remove(route).catch((error) => {
    if (!isNotFound(error)) throw error;
  });
