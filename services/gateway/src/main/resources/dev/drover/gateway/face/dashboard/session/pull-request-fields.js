// A pull request, as the fields of a form that publishes.
import { VERBATIM } from "../settings/inputs.js";
import { el } from "../ui/dom.js";
import { field } from "../ui/parts.js";

export const ABOUT_FOLLOWING = "Follow it: failed checks, reviews and conflicts go to the agent";

/** The others appear once the first is ticked.
 * @param {import("../core/drafts.js").Fields} fields
 * @param {string} label of the first
 * @param {{mayFollow?: boolean, exists?: boolean}} [offers] the base and the draft of one that `exists` cannot change */
export function pullRequestFields(fields, label, { mayFollow, exists } = {}) {
  /** @param {string} text
   * @param {object} attributes */
  const option = (text, attributes) => el("label.option.wide", el("input", attributes), text);
  /** @param {string} text
   * @param {string} name
   * @param {string} placeholder */
  const input = (text, name, placeholder) =>
    field(text, el("input", { ...VERBATIM, ...fields.text(name), placeholder }));
  return [
    option(label, fields.check("pullRequest")),
    fields.get("pullRequest") && [
      input("Pull request's title", "pullTitle", exists ? "As it is" : "The session's title"),
      !exists && [
        input("Base branch", "base", "The one that it started from"),
        option("As a draft", fields.check("draft")),
      ],
      mayFollow && option(ABOUT_FOLLOWING, fields.check("follow")),
    ],
  ];
}

/** The values of `pullRequestFields`, as the API takes them.
 * @param {Record<string, string>} values
 * @returns {Api["PullRequestOptions"] | undefined} */
export const pullRequestOf = ({ pullRequest, pullTitle, base, draft, follow }) =>
  pullRequest ? { title: pullTitle, base, draft: !!draft, follow: !!follow } : undefined;
