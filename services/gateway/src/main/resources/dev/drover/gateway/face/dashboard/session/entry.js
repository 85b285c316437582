import { Component } from "preact";
import { useState } from "preact/hooks";
import { path } from "../core/api.js";
import { agentName, printed, size, spending, visible, when } from "../core/format.js";
import { Attachment } from "../ui/blobs.js";
import { Diff, tally } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { Markdown } from "../ui/markdown.js";

const CLIP_CHARS = 4000;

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

/** @template {EventType} [T=EventType]
 * @typedef {{entry: Entry<T>, live: boolean, onFork?: (turn: string) => void}} Props */

/** @type {Record<string, (props: Props<any>) => View>} */
const KINDS = {
  prompt: (/** @type {Props<"prompt.submitted">} */ { entry }) =>
    el(
      "div.prompt",
      entry.event.data.agent && el("strong", `To ${visible(agentName(entry.event.data))}`),
      el(Clipped, { text: entry.text, tag: "p" }),
      entry.event.data.attachments?.map((file) => el(Attachment, { file })),
    ),
  message: ({ entry }) => el(Markdown, { text: entry.text }),
  reasoning: ({ entry, live }) =>
    el(Fold, {
      class: "reasoning",
      summary: live && !entry.status ? "Thinking…" : "Reasoning",
      content: () => el(Markdown, { text: entry.text }),
    }),
  tool: Tool,
  output: (
    /** @type {Props<"output">} */ {
      entry: {
        event: { data },
      },
    },
  ) =>
    el(
      "div",
      { class: data.stream },
      el(Clipped, { text: data.lines.join("\n") || " ", tag: "pre" }),
    ),
  file: (
    /** @type {Props<"file.changed">} */ {
      entry: {
        event: { data },
      },
    },
  ) =>
    el(Fold, {
      class: "card tool",
      open: !!data.diff && data.diff.length < 1500,
      summary: [
        icon("edit"),
        el("strong", data.change),
        el("code.subject", visible(data.path).split("/").slice(-3).join("/")),
        data.diff && tally(data.diff),
      ],
      content: () =>
        data.diff
          ? el(Diff, { hunks: data.diff })
          : el("p.muted.pad", "The agent gave no diff. Changes has the session's own."),
    }),
  plan: (/** @type {Props<"plan.updated">} */ { entry }) =>
    el(
      "ol.card.plan",
      { "aria-label": "Plan" },
      entry.event.data.items.map((item) =>
        el(
          "li",
          { "data-status": item.status },
          el(
            "span.box",
            { role: "img", "aria-label": item.status.replace("_", " ") },
            item.status === "completed" && icon("check"),
          ),
          visible(item.text),
        ),
      ),
    ),
  media: (/** @type {Props<"media">} */ { entry }) =>
    el(Attachment, { file: entry.event.data.content }),
  notice: (
    /** @type {Props<"notice">} */ {
      entry: {
        event: { data },
      },
    },
  ) => el("div.notice", { "data-level": data.level }, el(Clipped, { text: data.text, tag: "p" })),
  remark: ({ entry }) => el("p.remark", visible(entry.text)),
  speaker: ({ entry }) => el("p.speaker", `${visible(entry.text)} takes this turn`),
  mcpFailure: (/** @type {Props<"mcp.failed">} */ { entry }) => {
    const { server, message } = entry.event.data;
    return el(
      "div.notice",
      { "data-level": "warning" },
      el(Clipped, {
        text: `MCP server “${server}” failed, so the agent lacks its tools${message ? `: ${message}` : "."}`,
        tag: "p",
      }),
    );
  },
  decision: Decision,
  end: End,
};

/** One entry, which is drawn again only when it has changed.
 * @extends {Component<Props>} */
export class EntryView extends Component {
  /** @param {Props} next */
  shouldComponentUpdate(next) {
    return (
      next.entry.version !== this.props.entry.version ||
      next.live !== this.props.live ||
      next.onFork !== this.props.onFork
    );
  }

