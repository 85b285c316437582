import { useEffect } from "preact/hooks";
import { gaugesOf, requirementsOf } from "../account/own-teams.js";
import { causeOf } from "../core/advice.js";
import { get, path } from "../core/api.js";
import { agents, isReal } from "../core/cluster.js";
import { useFields } from "../core/drafts.js";
import { here, navigate, parameter } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { canPayFor, loadMembership, mayRun, requiredPolicies } from "../core/teams.js";
import { isAdmin, mayWork } from "../core/user.js";
import { PromptBox, usePrompt } from "../session/composer.js";
import { recoveryFields, withRecovery } from "../session/recovery.js";
import { el, submitTo, valueTo } from "../ui/dom.js";
import { useAction, useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, field, loaded, page, problem, select } from "../ui/parts.js";
import { withWorkspace, workspaceFields } from "./workspace-fields.js";

const DENY = { id: "deny", label: "Deny everything" };
const APPROVALS = [
  { id: "ask", label: "Ask me" },
  { id: "allow", label: "Allow everything" },
  DENY,
];

/** As `Settings.asksIn` has it. In another mode, a required policy might never be asked. */
const ASKING_MODES = ["default", "plan"];

export const NewSessionPage = () =>
  page(
    "New session",
    null,
    mayWork()
      ? el(Offered)
      : empty("A viewer cannot start sessions", el("p", "Ask an admin for the role of a member.")),
  );

/** The address may name the agent and the project, and then it counts before the draft.
 * @param {Fields} fields
 * @param {string} name */
const linkable = (fields, name) => ({
  value: parameter(name) || fields.get(name),
  onChange: valueTo((value) => {
    fields.set(name, value);
    navigate(here({ [name]: value }), { replace: true });
  }),
});

function Offered() {
  const fields = useFields("new/fields");
  const project = linkable(fields, "project").value;
  const offers = useResource(
    "offers",
    async () => {
      const [{ projects }, { policies }, membership] = await Promise.all([
        get("/v1/projects"),
        get("/v1/policies"),
        loadMembership(),
      ]);
      // An agent's models and modes can differ inside a project.
      const exists = projects.some((/** @type {Choice} */ { id }) => id === project);
      const { agents } = await get(path`/v1/agents?project=${exists ? project : ""}`);
      return /** @type {Offers} */ ({ agents, projects, policies, membership });
    },
    { version: `${project} ${JSON.stringify(useSignal(agents))}` },
  );
  return loaded(offers, (data) => {
    const { teams } = data.membership;
    const allowed = data.agents.filter((agent) => mayRun(agent));
    const ready = allowed
      .filter((agent) => agent.ready)
      .sort((a, b) => Number(isReal(b)) - Number(isReal(a)));
    const reasons = new Set(allowed.map(({ reason = "" }) => causeOf(reason)));
    return ready.length > 0
      ? el(Form, { ...data, agents: ready, fields })
      : empty(
          "No agent is ready",
          reasons.size === 1 && el("p", [...reasons]),
          teams.map(requirementsOf),
          el(
            "a.button.primary",
            { href: isAdmin() ? "/agents" : "/account" },
            isAdmin() ? "Set one up" : "Add your own key",
          ),
        );
  });
}

/** @typedef {import("../core/drafts.js").Fields} Fields */
/** @typedef {{agents: Agent[], projects: Choice[], policies: Choice[], membership: import("../core/teams.js").Membership}} Offers */

