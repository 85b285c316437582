import { useEffect } from "preact/hooks";
import { isReal } from "../core/cluster.js";
import { useFields } from "../core/drafts.js";
import { here, navigate, parameter } from "../core/router.js";
import { canPayFor, requiredPolicies } from "../core/teams.js";
import { mayWork } from "../core/user.js";
import { PromptBox, usePrompt } from "../session/composer.js";
import { recoveryFields, withRecovery } from "../session/recovery.js";
import { takeVerify, verifyFields } from "../session/verify.js";
import { el, submitTo, valueTo } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, field, page, problem, select } from "../ui/parts.js";
import { among, approvalsField, Offered, payerAmong, teamTerms } from "./offers.js";
import { withWorkspace, workspaceFields } from "./workspace-fields.js";

/** As `Settings.asksIn` has it. In another mode, a required policy might never be asked. */
const ASKING_MODES = ["default", "plan"];

export const NewSessionPage = () =>
  page(
    "New session",
    null,
    mayWork()
      ? el(Drafted)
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

function Drafted() {
  const fields = useFields("new/fields");
  return el(Offered, {
    project: linkable(fields, "project").value,
    form: (offers) => el(Form, { ...offers, fields }),
  });
}

/** @typedef {import("../core/drafts.js").Fields} Fields */

/** @param {import("./offers.js").Offers & {fields: Fields}} props */
function Form({ agents, projects, policies, membership: { teams, payers }, fields }) {
  const chosen = linkable(fields, "agent");
  const project = linkable(fields, "project");
  const named = agents.find(({ id }) => id === chosen.value);
  const payer = payerAmong(payers, fields, named ? [named] : []);
  const agent = named ?? agents.find((each) => canPayFor(payer, each)) ?? agents[0];
  const required = requiredPolicies(teams);
  const modes = agent.modes.filter(({ id }) => required.length === 0 || ASKING_MODES.includes(id));
  const draft = usePrompt("new");
  const action = useAction();
  const has = (/** @type {string} */ feature) => agent.features.includes(feature);
  const start = submitTo(({ delegate, wait, fallback, ...typed }) =>
    action.run(async () => {
      const [verify, values] = takeVerify(typed);
      const session = await draft.postTo("/v1/sessions", (attachments) => ({
        ...withWorkspace(values),
        ...withRecovery({ wait, fallback }),
        agent: agent.id,
        verify,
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
    has("turns") &&
      verifyFields(fields, { inherited: projects.find(({ id }) => id === project.value)?.verify }),
  ].filter(Boolean);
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
    teamTerms(teams, payer),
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
