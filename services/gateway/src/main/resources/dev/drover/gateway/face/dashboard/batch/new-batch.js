// The form that starts a batch, or a race. With `?session=ID&turn=ID`, the race starts from that turn.
import { useMemo, useRef } from "preact/hooks";
import { get, path, post } from "../core/api.js";
import { isReal } from "../core/cluster.js";
import { useFields } from "../core/drafts.js";
import { several, titleOf } from "../core/format.js";
import { navigate, parameter } from "../core/router.js";
import { requiredPolicies } from "../core/teams.js";
import { mayWork } from "../core/user.js";
import { budgetFields } from "../session/budget.js";
import { pullRequestFields } from "../session/pull-request-fields.js";
import { canFork } from "../session/task.js";
import { ABOUT_CHECKS, verifyFields } from "../session/verify.js";
import { group, VERBATIM } from "../settings/inputs.js";
import { wordsOf } from "../settings/slot.js";
import { el, submitTo } from "../ui/dom.js";
import { useAction, useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { empty, field, loaded, page, problem, select } from "../ui/parts.js";
import { approvalsField, Offered, payerAmong, teamTerms } from "../views/offers.js";
import { inTheFormsWords, repositoriesIn, requestOf } from "./request.js";

/** @typedef {import("../core/drafts.js").Fields} Fields */

export function NewBatchPage() {
  const id = parameter("session");
  return page(
    id ? "Race from here" : "New batch",
    null,
    mayWork()
      ? el(Prepared, { id })
      : empty("A viewer cannot start batches", el("p", "Ask an admin for the role of a member.")),
  );
}

/** @param {{id: string}} props of the session to start from, or empty */
function Prepared({ id }) {
  const fields = useFields(id ? `${id}/race` : "batch/fields");
  const original = useResource(id, async (unwanted) =>
    id ? /** @type {Session} */ (await get(path`/v1/sessions/${id}`, unwanted)) : null,
  );
  return loaded(original, (session) =>
    session && !canFork(session)
      ? empty(
          "No race can start from this session",
          el("p", "That takes control of the session, and a turn that has ended."),
        )
      : el(Offered, {
          project: session ? (session.project ?? "") : fields.get("project"),
          form: (offers) => el(Form, { ...offers, fields, session: session ?? undefined }),
        }),
  );
}

/** @param {import("../views/offers.js").Offers & {fields: Fields, session?: Session}} props */
function Form({ agents, projects, policies, membership, fields, session }) {
  const action = useAction();
  const list = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const repos = useMemo(() => repositoriesIn(fields.get("repos")), [fields.get("repos")]);
  const offered = agents.filter(({ features }) => features.includes("turns"));
  const chosen = offered.filter(({ id }) => fields.get(`agent.${id}`));
  const entrants = chosen.flatMap(({ id }) => {
    const models = wordsOf(fields.get(`models.${id}`));
    return models.length > 0 ? models.map((model) => `${id}:${model}`) : id;
  });
  const payer = payerAmong(membership.payers, fields, chosen);
  const project = projects.find(({ id }) => id === fields.get("project"));
  const from = session && { session: session.id, turn: parameter("turn") || undefined };
  const tasks = Math.max(1, repos.length) * entrants.length;

  /** @param {Record<string, string>} values */
  async function start(values) {
    const lists = { repos, agents: entrants, from };
    /** @type {Batch} */
    const batch = await post("/v1/batches", requestOf(values, lists)).catch((refusal) => {
      const { message, culprit } = inTheFormsWords(refusal.message, lists);
      if (culprit) {
        // The browser scrolls to the selection when the text area gets the focus.
        list.current?.blur();
        list.current?.setSelectionRange(culprit.start, culprit.start + culprit.url.length);
        list.current?.focus();
      }
      throw Object.assign(refusal, { message });
    });
    fields.clear();
    navigate(path`/batches/${batch.id}`);
  }

  /** @param {string} label
   * @param {string} name
   * @param {object} attributes */
  const input = (label, name, attributes) =>
    field(label, el("input", { ...VERBATIM, ...fields.text(name), ...attributes }));

  return el(
    "form.stack.new-batch",
    { onSubmit: submitTo((values) => action.run(() => start(values))) },
    group(
      "Work",
      session && [
        `Each agent gets the conversation and the files of ${from?.turn ? "that turn" : "the last finished turn"} of `,
        el("a", { href: path`/sessions/${session.id}` }, titleOf(session)),
        ", which stays as it is.",
      ],
      field(
        "Prompt",
        el("textarea.prose", {
          ...fields.text("prompt"),
          required: true,
          rows: 4,
          placeholder: "What should they do?",
        }),
      ),
      !session &&
        field(
          "Repositories",
          el("textarea", {
            ...VERBATIM,
            ...fields.text("repos"),
            ref: list,
            rows: 4,
            placeholder: "One to a line: a URL, or a full path on the worker\n# A comment",
          }),
        ),
      input("Title", "title", { maxLength: 200, placeholder: "The start of the prompt" }),
      !session &&
        projects.length > 0 &&
        field("Project", select(fields.text("project"), projects, "None")),
      repos.length > 0 && [
        input("Branch, tag or commit", "ref", { placeholder: "HEAD" }),
        input("Set-up command", "setup", { placeholder: "Such as npm ci" }),
      ],
    ),
    group(
      "Agents",
      "Several agents, or several models of one, race on the same work and are ranked.",
      el(
        "div.row.wide",
        offered.map(({ id, label }) =>
          el("label.option", { key: id }, el("input", fields.check(`agent.${id}`)), label),
        ),
      ),
      chosen
        .filter(({ features }) => features.includes("models"))
        .map(({ id, label }) =>
          input(`Models of ${label}`, `models.${id}`, {
            placeholder: "Default, or several with commas",
          }),
        ),
      (session || chosen.some(({ features }) => features.includes("approvals"))) &&
        approvalsField(
          fields,
          policies,
          requiredPolicies(membership.teams),
          session && session.approvals !== "ask"
            ? `Default: ${session.approvals}`
            : "Default: deny",
        ),
      membership.payers.length > 1 &&
        field("Team", select({ ...fields.text("team"), value: payer?.id }, membership.payers)),
    ),
    teamTerms(membership.teams, payer),
    chosen
      .filter((agent) => isReal(agent) && !agent.features.includes("approvals"))
      .map(({ label }) =>
        el("p.notice", { "data-level": "warning" }, `${label} runs its tools without asking.`),
      ),
    group("Check", ABOUT_CHECKS, verifyFields(fields, { inherited: (session ?? project)?.verify })),
    group(
      "Limits",
      "The budget is for all tasks together.",
      input("Tasks at a time", "concurrency", {
        type: "number",
        min: 1,
        max: 100,
        placeholder: "Default",
      }),
      repos.length > 1 &&
        input("Trial: hold after the first", "trial", {
          type: "number",
          min: 1,
          placeholder: "No trial",
        }),
      budgetFields(fields),
    ),
    group(
      "Publishing",
      "With a branch, each task that succeeds is committed to it, and a clone's is pushed. With several agents, each gets a branch of its own.",
      input("Branch", "branch", { placeholder: "None" }),
      fields.get("branch").trim() && [
        input("Commit message", "message", { placeholder: "By default the title" }),
        pullRequestFields(fields, "Open a pull request for each"),
      ],
    ),
    el(
      "div.stack.form-end",
      problem(action.error),
      el(
        "div.row.end",
        el("span.muted", { role: "status" }, tasks > 0 && several(tasks, "task")),
        el("button.primary", { disabled: action.busy }, icon("up"), "Start"),
      ),
    ),
  );
}
