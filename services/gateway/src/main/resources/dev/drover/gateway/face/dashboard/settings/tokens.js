import { token as credential, get, path, post } from "../core/api.js";
import { ago, duration, several, when } from "../core/format.js";
import { here, navigate, parameter, place } from "../core/router.js";
import { isAdmin, me } from "../core/user.js";
import { el, valueTo } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, loaded, select } from "../ui/parts.js";
import { Confirm, removeIfThere } from "./confirm.js";
import { editor, Unsaved } from "./editor.js";
import { choice, DURATION, group, line } from "./inputs.js";
import { Listing, newLink } from "./list.js";
import { putAway, showOnce } from "./shown-once.js";
import { at, trimmed } from "./slot.js";

const TAB = "/settings/tokens";
const WEEK = 7 * 86_400_000;

/** Each includes those before it. */
const ROLES = [
  { id: "viewer", label: "Viewer", may: "Reads the sessions that are shared with them." },
  { id: "member", label: "Member", may: "Starts sessions, and so can run commands on a worker." },
  { id: "admin", label: "Admin", may: "Controls every session, and changes every setting." },
];

/** The roles whose tokens this user may make and revoke. */
const ownRoles = () => ROLES.slice(0, ROLES.findIndex(({ id }) => id === me.value?.role) + 1);

/** @param {Api["Token"]} token */
const isInUse = ({ id }) => id === me.value?.token;

export function TokensTab() {
  const stored = useResource("tokens", (unwanted) => get("/v1/tokens", unwanted));
  return loaded(stored, (/** @type {Api["TokenList"]} */ { tokens }) => {
    const users = [...new Set(tokens.map(({ user }) => user))].sort();
    return place.value.searchParams.has("new")
      ? formOf(users)
      : listing(tokens, users, stored.reload);
  });
}

/** @param {Api["Token"][]} tokens
 * @param {string[]} users
 * @param {() => void} reload */
function listing(tokens, users, reload) {
  const user = users.find((each) => each === parameter("user")) ?? "";
  const shown = tokens
    .filter((token) => !user || token.user === user)
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  return el(
    Listing,
    {
      name: "tokens",
      purpose:
        "A token signs in a person, a script or the command line, with a role. Each signed-in browser has one too.",
      action: newLink(`${TAB}?new`, "token"),
      rows: shown.map((token) => rowOf(token, reload)),
    },
    el(Unsaved, { form: `${TAB}?new`, what: "A new token" }),
    users.length > 1 &&
      el(
        "div.row",
        select(
          {
            "aria-label": "Whose tokens",
            value: user,
            onChange: valueTo((user) => navigate(here({ user }), { replace: true })),
          },
          users.map((id) => ({ id })),
          "Everyone's tokens",
        ),
        // Among one's own is the token that revokes the others.
        user &&
          user !== me.value?.user &&
          revoker(shown, `${several(shown.length, "token")} of ${user}`, reload, "Revoke all"),
      ),
  );
}

/** @param {Api["Token"]} token
 * @param {() => void} reload
 * @returns {import("./list.js").Row} */
function rowOf(token, reload) {
  const { id, name, user, role, by, createdAt, expiresAt } = token;
  const left = Math.max(0, Date.parse(expiresAt) - Date.now());
  return {
    key: id,
    title: name,
    badges: [
      isInUse(token) && badge("running", "this browser"),
      left < WEEK && badge("waiting", `${duration(left)} left`),
    ],
    facts: [
      `user ${user}`,
      role,
      `made by ${by} ${ago(createdAt)}`,
      `expires ${when(expiresAt)}`,
      id.slice(0, 8),
    ],
    actions:
      ownRoles().some((own) => own.id === role) &&
      revoker([token], `the token ${name} of ${user}`, reload),
  };
}

/** @param {Api["Token"][]} tokens
 * @param {string} object
 * @param {() => void} reload */
function revoker(tokens, object, reload, verb = "Revoke") {
  const signsOut = tokens.some(isInUse);
  const act = async () => {
    for (const { id } of tokens) {
      await removeIfThere(path`/v1/tokens/${id}`);
      putAway("tokens", id);
    }
    if (signsOut) credential.set("");
    else reload();
  };
  return el(
    Confirm,
    { verb, object, act },
    el(
      "p",
      "Whatever uses a revoked token is refused at once. So are the browsers that signed in with it, and the tokens that a member or a viewer made with it.",
    ),
    signsOut
      ? el(
          "p.notice",
          { "data-level": "warning" },
          "This browser is signed in with it. You will be signed out.",
        )
      : tokens[0].user === me.value?.user &&
          el("p.muted", "If you signed in here with it, you will be signed out."),
  );
}

/** @param {string[]} users */
const formOf = (users) =>
  editor({
    title: "New token",
    verb: "Create",
    back: TAB,
    initial: {
      name: "",
      user: "",
      role: me.value?.role === "viewer" ? "viewer" : "member",
      expiresIn: "90d",
    },
    inputs: ({ form }) =>
      group(
        "Token",
        !isAdmin() && "It signs in as you, and ends no later than this browser's sign-in.",
        line("Name", at(form, "name"), {
          required: true,
          maxLength: 128,
          hint: "What it is for, such as laptop or ci.",
        }),
        isAdmin() &&
          line("User", at(form, "user"), {
            suggestions: users,
            placeholder: form.value.name,
            hint: "Whom it signs in. A new name makes a new user.",
          }),
        choice("Role", at(form, "role"), ownRoles(), {
          hint: ROLES.find(({ id }) => id === form.value.role)?.may,
        }),
        line("Expires in", at(form, "expiresIn"), {
          ...DURATION,
          required: true,
          suggestions: ["1d", "7d", "30d", "90d", "365d"],
          hint: "Such as 12h or 90d, and at most 3650d.",
        }),
      ),
    save: async ({ name, user, role, expiresIn }) => {
      /** @type {Required<Api["Token"]>} */
      const made = await post("/v1/tokens", {
        name: name.trim(),
        user: trimmed(user),
        role,
        expiresIn: expiresIn.trim(),
      });
      showOnce({
        tab: "tokens",
        id: made.id,
        title: `The token ${made.name} signs in ${made.user} as ${made.role}`,
        value: made.token,
        use: "It goes on the sign-in page, into DROVER_TOKEN, or into a request as its bearer token.",
      });
    },
  });
