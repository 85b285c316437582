// The controls of a session that need a few words first.
import { patch, path, post, remove } from "../core/api.js";
import { turnTakers } from "../core/cluster.js";
import { navigate } from "../core/router.js";
import { owns } from "../core/user.js";
import { el } from "../ui/dom.js";
import { Dialog, field, select } from "../ui/parts.js";
import { PublishDialog } from "./publish.js";
import { recoveryFields, withRecovery } from "./recovery.js";

/** @typedef {import("./publish.js").Props & {turn?: string, onClose: () => void}} Props */

/** @param {Session} session
 * @param {string} control
 * @param {object} [body] */
export const control = (session, control, body) =>
  post(path`/v1/sessions/${session.id}/${control}`, body);

/** @param {Session} session */
const otherAgents = (session) => turnTakers().filter(({ id }) => id !== session.agent);

/** @type {Record<string, (props: Props) => View>} */
export const DIALOGS = {
  handoff: ({ session, onClose }) =>
    el(
      Dialog,
      {
        title: "Hand off",
        verb: "Hand off",
        onClose,
        act: (fields) => control(session, "handoff", fields),
      },
      session.turns &&
        field("To another agent", select({ name: "agent" }, otherAgents(session), "Choose one")),
      owns(session) &&
        field(
          session.turns ? "Or to a person" : "To a person",
          el("input", { name: "user", placeholder: "Their name" }),
        ),
      el(
        "p.muted",
        "An agent takes over with the next turn, and gets a digest of the conversation. For a person, the session is parked.",
      ),
    ),

  fork: ({ session, turn, onClose }) =>
    el(
      Dialog,
      {
        title: "Fork",
        verb: "Fork",
        onClose,
        act: (fields) =>
          control(session, "fork", { ...fields, turn }).then((fork) =>
            navigate(`/sessions/${fork.id}`),
          ),
      },
      el(
        "p.muted",
        `A new session with the conversation and the files of ${turn ? "that turn" : "the last finished turn"}. This one stays as it is.`,
      ),
      field(
        "Title",
        el("input", {
          name: "title",
          maxLength: 200,
          defaultValue: `Fork of ${session.title ?? session.id}`.slice(0, 200),
        }),
      ),
      field(
        "Agent",
        select({ name: "agent" }, otherAgents(session), `${session.agent}, as before`),
      ),
    ),

  publish: PublishDialog,

  recovery: ({ session, onClose }) =>
    el(
      Dialog,
      {
        title: "Limits and failures",
        verb: "Save",
        onClose,
        act: (fields) => {
          const { recovery = {}, ...rest } = withRecovery(fields);
          return patch(path`/v1/sessions/${session.id}`, { ...rest, recovery });
        },
      },
      recoveryFields(session),
      el(
        "p.muted",
        "A fallback takes over when a limit would outlast the wait. With neither, a limit fails the turn.",
      ),
    ),

  share: ({ session, onClose }) =>
    el(
      Dialog,
      {
        title: "Share",
        verb: "Save",
        onClose,
        act: (fields) => control(session, "shares", fields),
      },
      Object.entries(session.sharedWith ?? {}).map(([user, access]) =>
        el("p", `${user === "*" ? "Everyone" : user} can ${access} it.`),
      ),
      field(
        "User",
        el("input", { name: "user", required: true, placeholder: "A name, or * for everyone" }),
      ),
      field(
        "Access",
        select(
          { name: "access" },
          [
            { id: "control", label: "Control" },
            { id: "none", label: "None" },
          ],
          "View",
        ),
      ),
      el("p.muted", "Whoever controls a session can run commands wherever its agent can."),
    ),

  stop: ({ session, onClose }) =>
    el(
      Dialog,
      { title: "Stop for good?", verb: "Stop", onClose, act: () => control(session, "stop") },
      el(
        "p",
        "Its processes end, and it takes no more prompts. Its transcript and its files stay. To pause it instead, park it.",
      ),
    ),

  delete: ({ session, onClose }) =>
    el(
      Dialog,
      {
        title: "Delete this session?",
        verb: "Delete",
        onClose,
        act: () => remove(path`/v1/sessions/${session.id}`).then(() => navigate("/")),
      },
      el(
        "p",
        "Its transcript and its workspace are erased, with any work that is not published. A directory of your own stays.",
      ),
    ),
};