/** @param {Offers & {fields: Fields}} props */
function Form({ agents, projects, policies, membership: { teams, payers }, fields }) {
  const chosen = linkable(fields, "agent");
  const project = linkable(fields, "project");
  const named = agents.find(({ id }) => id === chosen.value);
  const able = payers.filter((team) => !named || canPayFor(team, named));
  const payer =
    payers.find(({ id }) => id === fields.get("team")) ??
    able.find((team) => team.callersDefault) ??
    able[0];
  const agent = named ?? agents.find((each) => canPayFor(payer, each)) ?? agents[0];
  const required = requiredPolicies(teams);
  const modes = agent.modes.filter(({ id }) => required.length === 0 || ASKING_MODES.includes(id));
  const draft = usePrompt("new");
  const action = useAction();
  const has = (/** @type {string} */ feature) => agent.features.includes(feature);
  const start = submitTo(({ delegate, wait, fallback, ...values }) =>
    action.run(async () => {
      const session = await draft.postTo("/v1/sessions", (attachments) => ({
        ...withWorkspace(values),
        ...withRecovery({ wait, fallback }),
        agent: agent.id,
        attachments,
        delegation: delegate ? {} : undefined,
        prompt: draft.isBlank ? undefined : draft.text,
      }));
      fields.clear();
      navigate(`/sessions/${session.id}`);
    }),
  );
  /** One agent's model means nothing to another.
   * @param {string} name */
  const ofAgent = (name) => ({ ...fields.text(`${name}.${agent.id}`), name });
  /** @param {string} label
   * @param {string} name
   * @param {Choice[]} choices */
  const offered = (label, name, choices) =>
    choices.length > 0 && field(label, select(among(choices, ofAgent(name)), choices, "Default"));
  // So that the draft keeps them when the form is next opened by a link that names neither.
  useEffect(() => {
    for (const name of ["agent", "project"]) if (parameter(name)) fields.set(name, parameter(name));
  }, [chosen.value, project.value]);
  const options = [
    has("models") &&
      (agent.modelsClosed
        ? offered("Model", "model", agent.models)
        : field("Model", [
            el("input", {
              ...ofAgent("model"),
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
    has("modes") && offered("Mode", "mode", modes),
    has("reasoning") && offered("Reasoning", "reasoning", agent.reasoning),
    has("mcp") &&
      field(
        "Delegation",
        select(
          fields.text("delegate"),
          [{ id: "yes", label: "May dispatch tasks" }],
          "Works alone",
        ),
      ),
    has("turns") && recoveryFields(fields),
  ].filter(Boolean);
  const terms = [...teams.map(requirementsOf), payer && gaugesOf(payer)].filter(Boolean);
  return el(
    "form.stack.new-session",
    { onSubmit: start },
    el(
      "div.card.fields",
      field("Agent", select({ ...chosen, value: agent.id }, agents)),
      payers.length > 1 &&
        field("Team", select({ ...fields.text("team"), value: payer?.id }, payers)),
      has("approvals") && approvalsField(fields, policies, required),
      (projects.length > 0 || project.value) &&
        field("Project", select({ ...project, name: "project" }, projects, "None")),
      workspaceFields(fields, project.value ? "The project's" : "Default"),
    ),
    terms.length > 0 && el("section.card.team", { "aria-label": "What your teams set" }, terms),
    chosen.value &&
      chosen.value !== agent.id &&
      el(
        "p.notice",
        { "data-level": "warning" },
        `${chosen.value} is not ready${teams.length > 0 ? " or not allowed" : ""}, so ${agent.label} is chosen in its place.`,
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
    options.length > 0 && el("section", el("h2.label", "Options"), el("div.card.fields", options)),
  );
}

/** A draft may hold a choice that is no longer offered, and then counts as none.
 * @param {Choice[]} choices
 * @param {{value: string}} attributes */
const among = (choices, attributes) =>
  choices.some(({ id }) => id === attributes.value) ? attributes : { ...attributes, value: "" };

/** A required policy rules in any case, so a session can only add to it.
 * @param {Fields} fields
 * @param {Choice[]} policies
 * @param {string[]} required */
function approvalsField(fields, policies, required) {
  const others = policies.filter(({ id }) => !required.includes(id));
  if (required.length === 0)
    return field(
      "Approvals",
      select(fields.text("approvals", "ask"), [
        ...APPROVALS,
        ...others.map(({ id }) => ({ id, label: `Policy: ${id}` })),
      ]),
    );
  const stricter = [...others.map(({ id }) => ({ id, label: `Also the policy ${id}` })), DENY];
  return field(
    "Approvals",
    select(among(stricter, fields.text("approvals")), stricter, `Required: ${required.join(", ")}`),
  );
}
