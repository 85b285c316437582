import { get, post, problemOf, token } from "../core/api.js";
import { navigate } from "../core/router.js";
import { el, submitTo } from "../ui/dom.js";
import { useAction, useResource } from "../ui/hooks.js";
import { field, problem } from "../ui/parts.js";

/** The address that this tab left for the identity provider, which sends every browser back to `/`. */
const LEFT_FROM = "drover.left-from";

function leaveForProvider() {
  sessionStorage.setItem(LEFT_FROM, location.href);
  location.assign("/v1/oidc/login");
}

/** Takes a sign-in's outcome out of the address, and goes back to the view that was asked for. */
export function returnFromSignIn() {
  const left = sessionStorage.getItem(LEFT_FROM);
  sessionStorage.removeItem(LEFT_FROM);
  const returns = location.pathname === "/" && left?.startsWith(`${location.origin}/`);
  navigate(left && returns ? left : location.href.split("#")[0], { replace: true });
}

/** Trades a link's code for this browser's token.
 * @param {string} code */
export const redeem = async (code) => token.set((await post("/v1/sign-in", { code })).token);

/** A token only makes a link, so that it is never kept in the browser.
 * @param {string} typed */
async function signIn(typed) {
  const code = typed.match(/#code=(.+)/)?.[1];
  if (code) return redeem(code);
  const answer = await fetch("/v1/pairings", {
    method: "POST",
    headers: { Authorization: `Bearer ${typed.replace(/[^ -~]/g, "?")}` },
  }).catch(() => null);
  if (!answer?.ok) throw await problemOf(answer);
  return redeem((await answer.json()).code);
}

/** @param {{error?: Error, ended: boolean}} props why the link that it was opened with did not
 * work, and whether this page was signed in until now */
export function SignInPage({ error, ended }) {
  document.title = "Sign in · Drover";
  const action = useAction();
  const methods = useResource(
    "methods",
    () => /** @type {Promise<{oidc: boolean}>} */ (get("/v1/sign-in")),
  );
  return el(
    "main.gate",
    el(
      "form.card.stack",
      { onSubmit: submitTo(({ secret }) => action.run(() => signIn(secret.trim()))) },
      el("img", { src: "/assets/icon.svg", alt: "", width: 44, height: 44 }),
      el("h1", "Sign in to Drover"),
      ended &&
        el("p.notice", { role: "status" }, "Your sign-in has ended. Sign in again to go on."),
      methods.data?.oidc &&
        el("button.primary", { type: "button", onClick: leaveForProvider }, "Use single sign-on"),
      el(
        "p.muted",
        "Run ",
        el("code", "drover pair"),
        " where the server is, and open its link. Or paste that link, or a token, here.",
      ),
      problem(action.error ?? error),
      field(
        "Link or token",
        el("input", { name: "secret", type: "password", required: true, autocomplete: "off" }),
      ),
      el(
        "button",
        { class: methods.data?.oidc ? "" : "primary", disabled: action.busy },
        "Sign in",
      ),
    ),
  );
}
