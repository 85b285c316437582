import { inboxOf, sessions } from "../core/cluster.js";
import { ago, titleOf, visible } from "../core/format.js";
import { canNotify, notifying, startNotifying } from "../core/notify.js";
import { useSignal } from "../core/signal.js";
import { Ask } from "../session/ask.js";
import { el } from "../ui/dom.js";
import { useAction, useClock, useMembership } from "../ui/hooks.js";
import { empty, loading, ownerOf, page, problem } from "../ui/parts.js";

const SHOWN = 50;

/** @param {Session} session */
const heading = (session) =>
  el(
    "header",
    el("h2.subject", el("a", { href: `/sessions/${session.id}` }, titleOf(session))),
    el(
      "p.facts",
      [
        session.activeAgent ?? session.agent,
        ownerOf(session),
        session.project,
        ago(session.updatedAt),
      ]
        .filter(Boolean)
        .map((fact) => el("span", visible(String(fact)))),
    ),
  );

export function InboxPage() {
  useClock();
  useMembership();
  const all = useSignal(sessions);
  const notifies = useSignal(notifying) !== "";
  const action = useAction();
  const open = inboxOf(all);
  return page(
    "Inbox",
    canNotify &&
      el(
        "button",
        { onClick: () => (notifies ? notifying.set("") : action.run(startNotifying)) },
        notifies ? "Stop notifying me" : "Notify me",
      ),
    problem(action.error),
    !all && loading(),
    all &&
      open.length === 0 &&
      empty(
        "Nothing waits for you",
        el("p", "Approvals and questions from every session come here."),
      ),
    open.slice(0, SHOWN).map(({ session, interaction }) =>
      el(Ask, {
        key: `${session.id}/${interaction.id}`,
        session,
        interaction,
        heading: heading(session),
      }),
    ),
    open.length > SHOWN && el("p.muted", `${open.length - SHOWN} more follow as you answer these.`),
  );
}
