// A person's own key or sign-in for each agent. `?agent=` opens the dialog for one.

import { causeOf } from "../core/advice.js";
import { get, path } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { ago } from "../core/format.js";
import { here, navigate, parameter } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { membership } from "../core/teams.js";
import { Confirm, removeIfThere } from "../settings/confirm.js";
import { Listing } from "../settings/list.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, loaded, loading } from "../ui/parts.js";
import { AgentSignIn, canSignIn, takesOwnKey } from "../views/agent-sign-in.js";

/** @param {string} agent none closes the dialog */
const openFor = (agent) => navigate(here({ agent }), { replace: true });

export function AgentKeys() {
  useSignal(membership);
  const catalog = useSignal(agents);
  const stored = useResource(
    "own secrets",
    (unwanted) =>
      /** @type {Promise<Api["SecretList"]>} */ (get("/v1/secrets?personal=true", unwanted)),
    { version: catalog },
  );
  if (!catalog) return loading();
  const chosen = catalog.find((agent) => agent.id === parameter("agent") && canSignIn(agent));
  return [
    loaded(stored, ({ secrets }) => {
      /** @param {string} id */
      const ownOf = (id) => secrets.filter(({ agent }) => agent === id);
      const listed = catalog.filter(takesOwnKey);
      const others = secrets.flatMap(({ agent }) => agent ?? []);
      const ids = [...new Set([...listed.map(({ id }) => id), ...others])];
      return el(
        Listing,
        {
          name: "agents",
          inline: true,
          purpose:
            "Your sessions use your own key or sign-in, else their project's, else the cluster's. Nobody else's sessions get yours.",
          rows: ids.map((id) =>
            rowOf(
              id,
              catalog.find((agent) => agent.id === id),
              ownOf(id),
              stored.reload,
            ),
          ),
        },
        ids.length === 0 && el("p.muted", "No agent that you may run here takes a key."),
      );
    }),
    chosen &&
      el(AgentSignIn, {
        key: chosen.id,
        agent: chosen,
        personal: true,
        onClose: () => {
          openFor("");
          stored.reload();
        },
      }),
  ];
}

/** @param {string} id
 * @param {Agent | undefined} agent none, if no worker offers it any more
 * @param {Api["Secret"][]} own
 * @param {() => void} reload
 * @returns {import("../settings/list.js").Row} */
function rowOf(id, agent, own, reload) {
  const label = agent?.label ?? id;
  const verb = own.length > 0 ? "Replace" : "Add yours";
  async function removeOwn() {
    for (const secret of own) await removeIfThere(path`/v1/secrets/${secret.id}`);
    reload();
  }
  return {
    key: id,
    title: label,
    badges:
      own.length > 0
        ? badge("running", "your own")
        : agent?.ready
          ? badge("", "the cluster's")
          : badge("waiting", "no key"),
    facts: own.map(
      ({ name, file, updatedAt }) => `${file ? "signed in" : `${name} set`} ${ago(updatedAt)}`,
    ),
    failure: own.length > 0 && agent?.reason && causeOf(agent.reason),
    actions: [
      agent &&
        canSignIn(agent) &&
        el("button.small", { "aria-label": `${verb}: ${label}`, onClick: () => openFor(id) }, verb),
      own.length > 0 &&
        el(
          Confirm,
          { verb: "Remove", object: `your credentials for ${label}`, act: removeOwn },
          el(
            "p",
            "From their next turn, your sessions use their project's or the cluster's, if there is one that they may use.",
          ),
        ),
    ],
  };
}
