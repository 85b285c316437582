// The controls of a session that need a few words first.
import { patch, path, post, remove } from "../core/api.js";
import { turnTakers } from "../core/cluster.js";
import { useFields } from "../core/drafts.js";
import { navigate } from "../core/router.js";
import { me, owns } from "../core/user.js";
import { el } from "../ui/dom.js";
import { Dialog, field, select } from "../ui/parts.js";
import { BudgetDialog } from "./budget.js";
import { PublishDialog } from "./publish.js";
import { PullDialog } from "./pull.js";
import { recoveryFields, withRecovery } from "./recovery.js";
import { VerifyDialog } from "./verify.js";

/** @typedef {import("./publish.js").Props & {turn?: string, open?: Api["PullRequest"], onPublished?: () => void, onWarning: (warning?: string) => void, onClose: () => void}} Props */

/** @param {Session} session
 * @param {string} control
 * @param {object} [body] */
export const control = (session, control, body) =>
  post(path`/v1/sessions/${session.id}/${control}`, body);

/** @param {Session} session */
const otherAgents = (session) => turnTakers(session).filter(({ id }) => id !== session.agent);

/** What it means to give someone control, before that is done.
 * @param {Session} session */
const lendingNotice = ({ owner }) =>
  el(
    "p.notice",
    { "data-level": "warning" },
    `Whoever controls this session can run commands wherever its agent can. They use ${owner === me.value?.user ? "your" : `${owner}'s`} keys, git logins and budget, and can read any key that the egress proxy does not hold.`,
  );

/** @param {Props} props */
function HandOffDialog({ session, onWarning, onClose }) {
  const fields = useFields(`${session.id}/handoff`);
  return el(
    Dialog,
    {
      title: "Hand off",
      verb: "Hand off",
      fields,
      onClose,
      act: (values) =>
        control(session, "handoff", values).then(({ warning }) => onWarning(warning)),
    },
    session.turns &&
      field("To another agent", select(fields.text("agent"), otherAgents(session), "Choose one")),
    owns(session) &&
      field(
        session.turns ? "Or to a person" : "To a person",
        el("input", { ...fields.text("user"), placeholder: "Their name", autocapitalize: "off" }),
      ),
    el(
      "p.muted",
      "An agent takes over with the next turn, and gets a digest of the conversation. For a person, the session is parked.",
    ),
    fields.get("user").trim() && lendingNotice(session),
  );
}

/** @param {Pick<Props, "session" | "turn" | "onClose">} props */
export function ForkDialog({ session, turn, onClose }) {
  const fields = useFields(`${session.id}/fork`);
  return el(
    Dialog,
    {
      title: "Fork",
      verb: "Fork",
      fields,
      onClose,
      act: (values) =>
        control(session, "fork", { ...values, turn }).then((fork) =>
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
        ...fields.text("title", `Fork of ${session.title ?? session.id}`.slice(0, 200)),
        maxLength: 200,
      }),
    ),
    field(
      "Agent",
      select(fields.text("agent"), otherAgents(session), `${session.agent}, as before`),
    ),
  );
}

/** @param {Props} props */
function RecoveryDialog({ session, onClose }) {
  const fields = useFields(`${session.id}/recovery`);
  return el(
    Dialog,
    {
      title: "Limits and failures",
      verb: "Save",
      fields,
      onClose,
      act: (values) => {
        const { recovery = {}, ...rest } = withRecovery(values);
        return patch(path`/v1/sessions/${session.id}`, { ...rest, recovery });
      },
    },
    recoveryFields(fields, session),
    el(
      "p.muted",
      "A fallback takes over when a limit would outlast the wait. With neither, a limit fails the turn.",
    ),
  );
}

/** From the least to the most. */
const ACCESS = [
  { id: "none", label: "None" },
  { id: "view", label: "View" },
  { id: "control", label: "Control" },
];

/** Why a user would keep more than this share gives them, if they would.
 * @param {Session} session
 * @param {string} user
 * @param {string} access */
function whyMoreRemains({ owner, sharedWith = {} }, user, access) {
  const rank = (/** @type {string} */ given) => ACCESS.findIndex(({ id }) => id === given);
  const exceeds = (/** @type {string} */ name) => rank(sharedWith[name]) > rank(access);
  if (user === "*") {
    const named = Object.keys(sharedWith).filter((name) => name !== "*" && exceeds(name));
    return named.length > 0 && `The shares with ${named.join(", ")} stay as they are.`;
  }
  if (user === owner) return `${user} owns it, and keeps every right.`;
  return (
    user &&
    exceeds("*") &&
    `${user} can still ${sharedWith["*"]} it, as everyone can. To end that, give * the access None.`
  );
}

/** @param {Props} props */
function ShareDialog({ session, onWarning, onClose }) {
  const fields = useFields(`${session.id}/share`);
  const access = fields.text("access", "view");
  const remains = whyMoreRemains(session, fields.get("user").trim(), access.value);
  return el(
    Dialog,
    {
      title: "Share",
      verb: "Save",
      fields,
      onClose,
      act: (values) => control(session, "shares", values).then(({ warning }) => onWarning(warning)),
    },
    Object.entries(session.sharedWith ?? {}).map(([user, given]) =>
      el("p", `${user === "*" ? "Everyone" : user} can ${given} it.`),
    ),
    field(
      "User",
      el("input", {
        ...fields.text("user"),
        required: true,
        placeholder: "A name, or * for everyone",
        autocapitalize: "off",
      }),
    ),
    field("Access", select(access, ACCESS)),
    remains && el("p.notice", { role: "status", "data-level": "warning" }, remains),
    access.value === "control" && lendingNotice(session),
  );
}

/** @type {Record<string, (props: Props) => View>} */
export const DIALOGS = {
  budget: BudgetDialog,
  handoff: HandOffDialog,
  fork: ForkDialog,
  publish: PublishDialog,
  pull: PullDialog,
  recovery: RecoveryDialog,
  share: ShareDialog,
  verify: VerifyDialog,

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
