import { useEffect, useState } from "preact/hooks";
import { el, valueTo } from "../ui/dom.js";
import { field } from "../ui/parts.js";

/** An input that counts once it is left, so that half a word asks for no report.
 * @param {{label: string, value: string, set: (value: string) => void, attributes: object}} props */
export function Settled({ label, value, set, attributes }) {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  return field(
    label,
    el("input", {
      ...attributes,
      autocapitalize: "off",
      value: typed,
      onInput: valueTo(setTyped),
      onChange: valueTo((text) => set(text.trim())),
    }),
  );
}
