import { reworded } from "../core/advice.js";
import { visible, when } from "../core/format.js";
import { el } from "../ui/dom.js";
import { SteadyButton } from "../ui/steady.js";

/** @typedef {{note: boolean, resume: () => unknown, callOff: () => unknown}} Controls */

/** What keeps a session's queue from running. Who may only view it gets no `controls`.
 * @param {{session: Session, controls?: Controls}} props */
export function Holdup({ session, controls }) {
  const { hold, resumeAt, reason } = session;
  /** @param {string} label
   * @param {() => unknown} onClick */
  const button = (label, onClick) =>
    el(SteadyButton, { key: label.split(" ")[0], class: "small", type: "button", onClick }, label);
  /** @param {string} text
   * @param {View} [buttons] */
  const banner = (text, buttons) =>
    el("div.held.wraps", { role: "status" }, el("span.grow", visible(reworded(text))), buttons);
  if (hold) {
    const why = hold.reason ? `: ${hold.reason.replace(/\.$/, "")}` : "";
    return banner(
      session.turn
        ? "It parks at its next approval, or when this turn ends."
        : `Parked${hold.user ? ` for ${hold.user}` : ""}${why}. Prompts wait until it is resumed.`,
      controls && button(controls.note ? "Resume with this note" : "Resume", controls.resume),
    );
  }
  if (session.state !== "pending") return null;
  if (!resumeAt) return banner(`Waiting for a worker. ${reason ?? ""}`);
  return banner(
    `${reason ?? ""} Next try: ${when(resumeAt)}.`,
    controls && [
      button(controls.note ? "Try now with this note" : "Try now", controls.resume),
      button("Call it off", controls.callOff),
    ],
  );
}
