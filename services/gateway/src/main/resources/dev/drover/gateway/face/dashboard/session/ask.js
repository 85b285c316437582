import { path, post } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { visible } from "../core/format.js";
import { requiredPolicies, teamsBinding } from "../core/teams.js";
import { isAdmin } from "../core/user.js";
import { Diff, tally } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { Questions } from "./questions.js";

/** An open approval or question, with the ways to answer it.
 * @param {{session: Session, interaction: Interaction, heading?: View}} props */
export function Ask({ session, interaction, heading }) {
  const action = useAction();
  const fields = useFields(`${session.id}/answer/${interaction.id}`);
  /** @param {object} body */
  const answer = (body) =>
    action.run(() =>
      post(path`/v1/sessions/${session.id}/interactions/${interaction.id}`, body).then(
        fields.clear,
      ),
    );
  const isQuestion = interaction.kind === "question";
  const isBound = !isAdmin() && requiredPolicies(teamsBinding(session)).length > 0;
  return el(
    "article.card.ask",
    { "aria-label": isQuestion ? "Question" : "Approval" },
    heading ??
      el(
        "h2",
        `${session.activeAgent ?? session.agent} ${isQuestion ? "has a question" : "asks for permission"}`,
      ),
    interaction.warning &&
      el("p.notice", { "data-level": "warning" }, visible(interaction.warning)),
    el(
      "fieldset",
      { disabled: action.busy },
      isQuestion
        ? el(Questions, { interaction, fields, answer })
        : el(Permission, { interaction, fields, answer, isBound }),
    ),
    interaction.referredBy && el("p.muted", `Left to you by ${interaction.referredBy}.`),
    interaction.expiresAt &&
      el(
        "p.muted",
        `With no answer, it is denied at ${new Date(interaction.expiresAt).toLocaleString()}.`,
      ),
    problem(action.error),
  );
}

/** @typedef {{interaction: Interaction, fields: import("../core/drafts.js").Fields, answer: (body: object) => void}} Answering */

/** The kinds of option that allow more than one call. */
const LASTING = ["allow_always", "allow_session"];

/** It shows the real command, whole, and not only what the agent calls it.
 * Someone who `isBound` by a required policy may allow only what it has left to them, and only once.
 * @param {Answering & {isBound: boolean}} props */
function Permission({ interaction, fields, answer, isBound }) {
  const { title, tool, input, changes, url, grant, referredBy } = interaction;
  const mayAllow = !isBound || !!referredBy;
  const options = interaction.options.filter(
    ({ kind }) => !kind.startsWith("allow") || (mayAllow && !(isBound && LASTING.includes(kind))),
  );
  const others = options.filter(
    ({ kind, description }) =>
      description ||
      !/^(allow|reject)(_once)?$/.test(kind) ||
      options.filter((other) => other.kind === kind).length > 1,
  );
  const message = () => fields.get("reason").trim() || undefined;
  return [
    el("pre.code.wrap", { tabIndex: 0 }, visible(tool?.command ?? title)),
    tool?.outside &&
      el(
        "p.notice",
        { "data-level": "warning" },
        `This is outside the workspace: ${visible(tool.paths.join(", "))}`,
      ),
    url && pageLink(url),
    changes?.map((file) => el(Change, { file })),
    input !== undefined &&
      el(
        "details",
        el("summary", "Its whole input"),
        el("pre.code.wrap", { tabIndex: 0 }, visible(JSON.stringify(input, null, 2))),
      ),
    el(
      "div.row",
      el(
        SteadyButton,
        { class: "primary", disabled: !mayAllow, onClick: () => answer({ decision: "allow" }) },
        "Allow",
      ),
      el(
        SteadyButton,
        {
          onClick: () => answer({ decision: "deny", message: message() }),
        },
        "Deny",
      ),
      el("input.grow", {
        ...fields.text("reason"),
        placeholder: "Why not?",
        "aria-label": "A reason to deny",
      }),
    ),
    !mayAllow && el("p.muted", "The policy that your team requires has yet to rule on this."),
    others.map(({ id, kind, label, description }) =>
      el(
        "div.row",
        el(
          SteadyButton,
          {
            class: "small",
            onClick: () =>
              answer({ option: id, message: kind.startsWith("allow") ? undefined : message() }),
          },
          visible(label).slice(0, 60),
        ),
        el("span.muted.lines", visible((id === "allow_session" && grant) || description || "")),
      ),
    ),
  ];
}

/** @param {{file: Api["FileChanged"]}} props */
function Change({ file }) {
  return el(
    "details.card.tool",
    { open: true },
    el(
      "summary",
      icon("edit"),
      el("code.lines", visible(file.path)),
      el("span.status", `to be ${file.change}`),
      file.diff && tally(file.diff),
    ),
    file.diff && el(Diff, { hunks: file.diff, path: file.path }),
  );
}

/** The host is the browser's own reading of the address, so it is where the link leads.
 * @param {string} address */
function pageLink(address) {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || !["http:", "https:"].includes(url.protocol))
    return el("p.notice", { "data-level": "warning" }, "It names a page that is no web address.");
  return el(
    "p.lines",
    el(
      "a",
      { href: url.href, target: "_blank", rel: "noopener noreferrer" },
      "Open the page on ",
      el("strong", url.host),
    ),
    "\n",
    el("code.muted", url.href),
  );
}
