import { useEffect, useState } from "preact/hooks";
import { reworded } from "../core/advice.js";
import { get, path } from "../core/api.js";
import {
  agents,
  batchOf,
  isDeleted,
  latest,
  needsMe,
  questionsOf,
  sessions,
} from "../core/cluster.js";
import { ago, spending, titleOf, visible, when } from "../core/format.js";
import { here, navigate, parameter } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { mayWork } from "../core/user.js";
import { el, valueTo } from "../ui/dom.js";
import { useClock, useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, loaded, loading, ownerOf, page, select, stateBadge } from "../ui/parts.js";
import { Welcome } from "./agents.js";

const PAGE = 50;
const STATES = ["waiting", "running", "pending", "idle", "parked", "stopped"].map((id) => ({ id }));
const TYPING_PAUSE = 250;

/** Those that wait for this person first, and then the newest.
 * @param {Session} a
 * @param {Session} b */
export const byNeed = (a, b) =>
  Number(needsMe(b)) - Number(needsMe(a)) || b.createdAt.localeCompare(a.createdAt);

export function SessionsPage() {
  const all = useSignal(sessions);
  const catalog = useSignal(agents) ?? [];
  const [typed, setTyped] = useState(parameter("q"));
  /** @param {string} name */
  const filterBy = (name) => (/** @type {string} */ value) =>
    navigate(here({ [name]: value, cursor: "" }), { replace: true });
  useEffect(() => {
    const timer = setTimeout(
      () => typed.trim() !== parameter("q") && filterBy("q")(typed.trim()),
      TYPING_PAUSE,
    );
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(
    () => setTyped((old) => (old.trim() === parameter("q") ? old : parameter("q"))),
    [parameter("q")],
  );
  if (all && [...all.values()].every(isDeleted))
    return mayWork()
      ? el(Welcome)
      : page(
          "Sessions",
          null,
          empty("Nothing is shared with you yet", el("p", "A session's owner can share it.")),
        );
  return page(
    "Sessions",
    mayWork() && el("a.button.primary", { href: "/new" }, icon("plus"), "New session"),
    el(
      "div.filters",
      { role: "search" },
      el("input.grow", {
        type: "search",
        value: typed,
        onInput: valueTo(setTyped),
        placeholder: "Search titles and transcripts",
        "aria-label": "Search",
      }),
      select(
        { "aria-label": "State", value: parameter("state"), onChange: valueTo(filterBy("state")) },
        STATES,
        "Any state",
      ),
      select(
        { "aria-label": "Agent", value: parameter("agent"), onChange: valueTo(filterBy("agent")) },
        catalog,
        "Any agent",
      ),
      select(
        {
          "aria-label": "Batch tasks",
          value: parameter("batches"),
          onChange: valueTo(filterBy("batches")),
        },
        [{ id: "shown", label: "With batches" }],
        "No batches",
      ),
    ),
    all ? el(Listing, { all }) : loading(),
  );
}

/** One page from the gateway, with what the socket has brought since.
 * @param {{all: Map<string, Session>}} props */
function Listing({ all }) {
  useClock();
  const [q, state, agent, cursor] = ["q", "state", "agent", "cursor"].map((name) =>
    parameter(name).trim(),
  );
  const withBatches = parameter("batches") === "shown";
  const route = path`/v1/sessions?limit=${PAGE}&q=${q}&state=${state}&agent=${agent}&cursor=${cursor}&inBatch=${withBatches ? "" : "false"}`;
  const found = useResource(
    route,
    () =>
      /** @type {Promise<{sessions: Session[], next?: string, partial: boolean}>} */ (get(route)),
  );
  return loaded(found, (listed) => {
    const oldest = listed.next ? (listed.sessions.at(-1)?.createdAt ?? "") : "";
    // Only the gateway can tell what matches a search.
    const live =
      q || cursor
        ? []
        : [...all.values()].filter((session) => session.createdAt >= oldest || needsMe(session));
    const shown = [
      ...new Map(
        [...listed.sessions, ...live].map((session) => [session.id, latest(session)]),
      ).values(),
    ]
      .filter(
        (session) =>
          !isDeleted(session) &&
          (withBatches || !batchOf(session)) &&
          (!state || session.state === state) &&
          (!agent || session.agent === agent),
      )
      .sort(byNeed);
    const needy = shown.filter(needsMe);
    const rest = shown.slice(needy.length, needy.length + PAGE);
    const last = rest.at(-1);
    const next =
      last && shown.length > needy.length + PAGE
        ? `${Date.parse(last.createdAt)}.${last.id}`
        : listed.next;
    return [
      listed.partial &&
        el(
          "p.notice",
          { role: "status" },
          "The search index is still being built, so some sessions may be missing.",
        ),
      shown.length === 0 &&
        empty(
          "No session matches",
          el(
            "a.button",
            { href: q || state || agent || cursor ? "/" : "/?batches=shown" },
            "Show all",
          ),
        ),
      group("Waiting for you", needy),
      group(needy.length > 0 ? "The others" : "", rest),
      el(
        "div.row",
        cursor && el("a.button", { href: here({ cursor: "" }) }, "Newest"),
        next && el("a.button", { href: here({ cursor: next }) }, "Older"),
      ),
    ];
  });
}

/** @param {string} title
 * @param {Session[]} members */
const group = (title, members) =>
  members.length > 0 &&
  el("section", title && el("h2.label", title), el("ul.card.list", families(members)));

/** Each child inside its parent's row. One whose parent is not among them keeps its place.
 * @param {Session[]} members */
const families = (members) =>
  members
    .filter((session) => !members.some(({ id }) => id === session.parent))
    .map((session) => row(session, members));

/** What it asks, what it waits for, or why it has failed.
 * @param {Session} session */
function detailOf(session) {
  const { state, reason, resumeAt } = session;
  const [question] = questionsOf(session);
  // Between two attempts at a check, a session runs and still has the last one's failure.
  const failure = state !== "running" && (session.workspaceError ?? session.failure);
  const inShort = (/** @type {string} */ text) => visible(text).slice(0, 300);
  if (question) return el("code.subject", inShort(question.title));
  if (state === "pending" && reason)
    return el(
      "p.detail",
      inShort(resumeAt ? `Next try: ${when(resumeAt)}. ${reason}` : reworded(reason)),
    );
  return failure && el("p.detail.failure", inShort(reworded(failure.message)));
}

/** @param {Session} session
 * @param {Session[]} members
 * @returns {import("preact").ComponentChild} */
function row(session, members) {
  const children = members.filter(({ parent }) => parent === session.id);
  const detail = detailOf(session);
  const facts = [
    session.agent,
    session.activeAgent && `now ${session.activeAgent}`,
    ownerOf(session),
    session.team && `team: ${session.team}`,
    session.project,
    ...Object.entries(session.labels)
      .slice(0, 3)
      .map((pair) => pair.join("=")),
    spending(session.usage),
    ago(session.updatedAt),
  ];
  return el(
    "li",
    { key: session.id },
    el(
      "a.line.session-line",
      { href: `/sessions/${session.id}` },
      el(
        "div.grow",
        el("strong", titleOf(session)),
        detail,
        el(
          "p.facts",
          facts.filter(Boolean).map((fact) => el("span", visible(String(fact)))),
        ),
      ),
      stateBadge(session),
    ),
    children.length > 0 &&
      el(
        "ul.list.children",
        { "aria-label": "Its tasks" },
        children.map((child) => row(child, members)),
      ),
  );
}
