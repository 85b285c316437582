// The comments that a person has not sent yet. They are drafts, so the browser keeps them.
import { readDraft, useDraft, writeDraft } from "../core/drafts.js";
import { relocate } from "./anchor.js";
import { contentRoute, fingerprintOf, readChanges, readLines, routeOf } from "./reads.js";

/**
 * @typedef {import("./reads.js").Scope} Scope
 * @typedef {object} Remark
 * @property {string} id
 * @property {Scope} scope the diff that it was written on
 * @property {string} path
 * @property {string} [oldPath]
 * @property {import("./reads.js").Side} side
 * @property {string} fingerprint of the file when its lines were last looked for
 * @property {boolean} [outdated] they were not found then
 * @property {string} text empty until it is first saved
 * @property {boolean} [editing]
 * @typedef {Remark & import("./anchor.js").Anchor} LineComment
 */

/** A side of a file is gone, left out or too large, or its worker is of an earlier release. */
const UNREADABLE = ["file_not_found", "conflict", "too_large", "upgrade_required"];

/** @type {LineComment[]} */
const NONE = [];

/** @param {string} session */
const nameOf = (session) => `${session}/review/comments`;

/** What is typed is a draft of its own, so that a key redraws no diff.
 * @param {LineComment} comment */
export const typingOf = ({ scope, id }) => `${scope.session}/review/typing/${id}`;

/** @param {string} session */
export const useComments = (session) => useDraft(nameOf(session), NONE)[0];

/** @param {string} session */
const commentsOf = (session) => readDraft(nameOf(session), NONE);

/** @param {LineComment} comment */
export const addComment = (comment) =>
  writeDraft(nameOf(comment.scope.session), [...commentsOf(comment.scope.session), comment]);

/** @param {LineComment} comment
 * @param {Partial<LineComment>} change */
export const updateComment = ({ scope, id }, change) =>
  writeDraft(
    nameOf(scope.session),
    commentsOf(scope.session).map((each) => (each.id === id ? { ...each, ...change } : each)),
  );

/** @param {LineComment} comment */
export function removeComment(comment) {
  const rest = commentsOf(comment.scope.session).filter(({ id }) => id !== comment.id);
  writeDraft(nameOf(comment.scope.session), rest.length > 0 ? rest : undefined);
  writeDraft(typingOf(comment), undefined);
}

/** @param {LineComment} comment
 * @param {Scope} scope */
export const isIn = (comment, scope) =>
  routeOf(comment.scope, "changes") === routeOf(scope, "changes");

/** @param {LineComment} comment
 * @param {ChangedFile} file */
export const isAbout = ({ path }, file) => path === file.path || path === file.oldPath;

/** A comment also shows in another diff in which its file has the same two sides.
 * @param {LineComment} comment
 * @param {Scope} scope
 * @param {ChangedFile} file */
export const showsOn = (comment, scope, file) =>
  isAbout(comment, file) && (isIn(comment, scope) || comment.fingerprint === file.fingerprint);

/** Moves the comments on a file that has changed to where their lines are now, or marks them.
 * @param {Scope} scope
 * @param {ChangedFile} file
 * @param {AbortSignal} unwanted */
export async function followFile(scope, file, unwanted) {
  const fingerprint = fingerprintOf(file);
  /** @param {string} side */
  const behind = (side) =>
    commentsOf(scope.session).filter(
      (each) =>
        each.side === side &&
        each.fingerprint !== fingerprint &&
        isIn(each, scope) &&
        isAbout(each, file),
    );
  for (const side of /** @type {const} */ (["old", "new"])) {
    if (behind(side).length === 0) continue;
    const lines = await readLines(contentRoute(scope, file, side), unwanted).catch((error) => {
      if (UNREADABLE.includes(error.code)) return [];
      throw error;
    });
    for (const comment of behind(side)) {
      const anchor = relocate(comment, lines);
      updateComment(comment, {
        ...anchor,
        path: file.path,
        oldPath: file.oldPath,
        fingerprint,
        outdated: !anchor,
      });
    }
  }
}

/** The same for all comments on the session's whole diff. A turn's diff never changes.
 * @param {string} session
 * @param {AbortSignal} unwanted */
export async function followAll(session, unwanted) {
  for (const base of ["current", "first"]) {
    const scope = { session, turn: "", base };
    const comments = commentsOf(session).filter((each) => isIn(each, scope));
    if (comments.length === 0) continue;
    const { files } = await readChanges(scope, unwanted);
    for (const comment of comments) {
      const file = files.find((each) => isAbout(comment, each));
      if (file) await followFile(scope, file, unwanted);
      else updateComment(comment, { fingerprint: "", outdated: true });
    }
  }
}
