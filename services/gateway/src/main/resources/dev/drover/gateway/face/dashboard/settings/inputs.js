// The inputs of the forms in Settings. Each shows a slot, and sets it.
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { el, valueTo } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { field, select } from "../ui/parts.js";
import { at } from "./slot.js";

/** @template T
 * @typedef {import("./slot.js").Slot<T>} Slot */

/** What to say below an input. The rest are its attributes.
 * @typedef {{hint?: View, error?: string, wide?: boolean, [attribute: string]: unknown}} Options */

export const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: false };

export const ID = {
  pattern: " *[a-z0-9][a-z0-9_\\-]{0,63} *",
  title: "Up to 64 lower-case letters, digits, - and _",
};

export const DURATION = {
  pattern: " *[0-9]+ ?(ms|s|m|h|d) *",
  title: "A time such as 30m, 6h or 90d",
};

/** @param {{label: string, options: Options, control: (attributes: object) => View}} props */
function Input({ label, options: { hint, error, wide, suggestions, ...attributes }, control }) {
  const id = useId();
  const list = Array.isArray(suggestions) ? `${id}-list` : undefined;
  return el(
    "div.input",
    { class: wide ? "wide" : "" },
    field(
      label,
      control({
        ...attributes,
        list,
        "aria-invalid": error ? true : undefined,
        "aria-describedby": error || hint ? id : undefined,
      }),
    ),
    Array.isArray(suggestions) &&
      el(
        "datalist",
        { id: list },
        suggestions.map((value) => el("option", { value })),
      ),
    error
      ? el("p.problem", { id, role: "alert" }, error)
      : hint && el("p.muted.hint", { id }, hint),
  );
}

/** @param {string} tag
 * @returns {(label: string, slot: Slot<string | undefined>, options?: Options) => View} */
const typed =
  (tag) =>
  (label, { value = "", set }, options = {}) =>
    el(Input, {
      label,
      options,
      control: (attributes) =>
        el(tag, { ...VERBATIM, value, onInput: valueTo(set), ...attributes }),
    });

export const line = typed("input");
export const lines = typed("textarea");

/** A value that is not shown. A password field would join the lines of a pasted key, so those are taken whole.
 * @param {string} label
 * @param {Slot<string>} slot
 * @param {Options} options */
export function concealed(label, slot, options) {
  const count = slot.value.trimEnd().split("\n").length;
  return line(label, slot, {
    ...options,
    type: "password",
    autocomplete: "new-password",
    hint: count > 1 ? `${count} lines were pasted.` : options.hint,
    onPaste: (/** @type {ClipboardEvent} */ paste) => {
      const text = paste.clipboardData?.getData("text") ?? "";
      if (!text.trim().includes("\n")) return;
      paste.preventDefault();
      slot.set(text);
    },
  });
}

/** @param {string} label
 * @param {Slot<string | undefined>} slot
 * @param {Choice[]} choices
 * @param {Options & {none?: string}} [options] `none` is the label of choosing nothing */
export const choice = (label, { value = "", set }, choices, { none, ...options } = {}) =>
  el(Input, {
    label,
    options,
    control: (attributes) =>
      select({ ...attributes, value, onChange: valueTo(set) }, choices, none),
  });

/** @param {View} label
 * @param {Slot<boolean | undefined>} slot */
export const tick = (label, { value = false, set }) =>
  el(
    "label.option",
    el("input", { type: "checkbox", checked: value, onChange: () => set(!value) }),
    el("span", label),
  );

/** A tick for each choice. The slot has those that are ticked, in the order of their ticking.
 * @param {Slot<string[]>} slot
 * @param {Choice[]} choices */
export const ticks = ({ value, set }, choices) =>
  choices.map(({ id, label }) =>
    tick(label ?? id, {
      value: value.includes(id),
      set: (on) => set(on ? [...value, id] : value.filter((other) => other !== id)),
    }),
  );

/** Inputs that belong together.
 * @param {string} title
 * @param {View} about
 * @param {...View} inputs */
export const group = (title, about, ...inputs) =>
  el(
    "fieldset.card.input-group",
    el("legend", title),
    about && el("p.muted", about),
    el("div.inputs", ...inputs),
  );

/**
 * Rows that the user adds and removes, and moves if their order counts.
 * @template T
 * @param {RowsProps<T>} props
 */
export const repeated = (props) => el(/** @type {typeof Rows<T>} */ (Rows), props);

/** @template T
 * @typedef {{noun: string, slot: Slot<T[]>, blank: () => T, row: (slot: Slot<T>) => View, ordered?: boolean, compact?: boolean}} RowsProps */

/** @template T
 * @param {RowsProps<T>} props */
function Rows({ noun, slot, blank, row, ordered, compact }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const focusNext = useRef("");
  useLayoutEffect(() => {
    const next = focusNext.current && box.current?.querySelector(`:scope > ${focusNext.current}`);
    if (next instanceof HTMLElement) next.focus();
    focusNext.current = "";
  });
  /** @param {T[]} rows
   * @param {string} focus a selector */
  const change = (rows, focus) => {
    focusNext.current = focus;
    slot.set(rows);
  };
  /** @param {string} symbol
   * @param {string} label
   * @param {() => void} onClick */
  const tool = (symbol, label, onClick) =>
    el(
      "button.quiet.small",
      { type: "button", class: symbol, title: label, "aria-label": label, onClick },
      icon(symbol),
    );
  const rows = slot.value;
  /** @param {number} from
   * @param {"up" | "down"} way */
  const mover = (from, way) => {
    const to = from + (way === "up" ? -1 : 1);
    return (
      ordered &&
      to in rows &&
      tool(way, `Move ${noun} ${from + 1} ${way}`, () =>
        change(
          rows.with(from, rows[to]).with(to, rows[from]),
          `:nth-child(${to + 1}) :is(.${way}, .up:first-child, .down:first-child)`,
        ),
      )
    );
  };
  return el(
    "div.input-rows.wide",
    { ref: box },
    rows.map((_, index) =>
      el(
        "div.input-row",
        { role: "group", "aria-label": `${noun} ${index + 1}`, class: compact ? "compact" : "" },
        el("div.inputs", row(at(slot, index))),
        el(
          "div.row-tools",
          mover(index, "up"),
          mover(index, "down"),
          tool("cross", `Remove ${noun} ${index + 1}`, () =>
            change(rows.toSpliced(index, 1), "button"),
          ),
        ),
      ),
    ),
    el(
      "button.small",
      {
        type: "button",
        onClick: () =>
          change([...rows, blank()], `:nth-child(${rows.length + 1}) :is(input, select, textarea)`),
      },
      icon("plus"),
      `Add ${noun}`,
    ),
  );
}

/** @param {string} noun
 * @param {Slot<import("./slot.js").Pairs>} slot
 * @param {string} [example] of a value */
export const pairs = (noun, slot, example) =>
  repeated({
    noun,
    slot,
    compact: true,
    blank: () => /** @type {[string, string]} */ (["", ""]),
    row: (pair) => [
      line(noun[0].toUpperCase() + noun.slice(1), at(pair, 0), { required: true }),
      line("Value", at(pair, 1), { placeholder: example }),
    ],
  });
