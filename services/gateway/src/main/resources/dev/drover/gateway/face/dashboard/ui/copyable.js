import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { el } from "./dom.js";

/** A secret that has just been made, and a button that copies it. The children are further buttons.
 * `what` tells it from others on its page. One that is always there is `unasked`, and takes no focus.
 * @param {{value: string, what?: string, unasked?: boolean, children?: View}} props */
export function Copyable({ value, what, unasked, children }) {
  const text = useRef(/** @type {HTMLElement | null} */ (null));
  const button = useRef(/** @type {HTMLElement | null} */ (null));
  const [said, say] = useState("");
  useLayoutEffect(() => (unasked ? undefined : button.current?.focus()), []);
  async function copy() {
    try {
      await navigator.clipboard.writeText(value);
      say("Copied.");
    } catch {
      // A page that is served over plain HTTP has no clipboard, unless it is on localhost.
      if (text.current) getSelection()?.selectAllChildren(text.current);
      say("The browser does not let this page copy. The text is selected for you to copy.");
    }
  }
  return [
    el("code.code.copyable", { ref: text }, value),
    el(
      "div.row",
      el(
        "button",
        { type: "button", class: unasked ? "" : "primary", ref: button, onClick: copy },
        what ? `Copy ${what}` : "Copy",
      ),
      children,
      el("span.muted", { role: "status" }, said),
    ),
  ];
}
