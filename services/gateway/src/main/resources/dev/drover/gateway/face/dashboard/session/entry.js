import { Component } from "preact";
import { reworded } from "../core/advice.js";
import { path } from "../core/api.js";
import { agentName, spending, visible, when } from "../core/format.js";
import { Attachment } from "../ui/blobs.js";
import { Diff, tally } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { Clipped, Fold } from "../ui/fold.js";
import { icon } from "../ui/icons.js";
import { Markdown } from "../ui/markdown.js";
import { CheckRun } from "./check.js";

const FAILURES = {
  rate_limited: "Rate limited",
  quota: "Plan used up",
  overloaded: "Provider overloaded",
  network: "Provider unreachable",
  auth: "Sign-in refused",
  billing: "No credit",
  context_full: "Context full",
  bad_request: "Bad request",
};

/** What a reader must not miss of an item, by its status.
 * @type {Record<string, string | undefined>} */
const CAVEATS = {
  cut: "The turn ended before this text did",
  missed: "The turn ended without taking this prompt, so it was queued",
  dropped: "This input may not have arrived",
};

/** @typedef {{onFork?: (turn: string) => void, onRewind?: (point: import("./rewind.js").Point) => void}} Actions */
/** @typedef {{entry: Entry, session: string} & Actions} Props */
/** @typedef {Props & {item: TurnItem, turn: Turn}} RowProps each kind reads the one that it has */

/** @type {Record<string, ((props: RowProps) => View) | undefined>} */
const KINDS = {
  prompt: ({ entry, item, turn }) =>
    el(Prompt, {
      prompt: (item ?? turn).prompt,
      note: item ? turn && "During the turn" : entry.takenBack ? "Taken back" : undefined,
    }),
  cancelled: Cancelled,
  speaker: ({ entry }) => el("p.speaker", `${visible(entry.text ?? "")} takes this turn`),
  import: ({ entry }) => el("p.remark", visible(entry.text ?? "")),
  gap: () => el("p.remark", "Earlier parts of this turn…"),
  message: ({ item }) => el(Markdown, { text: item.text ?? "" }),
  reasoning: ({ item }) =>
    el(Fold, {
      class: "reasoning",
      summary: item.status === "streaming" ? "Thinking…" : "Reasoning",
      content: () => el(Markdown, { text: item.text ?? "" }),
    }),
  tool: Tool,
  check: CheckRun,
  output: ({ item: { stream, text = "" } }) =>
    el("div", { class: stream }, el(Clipped, { text: text.replace(/\n$/, "") || " ", tag: "pre" })),
  file: ({ item: { file } }) =>
    file &&
    el(Fold, {
      class: "card tool",
      open: !!file.diff && file.diff.length < 1500,
      summary: [
        icon("edit"),
        el("strong", file.change),
        el("code.subject", visible(file.path).split("/").slice(-3).join("/")),
        file.diff && tally(file.diff),
      ],
      content: () =>
        file.diff
          ? el(Diff, { hunks: file.diff, path: file.path })
          : el("p.muted.pad", "The agent gave no diff. Changes has the session's own."),
    }),
  plan: ({ item }) =>
    el(
      "ol.card.plan",
      { "aria-label": "Plan" },
      item.plan?.items.map((step) =>
        el(
          "li",
          { "data-status": step.status },
          el(
            "span.box",
            { role: "img", "aria-label": step.status.replace("_", " ") },
            step.status === "completed" && icon("check"),
          ),
          visible(step.text),
        ),
      ),
    ),
  media: ({ item }) => item.media && el(Attachment, { file: item.media }),
  notice: ({ item }) => notice(item.level, item.text ?? ""),
  remark: ({ entry: { text, undoes }, item, onRewind }) => [
    text &&
      el(
        "p.remark",
        visible(text),
        undoes !== undefined &&
          onRewind &&
          el("button.link", { onClick: () => onRewind({ undo: true, number: undoes }) }, "Undo"),
      ),
    feedbackIn(item),
  ],
  mcpFailure: ({ item }) => {
    const { server, message } = /** @type {EventOf<"mcp.failed">["data"]} */ (item.data);
    const cause = message ? `: ${message}` : ".";
    return notice("warning", `MCP server “${server}” failed, so the agent lacks its tools${cause}`);
  },
  warning: ({ item }) => notice("warning", /** @type {{message: string}} */ (item.data).message),
  interaction: Decision,
  end: End,
};

/** What Drover has gathered from a pull request, which no other row shows.
 * @param {TurnItem} remark */
function feedbackIn({ type, data }) {
  const { cause, text } = /** @type {EventOf<"prompt.submitted">["data"]} */ (data ?? {});
  return (
    type === "prompt.submitted" &&
    cause === "review" &&
    el(Fold, {
      class: "card tool",
      summary: [icon("read"), el("strong", "Feedback")],
      content: () => el("div.printed", el(Clipped, { text, tag: "pre" })),
    })
  );
}

/** One row, which is drawn again only when it has changed.
 * @extends {Component<Props>} */
export class EntryView extends Component {
  /** @param {Props} next */
  shouldComponentUpdate(next) {
    const { entry, onFork, onRewind } = this.props;
    return !isSame(next.entry, entry) || next.onFork !== onFork || next.onRewind !== onRewind;
  }

