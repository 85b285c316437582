import { h, isValidElement } from "preact";

/**
 * An element, such as el("a.button.small", {href}, "Open"), or a component. The attributes may be
 * left out. Strings always become text.
 * @template P
 * @param {string | import("preact").ComponentType<P>} type
 * @param {View | (P & {key?: string | number})} [first]
 * @param {...View} rest
 */
export function el(type, first, ...rest) {
  const hasProps =
    typeof first === "object" && first !== null && !Array.isArray(first) && !isValidElement(first);
  const props = /** @type {Record<string, unknown>} */ (hasProps ? first : {});
  const children = hasProps ? rest : [/** @type {View} */ (first), ...rest];
  if (typeof type !== "string")
    return h(/** @type {import("preact").ComponentType<object>} */ (type), props, ...children);
  const [tag, ...classes] = type.split(".");
  return h(
    tag,
    { ...props, class: [...classes, props.class].filter(Boolean).join(" ") || undefined },
    ...children,
  );
}

/** An input's handler that passes on its value.
 * @param {(value: string) => void} set */
export const valueTo = (set) => (/** @type {Event} */ change) =>
  set(/** @type {HTMLInputElement} */ (change.currentTarget).value);

/** A form's handler that passes on its fields, but for the empty ones. A line of text loses the
 * spaces around it, which a paste or a phone's keyboard leaves.
 * @param {(fields: Record<string, string>, all: FormData) => void} act */
export const submitTo = (act) => (/** @type {SubmitEvent} */ submit) => {
  submit.preventDefault();
  const form = /** @type {HTMLFormElement} */ (submit.currentTarget);
  const all = new FormData(form);
  const fields = [...all].map(([name, value]) => {
    const control = form.elements.namedItem(name);
    const isLine = control instanceof HTMLInputElement && control.type !== "password";
    return [name, isLine ? String(value).trim() : String(value)];
  });
  act(Object.fromEntries(fields.filter(([, value]) => value !== "")), all);
};
