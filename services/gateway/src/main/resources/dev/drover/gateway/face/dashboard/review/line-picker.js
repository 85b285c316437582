// Choosing lines to comment on, by their numbers: a click, a drag, Shift, or the arrow keys.
import { useRef } from "preact/hooks";

/** @typedef {import("../ui/hunks.js").Side} Side */

const NUMBER = "button[data-line]";

/** @param {Event} event */
function lineAt({ target }) {
  const button = target instanceof HTMLElement && target.matches(NUMBER) ? target : undefined;
  return (
    button && {
      button,
      side: /** @type {Side} */ (button.dataset.side),
      line: Number(button.dataset.line),
    }
  );
}

/** The handlers for the element that holds the numbers.
 * @param {(side: Side, start: number, end: number, extending: boolean) => void} pick */
export function useLinePicker(pick) {
  const pressed = useRef(/** @type {ReturnType<typeof lineAt>} */ (undefined));
  return {
    onMouseDown: (/** @type {MouseEvent} */ down) => {
      pressed.current = down.button === 0 ? lineAt(down) : undefined;
      // Or the browser would select the text between the lines.
      if (pressed.current) down.preventDefault();
    },
    onMouseUp: (/** @type {MouseEvent} */ up) => {
      const [from, to] = [pressed.current, lineAt(up)];
      pressed.current = undefined;
      if (from && to && from.side === to.side && from.line !== to.line)
        pick(to.side, Math.min(from.line, to.line), Math.max(from.line, to.line), false);
    },
    onClick: (/** @type {MouseEvent} */ click) => {
      const at = lineAt(click);
      if (at) pick(at.side, at.line, at.line, click.shiftKey);
    },
    onKeyDown: moveFocus,
  };
}

/** Up and Down keep to a side where the next line has it. Left and Right change sides.
 * @param {KeyboardEvent} key */
function moveFocus(key) {
  const at = lineAt(key);
  if (!at || !key.key.startsWith("Arrow")) return;
  key.preventDefault();
  const rows = [
    .../** @type {HTMLElement} */ (key.currentTarget).querySelectorAll(`.diff > :has(${NUMBER})`),
  ];
  const step = { ArrowUp: -1, ArrowDown: 1 }[key.key] ?? 0;
  const side = { ArrowLeft: "old", ArrowRight: "new" }[key.key] ?? at.side;
  const row = rows[rows.findIndex((each) => each.contains(at.button)) + step];
  /** @type {HTMLElement | null | undefined} */ (
    row?.querySelector(`${NUMBER}[data-side=${side}]`) ?? row?.querySelector(NUMBER)
  )?.focus();
}
