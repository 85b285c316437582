import { useState } from "preact/hooks";
import { get, path, remove } from "../core/api.js";
import { several, visible, when } from "../core/format.js";
import { me } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, loaded } from "../ui/parts.js";
import { Confirm } from "./confirm.js";
import { Listing } from "./list.js";

/** The server's own user, whose token is in its data directory. */
const SERVER = "admin";

export function UsersTab() {
  const stored = useResource(
    "users",
    (unwanted) => /** @type {Promise<Api["UserList"]>} */ (get("/v1/users", unwanted)),
  );
  const [removal, setRemoval] = useState(/** @type {Api["UserRemoval"] | null} */ (null));
  /** @param {string} user */
  async function removeUser(user) {
    setRemoval(await (await remove(path`/v1/users/${user}`)).json());
    stored.reload();
  }
  return loaded(stored, ({ users }) =>
    el(
      Listing,
      {
        name: "users",
        purpose: "Everyone who has signed in, or has a token, a credential or an open session.",
        rows: users.map((user) => rowOf(user, removeUser)),
      },
      el("div", { role: "status" }, removal?.user && outcomeOf(removal)),
    ),
  );
}

/** @param {Api["UserView"]} person
 * @param {(user: string) => Promise<void>} removeUser
 * @returns {import("./list.js").Row} */
function rowOf(person, removeUser) {
  const { user, role, name, email, teams, openSessions, tokens, credentials, removedAt } = person;
  return {
    key: user,
    title: user,
    badges: [
      role && badge("", role),
      user === me.value?.user && badge("running", "you"),
      removedAt && badge("failed", `removed ${when(removedAt)}`),
    ],
    facts: [
      name,
      email !== user && email,
      teams.length > 0 && `teams: ${teams.join(", ")}`,
      several(openSessions, "open session"),
      several(tokens, "token"),
      several(credentials, "credential"),
    ],
    actions: [
      el("a.button.small", { href: path`/settings/usage?by=day&user=${user}` }, "Usage"),
      el("a.button.small", { href: path`/settings/audit?user=${user}` }, "Audit"),
      user !== SERVER &&
        user !== me.value?.user &&
        el(
          Confirm,
          { verb: "Remove", object: `the user ${user}`, act: () => removeUser(user) },
          consequencesFor(person),
        ),
    ],
  };
}

/** @param {Api["UserView"]} person */
const consequencesFor = ({ tokens, credentials, openSessions }) => [
  el(
    "ul",
    el(
      "li",
      `Revokes ${several(tokens, "token")}, which signs out their browsers and command lines.`,
    ),
    el(
      "li",
      `Deletes ${several(credentials, "credential")}: their own agent keys, sign-ins and git logins.`,
    ),
    el(
      "li",
      `Stops ${several(openSessions, "open session")} for good. Transcripts and files stay.`,
    ),
  ),
  el(
    "p.muted",
    "This cannot be undone. With single sign-on, remove them at the identity provider too, or they can sign in again.",
  ),
];

/** @param {Api["UserRemoval"]} removal */
const outcomeOf = ({ user, tokens, credentials, sessions, tokensMadeForOthers: left }) =>
  el(
    "p.notice",
    { "data-level": left.length > 0 ? "warning" : undefined },
    `${visible(user)} is removed: ${several(tokens, "token")} revoked, ${several(credentials, "credential")} deleted, ${several(sessions.length, "session")} stopped.`,
    left.length > 0 && [
      ` The tokens that they made for others still work: ${visible(left.map((token) => `${token.name} of ${token.user}`).join(", "))}. `,
      el("a", { href: "/settings/tokens" }, "Review the tokens"),
    ],
  );
