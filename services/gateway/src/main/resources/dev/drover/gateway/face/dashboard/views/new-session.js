import { get, path, post } from "../core/api.js";
import { agents, isReal } from "../core/cluster.js";
import { here, navigate, parameter } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { PromptBox, useDraft } from "../session/composer.js";
import { recoveryFields, withRecovery } from "../session/recovery.js";
import { el, submitTo, valueTo } from "../ui/dom.js";
import { useAction, useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, field, loaded, page, problem, select } from "../ui/parts.js";
import { WorkspaceFields, withWorkspace } from "./workspace-fields.js";

const APPROVALS = [
  { id: "ask", label: "Ask me" },
  { id: "allow", label: "Allow everything" },
  { id: "deny", label: "Deny everything" },
];

export function NewSessionPage() {
  const project = parameter("project");
  // An agent's models and modes can differ inside a project.
  const offers = useResource(
    "offers",
    async () => {
      const [{ agents }, { projects }, { policies }] = await Promise.all(
        [path`/v1/agents?project=${project}`, "/v1/projects", "/v1/policies"].map((route) =>
          get(route),
        ),
      );
      return /** @type {Offers} */ ({ agents, projects, policies });
    },
    { version: `${project} ${JSON.stringify(useSignal(agents))}` },
  );
  return page(
    "New session",
    null,
    loaded(offers, (data) => {
      const ready = data.agents
        .filter((agent) => agent.ready)
        .sort((a, b) => Number(isReal(b)) - Number(isReal(a)));
      return ready.length > 0
        ? el(Form, { ...data, agents: ready })
        : empty("No agent is ready", el("a.button.primary", { href: "/agents" }, "Set one up"));
    }),
  );
}

/** @typedef {{agents: Agent[], projects: Choice[], policies: Choice[]}} Offers */

/** @param {Offers} props */
function Form({ agents, projects, policies }) {
  const agent = agents.find(({ id }) => id === parameter("agent")) ?? agents[0];
  const draft = useDraft("new");
  const action = useAction();
  const has = (/** @type {string} */ feature) => agent.features.includes(feature);
  const choose = (/** @type {string} */ name) =>
    valueTo((value) => navigate(here({ [name]: value }), { replace: true }));
  const start = submitTo(({ delegate, wait, fallback, ...fields }) =>
    action.run(async () => {
      const attachments = await draft.uploads();
      const session = await post("/v1/sessions", {
        ...withWorkspace(fields),
        ...withRecovery({ wait, fallback }),
        agent: agent.id,
        attachments,
        delegation: delegate ? {} : undefined,
        prompt: draft.text.trim() || attachments.length > 0 ? draft.text : undefined,
      });
      draft.clear();
      navigate(`/sessions/${session.id}`);
    }),
  );
  /** @param {string} label
   * @param {string} name
   * @param {Choice[]} choices */
  const offered = (label, name, choices) =>
    choices.length > 0 && field(label, select({ name, key: agent.id }, choices, "Default"));
  return el(
    "form.stack",
    { onSubmit: start },
    el(
      "div.card.fields",
      field("Agent", select({ value: agent.id, onChange: choose("agent") }, agents)),
      has("models") &&
        (agent.modelsClosed
          ? offered("Model", "model", agent.models)
          : field("Model", [
              el("input", {
                name: "model",
                key: agent.id,
                list: "models",
                placeholder: "Default",
                autocomplete: "off",
              }),
              el(
                "datalist",
                { id: "models" },
                agent.models.map(({ id, label }) => el("option", { value: id }, label)),
              ),
            ])),
      has("modes") && offered("Mode", "mode", agent.modes),
      has("reasoning") && offered("Reasoning", "reasoning", agent.reasoning),
      has("approvals") &&
        field(
          "Approvals",
          select({ name: "approvals" }, [
            ...APPROVALS,
            ...policies.map(({ id }) => ({ id, label: `Policy: ${id}` })),
          ]),
        ),
      has("mcp") &&
        field(
          "Delegation",
          select({ name: "delegate" }, [{ id: "yes", label: "May dispatch tasks" }], "Works alone"),
        ),
      has("turns") && recoveryFields(),
      projects.length > 0 &&
        field(
          "Project",
          select(
            { name: "project", value: parameter("project"), onChange: choose("project") },
            projects,
            "None",
          ),
        ),
      el(WorkspaceFields, { unchosen: parameter("project") ? "The project's" : "Default" }),
    ),
    !has("approvals") &&
      isReal(agent) &&
      el("p.notice", { "data-level": "warning" }, `${agent.label} runs its tools without asking.`),
    problem(action.error),
    el(
      PromptBox,
      { draft, busy: action.busy, placeholder: "What should it do?" },
      el("button.primary", { disabled: action.busy }, icon("up"), "Start"),
    ),
  );
}
