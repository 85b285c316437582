// Who is signed in, so that the page offers only what the gateway would allow.
import { path, pause, remove, token } from "./api.js";
import { Signal } from "./signal.js";

/** Known before the socket brings anything else, and before any view is shown. */
export const me = new Signal(/** @type {Identity | null} */ (null));
token.listen(() => me.set(null));

export const isAdmin = () => me.value?.role === "admin";

export const mayWork = () => isAdmin() || me.value?.role === "member";

/** @param {Session | Batch | Automation} thing */
export const owns = ({ owner }) => isAdmin() || (mayWork() && owner === me.value?.user);

/** @param {Session} session */
export const controls = (session) =>
  owns(session) ||
  (mayWork() &&
    [me.value?.user ?? "", "*"].some((user) => session.sharedWith?.[user] === "control"));

/** The browser forgets its token even if the gateway cannot be told. */
export async function signOut() {
  const id = me.value?.token;
  if (id) await Promise.race([remove(path`/v1/tokens/${id}`).catch(() => {}), pause(2000)]);
  token.set("");
  location.assign("/");
}
