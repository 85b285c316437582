// Getting agents ready. Every form is made from what the catalog says of the agent.
import { useState } from "preact/hooks";
import { get, path, pause, post } from "../core/api.js";
import { agents, isReal } from "../core/cluster.js";
import { ago, visible } from "../core/format.js";
import { navigate } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { isAdmin, mayWork } from "../core/user.js";
import { el } from "../ui/dom.js";
import { limitGauge } from "../ui/gauges.js";
import { useAction, useClock, useResource } from "../ui/hooks.js";
import { badge, loading, page, problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { AgentSignIn, canSignIn } from "./agent-sign-in.js";

const FEATURED = 6;

export const AgentsPage = () => page("Agents", null, el(Catalog, { most: Infinity }));

/** What a cluster with no session shows. */
export function Welcome() {
  const ready = useSignal(agents)?.filter((agent) => agent.ready && isReal(agent)) ?? [];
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
          el(
            "button",
            { class: ready.length > 0 ? "" : "primary", disabled: action.busy, onClick: demo },
            "Try the demo",
          ),
          el("span.muted", "The demo needs no key, and takes ten seconds."),
        ),
        problem(action.error),
      ),
      el("h2", ready.length > 0 || !isAdmin() ? "Your agents" : "Then get an agent ready"),
      el("p.muted", "Drover installs an agent on every worker, and keeps its sign-in encrypted."),
      el(Catalog, { most: FEATURED }),
    ),
  );
}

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
    .sort((a, b) => Number(b.ready) - Number(a.ready));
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
  const [progress, setProgress] = useState("");
  const [signingIn, setSigningIn] = useState(false);
  const needsInstall =
    !agent.ready && !!agent.install && !!agent.reason?.includes("drover agents install");
  const install = () =>
    action.run(async () => {
      /** @type {Installation} */
      let state = await post(path`/v1/agents/${agent.id}/install`);
      for (; !state.done; state = await get(path`/v1/agents/${agent.id}/installation`)) {
        setProgress(
          state.workers.map(({ id, state, detail }) => `${id}: ${detail ?? state}`).join("\n"),
        );
        await pause(500);
      }
      const failed = state.workers.find((worker) => worker.state === "failed");
      if (failed) throw new Error(`On worker ${failed.id}: ${failed.detail}`);
    });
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
    action.busy
      ? el("p.muted.lines", { role: "status" }, visible(progress) || "Installing…")
      : needsInstall
        ? el("code.muted.lines", agent.install)
        : el(
            "p.muted.lines",
            visible(
              agent.reason ??
                [
                  agent.version,
                  agent.models.length > 0 && `${agent.models.length} models`,
                  `on ${agent.workers
                    .filter(({ ready }) => ready)
                    .map(({ id }) => id)
                    .join(", ")}`,
                ]
                  .filter(Boolean)
                  .join(" · "),
            ),
          ),
    agent.limits &&
      el(
        "div",
        agent.limits.map(limitGauge),
        agent.limitsAt && el("p.muted", `Last heard ${ago(agent.limitsAt)}`),
      ),
    problem(action.error),
    el(
      "div.row",
      isAdmin() &&
        needsInstall &&
        el(SteadyButton, { class: "small", disabled: action.busy, onClick: install }, "Install"),
      mayWork() &&
        agent.ready &&
        el("a.button.small", { href: path`/new?agent=${agent.id}` }, "New session"),
      isAdmin() &&
        !needsInstall &&
        canSignIn(agent) &&
        el(
          "button.small",
          { class: agent.ready ? "" : "primary", onClick: () => setSigningIn(true) },
          "Sign in",
        ),
    ),
    signingIn && el(AgentSignIn, { agent, onClose: () => setSigningIn(false) }),
  );
}
