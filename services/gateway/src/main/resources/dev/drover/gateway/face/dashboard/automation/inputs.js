// The inputs of an automation's form. `definition.js` says where each one's value goes.
import { ABOUT_FOLLOWING } from "../session/pull-request-fields.js";
import { ABOUT_CHECKS, ATTEMPTS, PROTECT, TIMEOUT } from "../session/verify.js";
import { choice, concealed, DURATION, group, ID, line, lines, tick } from "../settings/inputs.js";
import { at } from "../settings/slot.js";
import { el } from "../ui/dom.js";
import { KINDS } from "../views/workspace-fields.js";
import { fromForm, isForge, STAND_IN_ID, shows } from "./definition.js";
import { ScheduleInputs } from "./firings.js";
import { SOURCES } from "./summary.js";
import { Trial } from "./trial.js";

/** @typedef {import("./definition.js").Form} Form
 * @typedef {import("../settings/editor.js").Editing<Form>} Editing
 * @typedef {import("../settings/inputs.js").Options} Options
 * @typedef {{agents: Agent[], projects: Choice[], policies: Choice[], teams: Choice[]}} Offers
 * @typedef {ReturnType<typeof makers>} Makers */
/** @template T
 * @typedef {{[K in keyof Form]: Form[K] extends T ? K : never}[keyof Form]} InputOf */

const STARTS = [
  { id: "task", label: "One task" },
  { id: "batch", label: "A batch" },
];
const APPROVALS = [
  { id: "allow", label: "Allow everything" },
  { id: "ask", label: "Ask me" },
  { id: "deny", label: "Deny everything" },
];
const OVERLAPS = [
  { id: "queue", label: "Waits its turn" },
  { id: "skip", label: "Is skipped" },
];

/** Each gives an input with its error, or nothing if the form does not have it now.
 * @param {Editing} editing */
function makers({ form, errorAt }) {
  /** @param {typeof line} make
   * @returns {(label: string, name: InputOf<string>, options?: Options) => View} */
  const typed = (make) => (label, name, options) =>
    shows(form.value, name) && make(label, at(form, name), { ...options, error: errorAt(name) });
  return {
    value: form.value,
    line: typed(line),
    lines: typed((label, slot, options) => lines(label, slot, { wide: true, rows: 1, ...options })),
    /** @type {(label: string, name: InputOf<string>, choices: Choice[], options?: Options) => View} */
    choice: (label, name, choices, options) =>
      choice(label, at(form, name), choices, { ...options, error: errorAt(name) }),
    /** @type {(label: string, name: InputOf<boolean>) => View} */
    tick: (label, name) => shows(form.value, name) && el("div.wide", tick(label, at(form, name))),
  };
}

/** @param {Editing} editing
 * @param {Offers} offers
 * @param {Automation} [stored] */
export function inputsOf(editing, offers, stored) {
  const make = makers(editing);
  const { value } = make;
  return [
    group(
      "Automation",
      null,
      !stored &&
        make.line("Name", "id", {
          ...ID,
          required: true,
          hint: "Lower-case letters, digits, - and _.",
        }),
      make.lines("Description", "description", { class: "prose" }),
    ),
    group(
      "When",
      null,
      make.choice("Fired by", "firedBy", SOURCES),
      value.firedBy === "schedule"
        ? el(ScheduleInputs, { ...editing, id: stored?.id })
        : triggerInputs(make, editing, stored),
    ),
    group("Work", null, workInputs(make, offers)),
    group("Repository", null, workspaceInputs(make)),
    group(
      "Check",
      ABOUT_CHECKS,
      make.lines("Check command", "command", { placeholder: "Such as npm test" }),
      make.line("Attempts", "attempts", ATTEMPTS),
      make.line("Time for one check", "checkTimeout", TIMEOUT),
      make.lines("Paths that must not change", "protect", PROTECT),
    ),
    value.starts === "task" && group("Result", null, resultInputs(make)),
    group("Limits", "The budget and the time are for each task.", limitInputs(make)),
    group(
      "Other fields",
      "As JSON, in the API's words. An input above counts before the same field here.",
      make.lines("Other fields of the task", "taskJson", {
        placeholder: 'Such as {"sandbox": "container"}',
      }),
      value.starts === "batch" &&
        make.lines("Other fields of the batch", "batchJson", {
          placeholder: 'Such as {"publish": {"branch": "deps", "pullRequest": {}}}',
        }),
    ),
    group(
      "Try it",
      null,
      el(Trial, {
        id: stored?.id ?? "",
        firedBy: value.firedBy,
        subject: () => ({ definition: { id: STAND_IN_ID, ...fromForm(value) } }),
        version: JSON.stringify(value),
      }),
    ),
  ];
}

/** @param {Makers} make
 * @param {Editing} editing
 * @param {Automation} [stored] */
