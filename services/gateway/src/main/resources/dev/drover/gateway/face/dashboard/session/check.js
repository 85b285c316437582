// One run of a session's check, as a row of the conversation.
import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { Clipped, Fold } from "../ui/fold.js";
import { icon } from "../ui/icons.js";

/** Why it has failed is left to the turn's end, which follows.
 * @param {{item: TurnItem}} props */
export function CheckRun({ item: { check, verdict, status, text, clipped } }) {
  const output = text ? `${clipped ? "…" : ""}${text}` : verdict?.output;
  const changed = verdict?.changed ?? [];
  return el(Fold, {
    class: "card tool",
    open: status !== "passed" && (!!output || changed.length > 0),
    summary: [
      icon("shield"),
      el("strong", "Check"),
      el("code.subject", visible(check?.command ?? "").slice(0, 300)),
      check && el("span.status", `attempt ${check.attempt} of ${check.attempts}`),
      el("span.status", { "data-status": status }, status),
    ],
    content: () => [
      check &&
        status !== "running" &&
        el("div.input", el(Clipped, { text: check.command, tag: "pre" })),
      output && el("div.printed", el(Clipped, { text: output, tag: "pre" })),
      changed.length > 0 &&
        el(
          "div.protected",
          el("p", "These protected paths have changed:"),
          el(
            "ul",
            changed.map((path) => el("li", el("code", visible(path)))),
          ),
        ),
    ],
  });
}
