// The small parts that every view is made of.
import { useEffect, useRef } from "preact/hooks";
import { Problem } from "../core/api.js";
import { needsMe, questionsOf } from "../core/cluster.js";
import { isAdmin, me } from "../core/user.js";
import { el, submitTo } from "./dom.js";
import { useAction } from "./hooks.js";
import { Progress } from "./progress.js";
import { SteadyButton } from "./steady.js";

/** @param {string} tone
 * @param {View} text */
export const badge = (tone, text) => el("span.badge", { class: tone }, text);

/** A session's state, in this user's terms. One that waits only for its policy is as good as running.
 * @param {Session} session */
export function standingOf(session) {
  if (needsMe(session)) return { tone: "waiting", text: "needs you" };
  if (questionsOf(session).length > 0) return { tone: "pending", text: "waiting" };
  if (session.workspaceError) return { tone: "failed", text: "no workspace" };
  if (session.failure && session.state === "idle") return { tone: "failed", text: "failed" };
  const tone = session.state === "waiting" ? "running" : session.state;
  return { tone, text: tone === "running" && session.hold ? "parking" : tone };
}

/** @param {Session} session */
export function stateBadge(session) {
  const { tone, text } = standingOf(session);
  return badge(tone, text);
}

/** Someone who works alone, as the server's own user, is not told who they are.
 * @param {Session | Batch | Automation} thing */
export const ownerOf = ({ owner }) =>
  owner && (owner !== "admin" || me.value?.user !== "admin") && `by ${owner}`;

/** A session's own budget has the same codes.
 * @param {Error} error */
const isAboutATeam = (error) =>
  error instanceof Problem &&
  ["budget_exceeded", "budget_unenforceable", "requirement_unmet"].includes(error.code) &&
  /\bteam\b/i.test(error.message);

/** @param {Error | undefined} error
 * @param {() => void} [retry] */
export const problem = (error, retry) =>
  error &&
  el(
    "div.problem",
    { role: "alert" },
    el("span", error.message),
    isAboutATeam(error) &&
      el("a.button.small", { href: isAdmin() ? "/settings/teams" : "/account" }, "See the teams"),
    retry && el("button.small", { type: "button", onClick: retry }, "Try again"),
  );

/** @param {string} title
 * @param {...View} rest */
export const empty = (title, ...rest) => el("div.empty", el("h2", title), ...rest);

export const loading = () =>
  el("div.skeleton", { role: "status", "aria-label": "Loading" }, el("i"), el("i"), el("i"));

/** What has been loaded, or why it has not.
 * @template T
 * @param {import("./hooks.js").Resource<T>} resource
 * @param {(data: T) => View} show */
export const loaded = ({ data, error, reload }, show) => [
  problem(error, reload),
  data === undefined ? !error && loading() : show(data),
];

/** @param {string} title
 * @param {View} actions
 * @param {...View} content */
export const page = (title, actions, ...content) =>
  el(
    "div.page",
    el("div.page-inner", el("header.page-head", el("h1", title), actions), ...content),
  );

/** @param {string} label
 * @param {View} control */
export const field = (label, control) => el("label.field", el("span", label), control);

/** A `value` that is not among the choices is shown all the same, and not as a blank.
 * @param {{value?: string, [attribute: string]: unknown}} attributes
 * @param {Choice[]} choices
 * @param {string} [none] the label of choosing nothing */
export function select(attributes, choices, none) {
  const { value } = attributes;
  const shown =
    value && !choices.some(({ id }) => id === value) ? [...choices, { id: value }] : choices;
  return el(
    "select",
    attributes,
    none && el("option", { value: "" }, none),
    shown.map(({ id, label }) => el("option", { key: id, value: id }, label ?? id)),
  );
}

/** @param {string} name what it is a table of
 * @param {string[]} headings
 * @param {View[][]} rows */
export const table = (name, headings, rows) =>
  el(
    "div.table",
    { tabIndex: 0, role: "region", "aria-label": name },
    el(
      "table",
      el(
        "thead",
        el(
          "tr",
          headings.map((heading) => el("th", { scope: "col" }, heading)),
        ),
      ),
      el(
        "tbody",
        rows.map((cells) =>
          el(
            "tr",
            cells.map((cell) => el("td", cell)),
          ),
        ),
      ),
    ),
  );

/**
 * A form in front of the page. It closes once its action has succeeded. Closing it does not end an
 * action that has begun. `underWay` says that one was begun elsewhere, and bars another.
 * With no `act` it only informs.
 * The draft of its `fields` is erased by a success and by Cancel, and outlasts any other closing.
 * @param {{title: string, verb?: string, barred?: boolean, underWay?: boolean, fields?: import("../core/drafts.js").Fields, act?: (fields: Record<string, string>) => Promise<unknown>, onClose: () => void, children?: View}} props
 */
export function Dialog({ title, verb, barred, underWay, fields, act, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const action = useAction();
  const busy = action.busy || underWay;
  const close = () => dialog.current?.close();
  const finish = () => {
    close();
    fields?.clear();
  };
  useEffect(() => dialog.current?.showModal(), []);
  return el(
    "dialog",
    { ref: dialog, onClose, "aria-label": title },
    el(
      "form.stack",
      { onSubmit: submitTo((values) => act && action.run(() => act(values).then(finish))) },
      el("h2", title),
      children,
      action.busy && el(Progress, {}),
      problem(action.error),
      el(
        "div.row.end",
        el(
          "button",
          { type: "button", onClick: busy ? close : finish },
          busy || !act ? "Close" : "Cancel",
        ),
        act && el(SteadyButton, { class: "primary", disabled: busy || barred }, verb),
      ),
    ),
  );
}
