import { useEffect, useRef, useState } from "preact/hooks";
import { get, isOutage, path, pause, post, remove } from "../core/api.js";
import { lacksAKey } from "../core/cluster.js";
import { useFields } from "../core/drafts.js";
import { visible } from "../core/format.js";
import { mayRun } from "../core/teams.js";
import { el } from "../ui/dom.js";
import { Dialog, field, loading, problem, select } from "../ui/parts.js";

/** @param {Agent} agent */
const hasAccount = (agent) => agent.auth === "device-code" || agent.auth === "paste-code";

/** @param {Agent} agent */
export const canSignIn = (agent) => hasAccount(agent) || agent.keys.length > 0;

/** Whether a key or a sign-in of this person's own would be of use.
 * @param {Agent} agent */
export const takesOwnKey = (agent) =>
  canSignIn(agent) && (agent.ready || lacksAKey(agent)) && mayRun(agent);

/** @param {string} name */
const secret = (name) =>
  el("input", { name, type: "password", required: true, autocomplete: "off" });

/** Signs the whole cluster in, or with `personal` only this person.
 * @param {{agent: Agent, personal?: boolean, onClose: () => void}} props */
export function AgentSignIn({ agent, personal, onClose }) {
  const fields = useFields(`agents/${agent.id}/sign-in`);
  const way = fields.get("way", hasAccount(agent) ? "account" : "key");
  const account = useLogin(way === "account" ? agent.id : "", personal, onClose);
  const { login } = account;
  /** @param {Record<string, string>} values */
  const act = ({ name, value, input }) =>
    way === "key"
      ? post("/v1/secrets", { agent: agent.id, name, value: value.trim(), personal })
      : account.finish(input);
  return el(
    Dialog,
    {
      title: `Sign in to ${agent.label}`,
      verb: way === "key" ? "Store the key" : "Continue",
      fields,
      act,
      onClose,
    },
    el(
      "p",
      personal
        ? "Only your own sessions will use this."
        : "Everyone who has none of their own will use this.",
    ),
    hasAccount(agent) &&
      agent.keys.length > 0 &&
      field(
        "With",
        select(fields.text("way", way), [
          { id: "account", label: "Your account" },
          { id: "key", label: "An API key" },
        ]),
      ),
    way === "key"
      ? [
          field(
            "Variable",
            select(
              fields.text("name", agent.keys[0]),
              agent.keys.map((id) => ({ id })),
            ),
          ),
          field("Key", secret("value")),
          el(
            "p.muted",
            "It is stored encrypted, in place of any earlier value, and only this agent gets it.",
          ),
        ]
      : [
          problem(account.error),
          !login && !account.error && loading(),
          login && [
            el("p", { role: "status" }, visible(login.message)),
            login.url?.match(/^https?:\/\//) &&
              el(
                "p.lines",
                el(
                  "a",
                  { href: login.url, target: "_blank", rel: "noopener noreferrer" },
                  login.url,
                ),
              ),
            login.code && el("p.device-code", login.code),
            login.state === "input" && field("The code that the page shows", secret("input")),
          ],
        ],
  );
}

/**
 * Runs an agent's own sign-in for as long as the caller is shown.
 * @param {string} agent none runs if it is empty
 * @param {boolean | undefined} personal
 * @param {() => void} onSuccess
 */
function useLogin(agent, personal, onSuccess) {
  const [state, setState] = useState(/** @type {{login?: Login, error?: Error}} */ ({}));
  const outcome = useRef(Promise.resolve());
  useEffect(() => {
    if (!agent) return;
    let wanted = true;
    setState({});
    outcome.current = (async () => {
      /** @type {Login} */
      let login = await post(path`/v1/agents/${agent}/login`, { personal });
      const route = path`/v1/logins/${login.id}`;
      while (login.state === "waiting" || login.state === "input") {
        if (!wanted) return void remove(route).catch(() => {});
        setState({ login });
        await pause(700);
        // The sign-in runs on a worker, and can outlast the gateway's outage.
        login = await get(route).catch((error) =>
          isOutage(error) ? login : Promise.reject(error),
        );
      }
      if (login.state !== "succeeded") throw new Error(login.message);
      if (wanted) onSuccess();
    })();
    outcome.current.catch((error) => wanted && setState({ error }));
    return () => {
      wanted = false;
    };
  }, [agent]);
  /** @param {string | undefined} input */
  const finish = async (input) => {
    if (input && state.login) await post(path`/v1/logins/${state.login.id}`, { input });
    // A failure is shown where the sign-in was, and the dialog stays open for it.
    await outcome.current.catch(() => Promise.reject(new Error("Close this, and try again.")));
  };
  return { ...state, finish };
}