  render() {
    const { entry } = this.props;
    const whole = entry.event.full;
    return el(
      "div.entry",
      { "data-kind": entry.kind, "data-key": entry.key },
      el(KINDS[entry.kind], this.props),
      whole && el(Attachment, { file: whole, label: "This is cut short. Download the whole" }),
    );
  }
}

/** Its content is made only while it is open. It follows `open` until the reader has chosen.
 * @param {{class: string, open?: boolean, summary: View, content: () => View}} props */
function Fold({ class: classes, open = false, summary, content }) {
  const [chosen, choose] = useState(/** @type {boolean | null} */ (null));
  const shown = chosen ?? open;
  const toggle = (/** @type {Event} */ click) => {
    click.preventDefault();
    choose(!shown);
  };
  return el(
    "details",
    { class: classes, open: shown },
    el("summary", { onClick: toggle }, summary),
    shown && content(),
  );
}

/** Long text shows its start, or that of a program its end, until all is asked for.
 * @param {{text: string, tag: "p" | "pre"}} props */
function Clipped({ text, tag }) {
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > CLIP_CHARS;
  const more =
    cut && el("button.more", { onClick: () => setWhole(true) }, `Show all ${size(text.length)}`);
  if (tag === "p") return [el("p", visible(cut ? `${text.slice(0, CLIP_CHARS)}…` : text)), more];
  return [more, el("pre", printed(cut ? text.slice(-CLIP_CHARS).replace(/^.*\n/, "") : text))];
}

/** A call whose start is before the events at hand has no name or kind.
 * @param {Props<"tool.started">} props
 * @returns {View} */
function Tool({ entry, live }) {
  const { name = "Tool", kind = "other", title, input } = entry.event.data;
  const status = entry.status ?? (live ? "running" : "");
  return el(Fold, {
    class: "card tool",
    open:
      status === "failed" ||
      (status === "running" && (entry.text !== "" || entry.children.length > 0)),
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
          entry.children.map((child) => el(Tool, { key: child.key, entry: child, live })),
        ),
      entry.text && el("div.printed", el(Clipped, { text: entry.text, tag: "pre" })),
    ],
  });
}

/** One that is still open is shown as a card, by the composer.
 * @param {Props<"interaction.resolved">} props */
function Decision({ entry }) {
  if (!entry.status) return null;
  const { by, answers, message, option } = entry.event.data;
  const chosen = Object.values(answers ?? {})
    .flat()
    .join(", ");
  const verb = chosen
    ? `Answered “${chosen}”`
    : ({
        allow: option === "allow_session" ? "Allowed for the rest of the session" : "Allowed",
        deny: "Denied",
      }[entry.status] ?? "Cancelled");
  return el(
    "p.decision",
    { title: visible(entry.text) },
    icon(entry.status === "allow" ? "check" : "cross"),
    visible(`${verb} by ${by}${message ? `: ${message}` : ""}`),
  );
}

/** A turn's changes and its forks both come from its checkpoint, so a turn with none offers neither.
 * @param {Props<"turn.completed">} props */
function End({ entry, onFork }) {
  const { event } = entry;
  const isSaved = entry.status === "saved";
  const { status, error, usage, continues } = event.data;
  return [
    status !== "succeeded" &&
      el(
        "div.notice",
        { "data-level": status === "interrupted" || continues ? "warning" : "error" },
        error?.kind &&
          el(
            "strong",
            FAILURES[error.kind] ?? error.kind,
            error.retryAt && `, resets at ${when(error.retryAt)}`,
          ),
        el(Clipped, { text: error?.message ?? "The turn was interrupted.", tag: "p" }),
      ),
    el(
      "div.turn-end",
      el(
        "time",
        { dateTime: event.time },
        new Date(event.time).toLocaleTimeString([], { timeStyle: "short" }),
      ),
      usage && el("span", spending(usage)),
      isSaved &&
        el(
          "a",
          {
            href: path`/sessions/${event.session}/changes?turn=${String(event.turn)}&end=${event.seq}`,
          },
          "What it changed",
        ),
      onFork &&
        isSaved &&
        el("button.link", { onClick: () => onFork(String(event.turn)) }, "Fork from here"),
    ),
  ];
}
