import { path, remove, slow } from "../core/api.js";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { el } from "./dom.js";

/** What workers are doing for this tab's slow requests, each with a way to stop it. */
export function Progress() {
  return [...useSignal(slow)].map(([connection, { id, session, kind, doing, seconds }]) =>
    el(
      "p.held",
      { key: id },
      el("span.grow", { role: "status" }, visible(doing)),
      el("span", `${seconds} s`),
      el(
        "button.small",
        {
          type: "button",
          // A publish goes on without its caller. If it has just ended, its own answer says how.
          onClick: () =>
            kind === "publish"
              ? remove(path`/v1/sessions/${session}/requests/${id}`).catch(() => {})
              : connection.abort(),
        },
        kind === "publish" ? "Stop publishing" : "Stop",
      ),
    ),
  );
}
