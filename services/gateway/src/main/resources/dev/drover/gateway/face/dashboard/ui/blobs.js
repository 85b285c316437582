import { useEffect, useState } from "preact/hooks";
import { bytes, path } from "../core/api.js";
import { size, visible } from "../core/format.js";
import { el } from "./dom.js";
import { useAction, useResource } from "./hooks.js";
import { icon } from "./icons.js";
import { problem } from "./parts.js";

/** Not SVG, which can hold a script. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;
const MAX_PICTURE_BYTES = 10 << 20;

/** Saves what a route answers. It loses its type, so the browser never opens it as a page.
 * @param {string} route
 * @param {string} name */
export async function download(route, name) {
  const href = URL.createObjectURL(
    new Blob([await bytes(route)], { type: "application/octet-stream" }),
  );
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A file to download, and if it is a picture, that too.
 * @param {{file: BlobRef, label?: string}} props */
export function Attachment({ file, label }) {
  const route = path`/v1/blobs/${file.blob}`;
  const name = visible(file.name ?? `file.${file.contentType.match(/\/(\w{2,4})$/)?.[1] ?? "bin"}`);
  const action = useAction();
  const [picture, setPicture] = useState("");
  const isPicture = PICTURE.test(file.contentType) && file.bytes <= MAX_PICTURE_BYTES;
  const { data } = useResource(route, async (unwanted) => isPicture && bytes(route, unwanted));
  useEffect(() => {
    const url = data ? URL.createObjectURL(new Blob([data], { type: file.contentType })) : "";
    setPicture(url);
    return () => URL.revokeObjectURL(url);
  }, [data]);
  return el(
    "div.attachment",
    picture && el("img", { src: picture, alt: name, onError: () => setPicture("") }),
    el(
      "button.chip",
      { type: "button", onClick: () => action.run(() => download(route, name)) },
      icon("down"),
      label ?? name,
      el("span.muted", size(file.bytes)),
    ),
    problem(action.error),
  );
}
