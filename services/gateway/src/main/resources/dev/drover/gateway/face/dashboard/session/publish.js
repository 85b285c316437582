// The dialog that begins a publish, and the lines that show the running ones.
import { useLayoutEffect, useRef } from "preact/hooks";
import { path, remove } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { controls } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { Dialog, field, problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { pullRequestFields, pullRequestOf } from "./pull-request-fields.js";

/** @typedef {{session: Session, publishes: import("./publishes.js").Publishes}} Props */

/** @param {Session} session */
export const canPublish = (session) => session.workspace.kind !== "scratch";

/** Following sends prompts, and merges into the workspace.
 * @param {Session} session */
const canFollow = ({ turns, state, task, workspace }) =>
  turns && state !== "stopped" && (!task || task.staysOpen) && workspace.kind !== "directory";

/** @param {Props & {open?: Api["PullRequest"], onClose: () => void, onPublished?: (published: Api["Published"]) => void}} props
 * `open` is the session's pull request, whose branch the dialog starts with */
export function PublishDialog({ session, publishes, open, onClose, onPublished }) {
  useSignal(publishes.changed);
  const fields = useFields(`${session.id}/publish`);
  const push = fields.check("push", session.workspace.kind === "clone");
  const replace = fields.check("replace");
  const withPull = fields.get("pullRequest") !== "";
  const branch = fields.text("branch", open?.branch ?? `drover/${session.id}`);
  const exists = open?.branch === branch.value.trim();
  const isOpen = useRef(true);
  useLayoutEffect(() => {
    publishes.refresh();
    return () => {
      isOpen.current = false;
    };
  }, []);
  return el(
    Dialog,
    {
      title: "Publish",
      verb: `${replace.checked ? "Replace" : "Commit"}${withPull ? ` and ${exists ? "update" : "open"} the pull request` : push.checked ? " and push" : ""}`,
      underWay: publishes.sending || publishes.running.length > 0,
      fields,
      onClose,
      act: (values) =>
        // A gateway of an earlier release refuses `replace`, even if it is false.
        publishes
          .begin({
            branch: values.branch,
            message: values.message,
            push: push.checked || withPull,
            replace: replace.checked || undefined,
            pullRequest: pullRequestOf(values),
          })
          .then(onPublished)
          .catch((failure) => {
            if (!isOpen.current) publishes.report(failure);
            throw failure;
          }),
    },
    field(
      "Branch",
      el("input", {
        ...branch,
        required: true,
      }),
    ),
    field(
      "Commit message",
      el("input", {
        ...fields.text("message"),
        placeholder: "The session's title, and the changed files",
      }),
    ),
    el(
      "label.option",
      el("input", { ...push, checked: push.checked || withPull, disabled: withPull }),
      "Push it to origin",
    ),
    el("label.option", el("input", replace), "Replace what this session published there before"),
    pullRequestFields(fields, exists ? "Update its pull request" : "Open a pull request", {
      exists,
      mayFollow: canFollow(session) && !open?.followed,
    }),
    el(PublishProgress, { session, publishes }),
    publishes.running.length > 0 &&
      el("p.muted", "It goes on if you close this. Another can begin once it has ended."),
  );
}

/** @param {Props} props */
export function PublishProgress({ session, publishes }) {
  useSignal(publishes.changed);
  return [
    publishes.running.map((request) => el(RunningPublish, { key: request.id, session, request })),
    publishes.failure &&
      el(
        "div.problem",
        { role: "alert" },
        el("span", visible(publishes.failure.message)),
        el(
          "button.small",
          { type: "button", onClick: () => publishes.report(undefined) },
          "Dismiss",
        ),
      ),
  ];
}

/** @param {{session: Session, request: RunningRequest}} props */
function RunningPublish({ session, request: { id, by, doing, seconds } }) {
  const action = useAction();
  const stop = () =>
    remove(path`/v1/sessions/${session.id}/requests/${id}`).catch((refusal) => {
      // It has just ended, and its line is about to go.
      if (refusal.code !== "request_not_found") throw refusal;
    });
  return [
    el(
      "p.held.publishing",
      el("span.grow", { role: "status" }, visible(`${by} began a publish. ${doing}`)),
      el("span", `${seconds} s`),
      controls(session) &&
        el(
          SteadyButton,
          { class: "small", type: "button", onClick: () => action.run(stop) },
          "Stop publishing",
        ),
    ),
    problem(action.error),
  ];
}
