// One comment, to read or to edit.
import { useLayoutEffect, useRef } from "preact/hooks";
import { useDraft } from "../core/drafts.js";
import { visible } from "../core/format.js";
import { el, valueTo } from "../ui/dom.js";
import { badge } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { endOf, rangeOf } from "./anchor.js";
import { removeComment, typingOf, updateComment } from "./comments.js";

/** @typedef {import("./comments.js").LineComment} LineComment
 * @typedef {{earliest: number, set: (start: number) => void}} Starts the lines that it can begin at */

const MAX_CHARS = 10_000;

/** Where the person is typing. A comment that follows its line gets new elements, and the caret with them. */
const caret = { id: "", start: MAX_CHARS, end: MAX_CHARS, isAsked: false };

/** Gives the focus to this comment, when it is next drawn.
 * @param {string} id */
export const focusComment = (id) =>
  Object.assign(caret, { id, start: MAX_CHARS, end: MAX_CHARS, isAsked: true });

/**
 * @param {object} props
 * @param {LineComment} props.comment
 * @param {View} [props.place] names its file, where the card is apart from that
 * @param {boolean} [props.quotes] it is not under its lines
 * @param {boolean} [props.outdated]
 * @param {Starts} [props.starts]
 * @param {() => void} [props.onGone] moves the focus on
 */
export function CommentCard({
  comment,
  place,
  quotes,
  outdated = comment.outdated,
  starts,
  onGone,
}) {
  const card = useRef(/** @type {HTMLElement | null} */ (null));
  const where = `${comment.side === "old" ? "Old" : "New"} ${rangeOf(comment)}`;
  const edit = () => {
    focusComment(comment.id);
    updateComment(comment, { editing: true });
  };
  const remove = () => {
    onGone?.();
    removeComment(comment);
  };
  /** @param {string} text */
  const keep = (text) => {
    if (!text) return remove();
    card.current?.focus({ preventScroll: true });
    updateComment(comment, { text, editing: false });
  };
  return el(
    "article.comment",
    { ref: card, tabIndex: -1, "aria-label": `Comment on ${where.toLowerCase()}` },
    el(
      "div.row",
      place,
      el("span.muted", where),
      outdated && badge("waiting", "outdated"),
      el("span.grow"),
      !comment.editing && [
        el("button.link", { type: "button", onClick: edit }, "Edit"),
        el(SteadyButton, { type: "button", class: "link", onClick: remove }, "Remove"),
      ],
    ),
    quotes &&
      el("pre.code.wrap", { tabIndex: 0 }, visible(comment.code.join("\n").replace(/\r$/, ""))),
    comment.editing ? el(Editor, { comment, starts, keep }) : el("p", comment.text),
  );
}

/** @param {{comment: LineComment, starts?: Starts, keep: (text: string) => void}} props */
function Editor({ comment, starts, keep }) {
  const [typed, setTyped, forget] = useDraft(typingOf(comment), comment.text);
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  useLayoutEffect(() => {
    const element = /** @type {HTMLTextAreaElement} */ (area.current);
    if (caret.id === comment.id && (caret.isAsked || document.activeElement === document.body)) {
      element.focus({ preventScroll: !caret.isAsked });
      element.setSelectionRange(caret.start, caret.end);
      if (document.activeElement === element) caret.isAsked = false;
    }
  });
  const noteCaret = () => {
    const { selectionStart: start = 0, selectionEnd: end = 0 } = area.current ?? {};
    Object.assign(caret, { id: comment.id, start, end });
  };
  /** @param {string} text */
  const finish = (text) => {
    caret.id = "";
    forget();
    keep(text.trim());
  };
  /** @param {KeyboardEvent} key */
  function onKeyDown(key) {
    const saves = key.key === "Enter" && (key.ctrlKey || key.metaKey);
    if (!saves && !(key.key === "Escape" && typed === comment.text)) return;
    key.preventDefault();
    finish(typed);
  }
  const end = endOf(comment);
  return [
    el("textarea", {
      ref: area,
      "aria-label": "Comment",
      placeholder: "What should change here?",
      maxLength: MAX_CHARS,
      value: typed,
      onInput: valueTo((text) => {
        noteCaret();
        setTyped(text);
      }),
      onKeyDown,
      onKeyUp: noteCaret,
      onPointerUp: noteCaret,
    }),
    el(
      "div.row",
      starts &&
        starts.earliest < end &&
        el(
          "label.option.muted",
          "From line",
          el(
            "select",
            { value: comment.start, onChange: valueTo((start) => starts.set(Number(start))) },
            Array.from({ length: end - starts.earliest + 1 }, (_, back) =>
              el("option", { value: end - back }, end - back),
            ),
          ),
        ),
      el("span.grow"),
      el("button.small", { type: "button", onClick: () => finish(comment.text) }, "Discard"),
      el(
        "button.small.primary",
        { type: "button", disabled: !typed.trim(), onClick: () => finish(typed) },
        "Save",
      ),
    ),
  ];
}

// Someone who presses elsewhere has left the comment, and an update must not bring them back.
addEventListener("pointerdown", () => {
  caret.id = "";
});
