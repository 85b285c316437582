// The bar that counts the comments, and the dialog that sends them as one prompt.
import { useState } from "preact/hooks";
import { path, post } from "../core/api.js";
import { useDraft } from "../core/drafts.js";
import { several, visible } from "../core/format.js";
import { here } from "../core/router.js";
import { el, valueTo } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { Dialog, field } from "../ui/parts.js";
import { CommentCard } from "./comment-card.js";
import { followAll, removeComment, useComments } from "./comments.js";
import { promptOf } from "./prompt.js";

/** @typedef {import("./comments.js").LineComment} LineComment */

/** @param {{session: Session, mayComment: boolean}} props */
export function ReviewBar({ session, mayComment }) {
  const comments = useComments(session.id);
  const [isOpen, setOpen] = useState(false);
  const [wasSent, setSent] = useState(false);
  const saved = comments.filter(({ text }) => text).length;
  return [
    saved > 0
      ? el(
          "div.review-bar",
          el("span.grow", { role: "status" }, several(saved, "unsent comment")),
          mayComment
            ? el(
                "button.primary.small",
                { type: "button", onClick: () => setOpen(true) },
                "Finish the review",
              )
            : el("span", "This session takes no prompt from you now."),
        )
      : wasSent &&
        el(
          "div.review-bar",
          el("span.grow", { role: "status" }, "Your review was sent."),
          el("a", { href: `/sessions/${session.id}` }, "Open the conversation"),
        ),
    isOpen &&
      el(SendDialog, {
        session,
        comments,
        onSent: () => setSent(true),
        onClose: () => setOpen(false),
      }),
  ];
}

/** @param {{session: Session, comments: LineComment[], onSent: () => void, onClose: () => void}} props */
function SendDialog({ session, comments, onSent, onClose }) {
  const [remark, setRemark, clearRemark] = useDraft(`${session.id}/review/remark`, "");
  // Only as it opens: what is shown is what is sent, and a retry sends the same prompt.
  const followed = useResource(session.id, (unwanted) =>
    followAll(session.id, unwanted).then(() => true),
  );
  const sorted = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.start - b.start);
  const ready = sorted.filter(({ editing }) => !editing);
  async function act() {
    if (ready.length === 0) throw new Error("Save a comment first.");
    await post(path`/v1/sessions/${session.id}/prompts`, { text: promptOf(ready, remark) });
    ready.forEach(removeComment);
    clearRemark();
    onSent();
  }
  return el(
    Dialog,
    {
      title: "Send the review",
      verb: "Send to the agent",
      underWay: !followed.data && !followed.error,
      act,
      onClose,
    },
    field(
      "Overall remark (optional)",
      el("textarea.prose", { rows: 2, value: remark, onInput: valueTo(setRemark) }),
    ),
    el(
      "div.review-comments",
      sorted.map((comment) =>
        el(CommentCard, {
          key: comment.id,
          comment,
          quotes: true,
          place: linkTo(comment, onClose),
        }),
      ),
    ),
    ready.length < comments.length &&
      el("p.notice", "A comment that you are still writing is not sent. Save it to send it."),
    followed.error &&
      el(
        "p.notice",
        `The lines may have moved, and could not be checked. ${followed.error.message}`,
      ),
    session.hold
      ? el("p.muted", "The session is parked, so the review waits until you resume it.")
      : session.turn && el("p.muted", "A turn is running, so the review waits in the queue."),
  );
}

/** @param {LineComment} comment
 * @param {() => void} onClick */
function linkTo({ path: file, scope: { turn, base } }, onClick) {
  const href = here({ turn, base: base === "first" ? base : "", file });
  return el("a", { href, onClick }, el("code", visible(file)));
}
