// The page that `drover login` opens. It grants the command line a code, which is of use only with
// the verifier that the command holds (PKCE), and sends that code nowhere but to a loopback port.
import { useState } from "preact/hooks";
import { post } from "../core/api.js";
import { visible } from "../core/format.js";
import { navigate } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { me } from "../core/user.js";
import { Copyable } from "../ui/copyable.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { loading, problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";

const ADDRESS = /^#\/authorize(\?|$)/;
const MAX_PORT = 65_535;
const MAX_NAME = 64;

/** A command that cannot be reached from this browser has no `callback`.
 * @typedef {{challenge: string, name: string, callback?: {port: number, state: string}}} Request */

/** @param {string} hash */
export const asksToAuthorize = (hash) => ADDRESS.test(hash);

/** Null if the address is not one that `drover login` makes.
 * @param {string} hash
 * @returns {Request | null} */
function requestIn(hash) {
  const query = new URLSearchParams(hash.replace(ADDRESS, ""));
  const { challenge = "", name = "", port = "", state = "" } = Object.fromEntries(query);
  if (!/^[\w-]{43}$/.test(challenge) || !name.trim() || name.length > MAX_NAME) return null;
  if (!query.has("port") && !query.has("state")) return { challenge, name };
  const isPort = /^[1-9]\d*$/.test(port) && Number(port) <= MAX_PORT;
  return isPort && /^[\w-]{16,128}$/.test(state)
    ? { challenge, name, callback: { port: Number(port), state } }
    : null;
}

/** @param {NonNullable<Request["callback"]>} callback
 * @param {Record<string, string>} outcome */
const returnTo = ({ port, state }, outcome) =>
  location.replace(
    `http://127.0.0.1:${port}/callback?${new URLSearchParams({ ...outcome, state })}`,
  );

/** @param {{hash: string}} props */
export function AuthorizePage({ hash }) {
  document.title = "Sign in the command line · Drover";
  const user = useSignal(me);
  const request = requestIn(hash);
  if (!user) return el("main.gate", loading());
  return el(
    "main.gate",
    el(
      "div.card.stack",
      el("img", { src: "/assets/icon.svg", alt: "", width: 44, height: 44 }),
      el("h1", "Sign in the command line"),
      request
        ? el(Question, { key: `${user.token} ${hash}`, request, user })
        : [
            problem(
              new Error(
                "This address is incomplete or damaged. Open the whole address that the command printed.",
              ),
            ),
            el("a.button", { href: "/" }, "All sessions"),
          ],
    ),
  );
}

/** @param {{request: Request, user: Identity}} props */
function Question({ request: { challenge, name, callback }, user }) {
  const action = useAction();
  const [codeToCopy, setCodeToCopy] = useState("");
  const leave = () => navigate("/", { replace: true });
  async function grant() {
    const { code } = await post("/v1/sign-in/grants", { challenge, name });
    if (callback) returnTo(callback, { code });
    else setCodeToCopy(code);
  }
  if (codeToCopy)
    return [
      el("p", "Paste this code into the terminal that waits for it. Give it to nobody else."),
      el(Copyable, { value: codeToCopy }, el("button", { onClick: leave }, "Done")),
    ];
  return [
    el(
      "p.lines",
      "The command line on ",
      el("strong", visible(name)),
      " asks to act as ",
      el("strong", user.user),
      ` (${user.role}), until this browser's sign-in ends.`,
    ),
    el(
      "p.notice",
      { "data-level": "warning" },
      "Go on only if you have just run ",
      el("code", "drover login"),
      " yourself.",
    ),
    problem(action.error),
    el(
      "div.row.end",
      el(
        "button",
        { onClick: () => (callback ? returnTo(callback, { error: "access_denied" }) : leave()) },
        "Cancel",
      ),
      el(
        SteadyButton,
        { class: "primary", disabled: action.busy, onClick: () => action.run(grant) },
        "Authorize",
      ),
    ),
  ];
}
