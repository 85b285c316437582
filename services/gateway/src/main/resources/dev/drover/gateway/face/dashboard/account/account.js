// What is the signed-in person's own: how they commit, what they may spend, and their credentials.
import { get } from "../core/api.js";
import { mayWork } from "../core/user.js";
import { GitCredentials } from "../settings/git-credentials.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { loaded, page } from "../ui/parts.js";
import { AgentKeys } from "./agent-keys.js";
import { GitAuthor } from "./git-author.js";
import { OwnTeams } from "./own-teams.js";

/** @param {string} title
 * @param {View} content */
const section = (title, content) =>
  el("section.stack", { "aria-label": title }, el("h2", title), content);

export function AccountPage() {
  const identity = useResource(
    "me",
    (unwanted) => /** @type {Promise<Identity>} */ (get("/v1/me", unwanted)),
  );
  return page(
    "Account",
    null,
    loaded(identity, (user) =>
      el(
        "div.settings-view.account",
        el(
          "p.facts",
          el("span", user.user),
          el("span", user.role),
          user.groups.length > 0 && el("span", `groups: ${user.groups.join(", ")}`),
        ),
        mayWork()
          ? [
              section("Teams", el(OwnTeams, {})),
              section("Agent keys and sign-ins", el(AgentKeys, {})),
              section("Git credentials", el(GitCredentials, { personal: true })),
              section("Commits", el(GitAuthor, { user })),
            ]
          : el("p.muted", "A viewer starts no sessions, and so needs no credentials."),
      ),
    ),
  );
}
