// Links to other sites, and between the pages of a list.
import { here } from "../core/router.js";
import { el } from "./dom.js";

/** The address may come from a stranger, so any but a web page's gives only the text.
 * @param {string} url
 * @param {View} text */
export const outsideLink = (url, text) =>
  /^https?:\/\//i.test(url)
    ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text)
    : text;

/** @param {{url: string, number: number}} pullRequest */
export const pullRequestLink = ({ url, number }) => outsideLink(url, `pull request #${number}`);

/** Nothing if there is only one page. The address holds the offset.
 * @param {{offset: number, size: number, shown: number, total: number, more: boolean}} page */
export function pager({ offset, size, shown, total, more }) {
  if (offset === 0 && !more) return null;
  /** @param {string} label
   * @param {boolean} exists
   * @param {number} start */
  const step = (label, exists, start) =>
    el(
      "a.button.small",
      exists ? { href: here({ offset: start || "" }) } : { role: "link", "aria-disabled": true },
      label,
    );
  return el(
    "nav.row",
    { "aria-label": "Pages" },
    shown > 0 && el("span.muted", `${offset + 1}–${offset + shown} of ${total}`),
    step("Previous", offset > 0, Math.max(0, offset - size)),
    step("Next", more, offset + size),
  );
}