const triggerInputs = (make, { secret, errorAt }, stored) => [
  make.lines("Filter", "when", {
    ...(isForge(make.value.firedBy)
      ? {
          placeholder: 'forge.type == "issue.labeled" && "drover" in forge.added',
          hint: "CEL. event is the delivery's JSON, and forge has type, title, labels, added, actor and more. With no filter, every event passes.",
        }
      : {
          placeholder: 'event.severity == "page"',
          hint: "CEL. event is the delivery's JSON. With no filter, every delivery passes.",
        }),
  }),
  make.lines("Take events from any repository under", "under", {
    placeholder: "Such as https://github.com/acme",
    hint: "One URL to a line. Each task then clones its event's repository.",
  }),
  make.tick("People without write access may fire it too", "anyone"),
  make.tick("A later comment does not continue the session", "ignoreComments"),
  concealed("Your own secret", secret, {
    wide: true,
    error: errorAt("secret"),
    placeholder: stored?.trigger ? "By default, the present one" : "By default, Drover makes one",
    hint: "16 to 256 characters. The browser does not store it.",
  }),
];

/** @param {string} firedBy */
const exampleFor = (firedBy) =>
  isForge(firedBy)
    ? "{{ forge.title }}"
    : firedBy === "schedule"
      ? "{{ event.date }}"
      : "{{ event.summary }}";

/** @param {Makers} make
 * @param {Offers} offers */
function workInputs(make, { agents, projects, policies, teams }) {
  const { value } = make;
  const agent = agents.find(({ id }) => id === value.agent);
  return [
    make.lines("Prompt", "prompt", {
      class: "prose",
      rows: 4,
      required: value.starts === "task" && !value.taskJson.includes('"payload"'),
      placeholder: "What should it do?",
      hint: `A template: ${exampleFor(value.firedBy)} puts in a value of the event.`,
    }),
    make.choice("Starts", "starts", STARTS),
    make.line("Session's title", "title", { placeholder: "Default" }),
    make.choice(
      "Approvals",
      "approvals",
      [...APPROVALS, ...policies.map(({ id }) => ({ id, label: `Policy: ${id}` }))],
      {
        none: "Default: deny",
        hint: !value.approvals && "Every edit and command that the agent asks for is denied.",
      },
    ),
    make.choice(
      "Agent",
      "agent",
      agents.map(({ id, label, ready }) => ({ id, label: ready ? label : `${label} (not ready)` })),
      { none: "Any with a capability" },
    ),
    make.line("Capability", "capability", { required: value.starts === "task" }),
    make.line("Model", "model", {
      placeholder: "Default",
      suggestions: agent?.models.map(({ id }) => id),
    }),
    (projects.length > 0 || value.project) &&
      make.choice("Project", "project", projects, { none: "None" }),
    (teams.length > 1 || value.team) && make.choice("Team", "team", teams, { none: "Default" }),
  ];
}

/** @param {Makers} make */
const workspaceInputs = (make) => [
  make.lines("Repositories", "repos", {
    rows: 2,
    placeholder: "One to a line: a URL, or a full path on the worker",
  }),
  make.choice("Workspace", "kind", KINDS, {
    none: make.value.project ? "The project's" : "Default",
  }),
  make.line("Branch, tag or commit", "ref", { placeholder: "HEAD" }),
  make.line("Path on the worker", "path", { wide: true, required: true }),
  make.line("Repository URL", "url", {
    wide: true,
    placeholder:
      isForge(make.value.firedBy) && make.value.under.trim() ? "The event's" : "https://…",
  }),
  make.lines("Set-up command", "setup", { placeholder: "Such as npm ci" }),
];

/** @param {Makers} make */
const resultInputs = (make) => [
  make.tick("Publish what a task has changed, to a branch of its own", "publishes"),
  make.line("Start of the branch's name", "branch", {
    placeholder: `drover/${make.value.id.trim() || "NAME"}`,
  }),
  make.lines("Commit message", "message", { placeholder: "The title, and the changed files" }),
  make.value.publishes && make.tick("Open a pull request", "opensPull"),
  make.lines("Pull request's title", "pullTitle", { placeholder: "The task's title" }),
  make.lines("Pull request's text", "pullBody", { placeholder: "The agent's summary" }),
  make.line("Base branch", "base", { placeholder: "The one that it started from" }),
  make.tick("As a draft", "draft"),
  make.tick(ABOUT_FOLLOWING, "follow"),
  make.tick("Reply with the agent's answer. Whoever can read the issue can read it", "reply"),
];

/** @param {Makers} make */
const limitInputs = (make) => [
  make.line("US dollars", "costUsd", {
    type: "number",
    min: 0,
    step: "any",
    placeholder: "No limit",
  }),
  make.line("Tokens", "tokens", { type: "number", min: 1, placeholder: "No limit" }),
  make.line("Time in turns", "time", { placeholder: "No limit", title: DURATION.title }),
  make.line("Timeout", "timeout", { placeholder: "1h", title: DURATION.title }),
  make.line("Runs at a time", "concurrency", {
    type: "number",
    min: 1,
    max: 100,
    placeholder: "1",
  }),
  make.choice("A further firing", "overlap", OVERLAPS, { none: "Default: waits" }),
];
