// Getting agents ready. Every form is made from what the catalog says of the agent.
import { useEffect, useState } from "preact/hooks";
import { causeOf } from "../core/advice.js";
import { get, path, post } from "../core/api.js";
import { advises, agents, isReal, lacksAKey } from "../core/cluster.js";
import { ago, visible } from "../core/format.js";
import { navigate } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { mayRun } from "../core/teams.js";
import { isAdmin, mayWork } from "../core/user.js";
import { el } from "../ui/dom.js";
import { limitGauge } from "../ui/gauges.js";
import { useAction, useClock, useMembership, useResource } from "../ui/hooks.js";
import { badge, loading, page, problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { AgentSignIn, canSignIn, takesOwnKey } from "./agent-sign-in.js";

const FEATURED = 6;

// The catalog gives an agent's state only as a sentence.
const BEING_INSTALLED = "It is being installed.";
const INSTALL_FAILED = "Its install failed.";

export function AgentsPage() {
  useMembership();
  return page("Agents", null, el(Catalog, { most: Infinity }));
}

/** What a cluster with no session shows. */
export function Welcome() {
  useMembership();
  const catalog = useSignal(agents) ?? [];
  const ready = catalog.filter((agent) => agent.ready && isReal(agent) && mayRun(agent));
  const demoIsBarred = catalog.some((agent) => agent.id === "demo" && !mayRun(agent));
  const action = useAction();
  const demo = () =>
    action.run(async () =>
      navigate(
        `/sessions/${(await post("/v1/sessions", { agent: "demo", prompt: "Show me what a turn looks like." })).id}`,
      ),
    );
  return el(
    "div.page",
    el(
      "div.page-inner",
      el(
        "header.hero",
        el("h1", "Welcome to Drover"),
        el(
          "p",
          "Run coding agents as sessions that outlast this tab, the network and the machine.",
        ),
        el(
          "div.row",
          ready.length > 0 && el("a.button.primary", { href: "/new" }, "Start a session"),
          !demoIsBarred && [
            el(
              "button",
              { class: ready.length > 0 ? "" : "primary", disabled: action.busy, onClick: demo },
              "Try the demo",
            ),
            el("span.muted", "The demo needs no key, and takes ten seconds."),
          ],
        ),
        problem(action.error),
      ),
      el("h2", ready.length > 0 || !isAdmin() ? "Your agents" : "Then get an agent ready"),
      el(
        "p.muted",
        isAdmin()
          ? "Drover installs an agent on every worker, and keeps its sign-in encrypted."
          : [
              "Your own keys, git logins and budgets are on ",
              el("a", { href: "/account" }, "your account page"),
              ".",
            ],
      ),
      el(Catalog, { most: FEATURED }),
    ),
  );
}

/** The nearest to being ready first. Someone has gone to the trouble of adding one that is not built in.
 * @param {Agent} agent */
const rankOf = (agent) =>
  agent.ready ? 0 : !lacksAKey(agent) ? 3 : agent.origin === "built-in" ? 2 : 1;

/** @param {{most: number}} props */
function Catalog({ most }) {
  const catalog = useSignal(agents);
  const onboarding = useResource(
    "onboarding",
    () => /** @type {Promise<{problems: string[]}>} */ (get("/v1/onboarding")),
    { version: catalog },
  );
  if (!catalog) return loading();
  const real = catalog
    .filter((agent) => isReal(agent) || agent.limits)
    .sort((a, b) => rankOf(a) - rankOf(b));
  return [
    onboarding.data?.problems.map((text) => el("p.notice", { "data-level": "warning" }, text)),
    el(
      "div.cards",
      real.slice(0, most).map((agent) => el(AgentCard, { key: agent.id, agent })),
    ),
    real.length > most && el("p", el("a", { href: "/agents" }, `All ${real.length} agents`)),
  ];
}

/** @param {{agent: Agent}} props */
function AgentCard({ agent }) {
  useClock();
  const action = useAction();
  const [signingIn, setSigningIn] = useState(false);
  const [following, setFollowing] = useState(false);
  const [failure, setFailure] = useState(/** @type {Error | undefined} */ (undefined));
  const needsInstall = !agent.ready && !!agent.install && advises(agent, "install");
  const installing = following || !!agent.reason?.includes(BEING_INSTALLED);
  // An admin can sign the whole cluster in, unless a team of theirs forbids them its keys.
  const needsOwnKey = !agent.ready && (!isAdmin() || agent.credentials === "none");
  /** @param {"install" | "update"} verb */
  const install = (verb) =>
    action.run(async () => {
      setFailure(undefined);
      await post(path`/v1/agents/${agent.id}/${verb}`);
      setFollowing(true);
    });
  /** @param {string} label
   * @param {() => unknown} onClick */
  const button = (label, onClick) =>
    el(SteadyButton, { class: "small", disabled: action.busy, onClick }, label);
  return el(
    "article.card.agent",
    { "aria-label": agent.label },
    el(
      "div.row.tight",
      el("h3.subject", agent.label),
      el("span.grow"),
      agent.ready
        ? badge("running", "ready")
        : badge(
            needsInstall ? "stopped" : "waiting",
            needsInstall ? "not installed" : "needs set-up",
          ),
    ),
    installing
      ? el(Installing, {
          agent: agent.id,
          onEnd: (error) => {
            setFollowing(false);
            setFailure(error);
          },
        })
      : needsInstall && !agent.reason?.includes(INSTALL_FAILED)
        ? el("code.muted.lines", agent.install)
        : !failure && el("p.muted.lines", visible(summaryOf(agent))),
    !needsInstall &&
      mayWork() &&
      !mayRun(agent) &&
      el("p.muted", "Your team's requirements or budget rule it out."),
    agent.limits &&
      el(
        "div",
        agent.limits.map(limitGauge),
        agent.limitsAt && el("p.muted", `Last heard ${ago(agent.limitsAt)}`),
      ),
    problem(action.error ?? failure),
    el(
      "div.row",
      isAdmin() &&
        !installing && [
          needsInstall && button("Install", () => install("install")),
          advises(agent, "update") && button("Update", () => install("update")),
          advises(agent, "refresh") &&
            button("Check again", () =>
              action.run(() => post(path`/v1/agents/${agent.id}/refresh`)),
            ),
        ],
      mayWork() &&
        agent.ready &&
        mayRun(agent) &&
        el("a.button.small", { href: path`/new?agent=${agent.id}` }, "New session"),
      isAdmin() &&
        !needsInstall &&
        !installing &&
        canSignIn(agent) &&
        el(
          "button.small",
          { class: agent.ready || needsOwnKey ? "" : "primary", onClick: () => setSigningIn(true) },
          "Sign in",
        ),
      mayWork() &&
        takesOwnKey(agent) &&
        agent.credentials !== "personal" &&
        el(
          "a.button.small",
          { class: needsOwnKey ? "primary" : "", href: path`/account?agent=${agent.id}` },
          "Use your own key",
        ),
    ),
    signingIn && el(AgentSignIn, { agent, onClose: () => setSigningIn(false) }),
  );
}

/** @param {Agent} agent */
function summaryOf(agent) {
  const { reason, version, models, workers, credentials } = agent;
  if (reason) {
    const needsAdmin = ["install", "update"].some((verb) => advises(agent, verb));
    return `${causeOf(reason)}${needsAdmin && !isAdmin() ? " An admin can set it up." : ""}`;
  }
  const ready = workers.filter((worker) => worker.ready).map(({ id }) => id);
  return [
    version,
    models.length > 0 && `${models.length} models`,
    `on ${ready.join(", ")}`,
    credentials === "personal" && "with your own key",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Follows an install, whoever began it, through a reload or an outage.
 * @param {{agent: string, onEnd: (failure?: Error) => void}} props */
function Installing({ agent, onEnd }) {
  const route = path`/v1/agents/${agent}/installation`;
  const { data, error } = useResource(
    route,
    (unwanted) => /** @type {Promise<Installation>} */ (get(route, unwanted)),
    { every: 1000 },
  );
  useEffect(() => {
    if (!data?.done) return;
    const failed = data.workers.find(({ state }) => state === "failed");
    onEnd(failed && new Error(visible(`On worker ${failed.id}: ${failed.detail}`)));
  }, [data?.done]);
  const progress = data?.workers.map(({ id, state, detail }) => `${id}: ${detail ?? state}`);
  return [
    el("p.muted.lines", { role: "status" }, visible(progress?.join("\n") || "Installing…")),
    problem(error),
  ];
}
