import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { reworded } from "../core/advice.js";
import { endsAccess, get, path } from "../core/api.js";
import {
  automationOf,
  batchOf,
  isDeleted,
  latest,
  questionsOf,
  sessions,
} from "../core/cluster.js";
import { forgetDrafts } from "../core/drafts.js";
import { several, spending, titleOf, visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { controls, owns } from "../core/user.js";
import { Activity } from "../session/activity.js";
import { Ask } from "../session/ask.js";
import { budgetsOf } from "../session/budget.js";
import { Changes } from "../session/changes.js";
import { Composer } from "../session/composer.js";
import { Conversation } from "../session/conversation.js";
import { control, DIALOGS } from "../session/dialogs.js";
import { Holdup } from "../session/holdup.js";
import { canPublish, PublishProgress } from "../session/publish.js";
import { Publishes } from "../session/publishes.js";
import { pullRequestLines, usePullRequests } from "../session/pull-requests.js";
import { canRewind, RewindDialog } from "../session/rewind.js";
import { canFork, TaskOutcome } from "../session/task.js";
import { TraceView } from "../session/trace.js";
import { Files, noWorkspace } from "../session/workspace.js";
import { drop } from "../terminal/kept.js";
import { TerminalTab } from "../terminal/tab.js";
import { download } from "../ui/blobs.js";
import { el } from "../ui/dom.js";
import { useAction, useMembership, useResource } from "../ui/hooks.js";
import { empty, loaded, ownerOf, page, problem, stateBadge } from "../ui/parts.js";
import { Progress } from "../ui/progress.js";

export const TABS = {
  "": "Conversation",
  changes: "Changes",
  files: "Files",
  terminal: "Terminal",
  trace: "Trace",
};

/** @param {{id: string, tab: string}} props */
export function SessionPage({ id, tab }) {
  useMembership();
  const known = useSignal(sessions)?.get(id);
  const fetched = useResource(
    id,
    () => /** @type {Promise<Session>} */ (get(path`/v1/sessions/${id}`)),
  );
  const session = fetched.data ? latest(fetched.data) : known;
  const deleted = known !== undefined && isDeleted(known);
  const refused = endsAccess(fetched.error);
  useEffect(() => {
    if (refused) {
      forgetDrafts(`${id}/`);
      drop(id);
    }
    // The socket brings it again if it is shared again.
    if (refused && known && !deleted) fetched.reload();
  }, [deleted, refused, known?.lastSeq]);
  if (deleted) return gone("This session has been deleted");
  if (refused)
    return gone(
      "This session is not available",
      "It has been deleted, or is not shared with you, or the address is wrong.",
    );
  if (!session)
    return page(
      "Session",
      null,
      loaded(fetched, () => null),
    );
  return el(OpenSession, { session, tab });
}

/** @param {string} title
 * @param {string} [why] */
const gone = (title, why) =>
  page(
    "Session",
    null,
    el(
      "div",
      { role: "alert" },
      empty(title, why && el("p", why), el("a.button", { href: "/" }, "All sessions")),
    ),
  );

/** @param {{session: Session, tab: string}} props */
function OpenSession({ session, tab }) {
  const [dialog, setDialog] = useState(/** @type {{name: string, turn?: string} | null} */ (null));
  const onFork = useCallback((/** @type {string} */ turn) => setDialog({ name: "fork", turn }), []);
  const [point, setPoint] = useState(
    /** @type {import("../session/rewind.js").Point | null} */ (null),
  );
  const [warning, setWarning] = useState(/** @type {string | undefined} */ (undefined));
  const inControl = controls(session);
  const mayRewind = inControl && canRewind(session);
  useLayoutEffect(() => setDialog(null), [inControl]);
  useLayoutEffect(() => setPoint(null), [mayRewind, tab]);
  const publishes = useMemo(() => new Publishes(session.id), [session.id]);
  useLayoutEffect(() => (canPublish(session) ? publishes.watch() : undefined), [publishes]);
  const pullRequests = usePullRequests(session);
  const progress = !dialog &&
    !point && [el(PublishProgress, { session, publishes }), el(Progress, {})];
  return el(
    "div.session",
    el(
      Heading,
      { session, tab, open: (name) => setDialog({ name }) },
      pullRequestLines(session, pullRequests),
      warning &&
        el(
          "div.notice.row",
          { role: "status", "data-level": "warning" },
          el("span.grow", visible(warning)),
          el("button.small", { onClick: () => setWarning(undefined) }, "Dismiss"),
        ),
    ),
    tab === ""
      ? [
          el(Conversation, {
            session,
            onFork: inControl ? onFork : undefined,
            onRewind: mayRewind ? setPoint : undefined,
          }),
          el(
            "div.dock",
            progress,
            el(
              "div.asks",
              { "aria-live": "polite" },
              inControl &&
                questionsOf(session).map((interaction) =>
                  el(Ask, { key: interaction.id, session, interaction }),
                ),
            ),
            session.task?.staysOpen && session.state === "idle" && el(TaskOutcome, { session }),
            session.state === "stopped"
              ? afterTheEnd(session, () => setDialog({ name: "fork" }))
              : inControl
                ? el(Composer, { session })
                : [
                    el(Holdup, { session }),
                    el(
                      "p.held",
                      `You can view this session of ${session.owner}.`,
                      questionsOf(session).length > 0 && " It waits for an answer.",
                    ),
                  ],
          ),
        ]
      : el("div.page", el("div.page-inner.wide", progress, panel(session, tab))),
    point &&
      el(RewindDialog, { session, point, onWarning: setWarning, onClose: () => setPoint(null) }),
    dialog &&
      el(DIALOGS[dialog.name], {
        session,
        publishes,
        turn: dialog.turn,
        open: pullRequests.data?.findLast(({ state }) => state === "open"),
        onPublished: pullRequests.reload,
        onWarning: setWarning,
        onClose: () => setDialog(null),
      }),
  );
}

/** @param {Session} session
 * @param {() => void} onFork */
const afterTheEnd = (session, onFork) =>
  session.task
    ? el(TaskOutcome, { session, onFork })
    : el(
        "p.held",
        `This session has stopped. ${session.reason === "requested" ? "" : (session.reason ?? "")}`,
      );

/** @param {Session} session
 * @param {string} tab */
function panel(session, tab) {
  if (tab === "trace") return el(TraceView, { session });
  if (tab === "terminal") return el(TerminalTab, { session });
  if (session.workspaceError)
    return empty("It has no workspace", el("p", visible(reworded(session.workspaceError.message))));
  if (session.epoch === 0 && !session.checkpoint) return noWorkspace();
  return el(tab === "files" ? Files : Changes, { session });
}

/** @param {{session: Session, tab: string, open: (dialog: string) => void, children?: View}} props */
function Heading({ session, tab, open, children }) {
  const action = useAction();
  const { workspace, usage, hold, forkedFrom, parent } = session;
  const automation = automationOf(session);
  const lasts = session.state !== "stopped" && controls(session);
  const facts = [
    session.agent,
    // The last turn may have been another agent's.
    session.model ?? (usage.model && `last model: ${usage.model}`),
    session.mode,
    session.activeAgent && `now ${session.activeAgent}`,
    session.project,
    session.importedFrom && "imported",
    ownerOf(session),
    session.team && `team: ${session.team}`,
    (workspace.path ?? workspace.url)?.split("/").at(-1),
    `approvals: ${session.approvals}`,
    session.verify && `check: ${session.verify.command.replace(/(?<=^.{30}).+|\n.*/su, "…")}`,
    spending(usage),
    usage.costUsd &&
      session.unpricedTurns > 0 &&
      `${several(session.unpricedTurns, "turn")} unpriced`,
    ...budgetsOf(session),
  ];
  /** @param {string} label
   * @param {() => unknown} onClick */
  const button = (label, onClick) => el("button.small", { onClick }, label);
  /** @param {string} name */
  const send = (name) => () => action.run(() => control(session, name), name);
  const close = (/** @type {Event} */ click) =>
    /** @type {HTMLElement} */ (click.currentTarget).hidePopover();
  return el(
    "header.session-head",
    el(
      "div.row.tight",
      el("h1.subject", { title: titleOf(session) }, titleOf(session)),
      stateBadge(session),
      el("span.grow"),
      lasts && !hold && button("Park", send("park")),
      el("button.small", { popovertarget: "controls" }, "More"),
      el(
        "div.menu",
        { id: "controls", popover: "auto", onClick: close },
        lasts && button("Hand off", () => open("handoff")),
        canFork(session) && button("Fork", () => open("fork")),
        lasts && session.turns && button("Check", () => open("verify")),
        lasts && session.turns && button("Limits and failures", () => open("recovery")),
        lasts && session.turns && button("Budget", () => open("budget")),
        controls(session) && canPublish(session) && button("Publish", () => open("publish")),
        controls(session) && button("Pull", () => open("pull")),
        button("Export", () =>
          action.run(() => download(path`/v1/sessions/${session.id}/export`, `${session.id}.md`)),
        ),
        lasts && [button("Restart the agent", send("restart")), button("Stop", () => open("stop"))],
        owns(session) && [
          button("Share", () => open("share")),
          button("Delete", () => open("delete")),
        ],
      ),
    ),
    el(
      "p.facts",
      facts.filter(Boolean).map((fact) => el("span", visible(String(fact)))),
      forkedFrom &&
        el("span", el("a", { href: `/sessions/${forkedFrom.session}` }, "its original")),
      parent && el("span", el("a", { href: `/sessions/${parent}` }, "its parent")),
      batchOf(session) &&
        owns(session) &&
        el("span", el("a", { href: `/batches/${batchOf(session)}` }, "its batch")),
      automation &&
        owns(session) &&
        el("span", el("a", { href: path`/automations/${automation}` }, "its automation")),
    ),
    el(Activity, { session }),
    problem(action.error),
    children,
    el(
      "nav.tabs",
      { "aria-label": "Views of the session" },
      Object.entries(TABS).map(
        ([name, label]) =>
          (name !== "terminal" || controls(session)) &&
          el(
            "a",
            {
              href: `/sessions/${session.id}${name && `/${name}`}`,
              "aria-current": name === tab ? "page" : undefined,
            },
            label,
          ),
      ),
    ),
  );
}
