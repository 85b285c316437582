import { useLayoutEffect, useState } from "preact/hooks";
import { size } from "../core/format.js";
import { el } from "./dom.js";

/** Not SVG, which can hold a script. */
const TYPES = new Map([
  ...["png", "jpeg", "gif", "webp", "avif", "bmp"].map(
    (ending) => /** @type {[string, string]} */ ([ending, `image/${ending}`]),
  ),
  ["jpg", "image/jpeg"],
  ["ico", "image/x-icon"],
]);

/** The type of a file that is safe to show as a picture.
 * @param {string} name */
export const pictureType = (name) => TYPES.get(name.split(".").at(-1)?.toLowerCase() ?? "");

/** The browser gets the type that the name gives, so it never takes the content for a page.
 * @param {{content: Blob, name: string, label: string}} props */
export function Picture({ content, name, label }) {
  const [src, setSrc] = useState("");
  const [pixels, setPixels] = useState("");
  useLayoutEffect(() => {
    const type = pictureType(name) ?? "application/octet-stream";
    const url = URL.createObjectURL(new Blob([content], { type }));
    setSrc(url);
    return () => URL.revokeObjectURL(url);
  }, [content, name]);
  return el(
    "figure.picture",
    src &&
      el("img", {
        src,
        alt: label,
        onLoad: (/** @type {Event} */ load) => {
          const { naturalWidth, naturalHeight } = /** @type {HTMLImageElement} */ (load.target);
          setPixels(`${naturalWidth} × ${naturalHeight}`);
        },
        onError: () => setPixels("not a picture that this browser can show"),
      }),
    el("figcaption.muted", [label, pixels, size(content.size)].filter(Boolean).join(" · ")),
  );
}
