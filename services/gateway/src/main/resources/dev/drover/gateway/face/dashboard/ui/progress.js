import { slow } from "../core/api.js";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { el } from "./dom.js";

/** What workers are doing for this tab's slow reads, each with a way to stop it. */
export function Progress() {
  return [...useSignal(slow)]
    .filter(([, { kind }]) => kind !== "publish")
    .map(([connection, { id, doing, seconds }]) =>
      el(
        "p.held",
        { key: id },
        el("span.grow", { role: "status" }, visible(doing)),
        el("span", `${seconds} s`),
        el("button.small", { type: "button", onClick: () => connection.abort() }, "Stop"),
      ),
    );
}