  render() {
    const { entry } = this.props;
    const { item, turn } = entry;
    const Row = KINDS[entry.kind];
    const caveat = CAVEATS[item?.status ?? ""];
    const whole = item ? item.full : entry.kind === "prompt" && turn?.prompt?.full;
    return el(
      "div.entry",
      { "data-kind": entry.kind, class: entry.takenBack && "taken-back" },
      item?.turn && el("p.caveat.muted", "From an earlier turn"),
      Row && el(Row, /** @type {RowProps} */ ({ ...this.props, item, turn })),
      caveat && el("p.caveat", caveat),
      whole && el(Attachment, { file: whole, label: "This is cut short. Download the whole" }),
    );
  }
}

/** What a row shows of its turn is settled by the time that it appears.
 * @param {Entry} one
 * @param {Entry} other
 * @returns {boolean} */
function isSame(one, other) {
  return (
    one.item === other.item &&
    one.text === other.text &&
    one.takenBack === other.takenBack &&
    one.undoes === other.undoes &&
    one.children.length === other.children.length &&
    one.children.every((child, at) => isSame(child, other.children[at]))
  );
}

/** @param {string | undefined} level
 * @param {string} text
 * @param {View} [heading] */
const notice = (level, text, heading) =>
  el("div.notice", { "data-level": level }, heading, el(Clipped, { text, tag: "p" }));

/** @param {{prompt?: TurnPrompt, note?: string, class?: string}} props */
function Prompt({ prompt, note, class: classes }) {
  return (
    prompt &&
    el(
      "div.prompt",
      { class: classes, title: `From ${visible(prompt.by)}` },
      note && el("small", note),
      prompt.agent && el("strong", `To ${visible(agentName(prompt))}`),
      el(Clipped, { text: prompt.text, tag: "p" }),
      prompt.attachments?.map((file) => el(Attachment, { file })),
    )
  );
}

/** @param {RowProps} props */
function Cancelled({ turn: { prompt, error } }) {
  const note = error ? "Never started" : "Cancelled before it started";
  return [
    prompt?.cause
      ? el("p.remark", "The follow-up was called off")
      : el(Prompt, { prompt, note, class: "cancelled" }),
    error && notice("error", reworded(error.message)),
  ];
}

/** A call that began in an earlier turn has no name or kind.
 * @param {{entry: Entry}} props
 * @returns {View} */
function Tool({ entry }) {
  const { name = "Tool", kind = "other", title, input } = entry.item?.tool ?? {};
  const status = entry.text;
  const text = `${entry.item?.clipped ? "…" : ""}${entry.item?.text ?? ""}`;
  return el(Fold, {
    class: "card tool",
    open:
      status === "failed" || (status === "running" && (text !== "" || entry.children.length > 0)),
    summary: [
      icon(kind),
      el("strong", visible(name)),
      el("code.subject", visible(title ?? "").slice(0, 300)),
      el(
        "span.status",
        { "data-status": status },
        status === "succeeded" ? [icon("check"), el("span.hidden", status)] : status,
      ),
    ],
    content: () => [
      !!input &&
        status !== "running" &&
        el(
          "div.input",
          el(Clipped, {
            text:
              typeof input === "object" && "command" in input && typeof input.command === "string"
                ? input.command
                : JSON.stringify(input, null, 2),
            tag: "pre",
          }),
        ),
      entry.children.length > 0 &&
        el(
          "div.subagent",
          entry.children.map((child) => el(Tool, { key: child.key, entry: child })),
        ),
      text && el("div.printed", el(Clipped, { text, tag: "pre" })),
    ],
  });
}

/** One that is still open is shown as a card, by the composer.
 * @param {RowProps} props */
function Decision({ item: { request, answer } }) {
  if (!answer) return null;
  const { by, answers, message, option, decision } = answer;
  const chosen = Object.values(answers ?? {})
    .flat()
    .join(", ");
  const verb = chosen
    ? `Answered “${chosen}”`
    : {
        allow: option === "allow_session" ? "Allowed for the rest of the session" : "Allowed",
        deny: "Denied",
        cancelled: "Cancelled before anyone answered",
      }[decision];
  // No tool call above says what a request for a host was about.
  const subject = request?.grant && !request.tool ? ` (${request.title})` : "";
  return el(
    "p.decision",
    { title: visible(request?.title ?? "") },
    icon(decision === "allow" ? "check" : "cross"),
    visible(
      `${verb}${decision === "cancelled" ? "" : ` by ${by}`}${subject}${message ? `: ${message}` : ""}`,
    ),
  );
}

/** A turn's changes, its forks and a rewind all come from its checkpoint, so a turn with none offers none.
 * @param {RowProps} props */
function End({ entry, turn, item, session, onFork, onRewind }) {
  const { status, error, usage, continues, saved } = turn;
  return [
    status !== "succeeded" &&
      notice(
        status === "interrupted" || continues ? "warning" : "error",
        error ? reworded(error.message) : "The turn was interrupted.",
        error?.kind &&
          el(
            "strong",
            FAILURES[error.kind] ?? error.kind,
            error.retryAt && `, resets at ${when(error.retryAt)}`,
          ),
      ),
    el(
      "div.turn-end",
      el("time", { dateTime: item.time }, when(item.time, "short")),
      entry.takenBack && el("span", "Taken back"),
      usage && el("span", spending(usage)),
      saved &&
        el("a", { href: path`/sessions/${session}/changes?turn=${turn.id}` }, "What it changed"),
      onRewind &&
        saved &&
        el("button.link", { onClick: () => onRewind({ turn: turn.id }) }, "Rewind to here"),
      onFork &&
        saved && [
          el("button.link", { onClick: () => onFork(turn.id) }, "Fork from here"),
          el(
            "a",
            { href: path`/batches/new?session=${session}&turn=${turn.id}` },
            "Race from here",
          ),
        ],
    ),
  ];
}
