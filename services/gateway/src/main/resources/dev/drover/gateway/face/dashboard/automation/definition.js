// An automation as a form, and back. What the form has no input for is kept, as JSON.
import { randomId } from "../core/write-keys.js";
import { wordsOf } from "../settings/slot.js";

/** @typedef {typeof BLANK} Form
 * @typedef {Record<string, unknown>} Tree */

const BLANK = {
  id: "",
  description: "",
  /** "schedule", or a trigger's kind. */
  firedBy: "schedule",
  cron: "",
  timezone: "",
  when: "",
  under: "",
  anyone: false,
  ignoreComments: false,
  starts: "task",
  prompt: "",
  /** The field of the payload that holds the prompt, unless the payload is the prompt. */
  promptField: "",
  title: "",
  agent: "",
  capability: "",
  model: "",
  approvals: "",
  project: "",
  team: "",
  repos: "",
  kind: "",
  path: "",
  url: "",
  ref: "",
  setup: "",
  command: "",
  attempts: "",
  checkTimeout: "",
  protect: "",
  costUsd: "",
  tokens: "",
  time: "",
  timeout: "",
  publishes: false,
  branch: "",
  message: "",
  opensPull: false,
  pullTitle: "",
  pullBody: "",
  base: "",
  draft: false,
  follow: false,
  reply: false,
  overlap: "",
  concurrency: "",
  taskJson: "",
  batchJson: "",
};

/** For trying an automation that has no id yet. A plain word might be someone else's. */
export const STAND_IN_ID = `draft-${randomId()}`;

/** An input's value is wrong. */
export class Mistake extends Error {
  /** @param {string} input
   * @param {string} message */
  constructor(input, message) {
    super(message);
    this.input = input;
  }
}

/** `show` gives nothing for a value that its input cannot hold, and `read` for an empty input.
 * @typedef {{show(value: unknown): string | boolean | undefined, read(typed: string | boolean): unknown}} Type */

/** @type {Type} */
const LINE = {
  show: (value) => (typeof value === "string" && !value.includes("\n") ? value : undefined),
  read: (typed) => String(typed).trim() || undefined,
};
/** @type {Type} */
const TEXT = {
  show: (value) => (typeof value === "string" ? value : undefined),
  read: (typed) => (String(typed).trim() ? typed : undefined),
};
/** @type {Type} */
const NUMBER = {
  show: (value) => (typeof value === "number" ? String(value) : undefined),
  read: (typed) => (typed === "" ? undefined : Number(typed)),
};
/** @type {Type} */
const FLAG = {
  show: (value) => (typeof value === "boolean" ? value : undefined),
  read: (typed) => typed || undefined,
};
/** @type {Type} */
const LIST = {
  show: (value) => (Array.isArray(value) ? value.join("\n") : undefined),
  read: (typed) => {
    const entries = String(typed)
      .split("\n")
      .flatMap((line) => line.trim() || []);
    return entries.length > 0 ? entries : undefined;
  },
};

/** @param {string} firedBy */
export const isForge = (firedBy) => firedBy !== "schedule" && firedBy !== "generic";

/** @type {Record<string, (form: Form) => boolean>} */
const IF = {
  always: () => true,
  schedule: (form) => form.firedBy === "schedule",
  trigger: (form) => form.firedBy !== "schedule",
  forge: (form) => isForge(form.firedBy),
  batch: (form) => form.starts === "batch",
  noAgent: (form) => !form.agent,
  path: (form) => form.kind === "directory" || form.kind === "worktree",
  clone: (form) => form.kind === "clone",
  ref: (form) => form.kind === "clone" || form.kind === "worktree",
  workspace: (form) => form.kind !== "",
  check: (form) => form.command.trim() !== "",
  publish: (form) => form.starts === "task" && form.publishes,
  pull: (form) => IF.publish(form) && form.opensPull,
  reply: (form) => form.starts === "task" && isForge(form.firedBy),
};

/** Each input, its place in the definition, and when the form has it. A condition reads only inputs above it.
 * @type {[keyof Form, string, Type, (form: Form) => boolean][]} */
const INPUTS = [
  ["id", "id", LINE, IF.always],
  ["description", "description", TEXT, IF.always],
  ["cron", "schedule.cron", LINE, IF.schedule],
  ["timezone", "schedule.timezone", LINE, IF.schedule],
  ["when", "trigger.when", TEXT, IF.trigger],
  ["under", "trigger.repos", LIST, IF.forge],
  ["anyone", "trigger.anyone", FLAG, IF.forge],
  ["ignoreComments", "trigger.ignoreComments", FLAG, IF.forge],
  ["title", "task.title", LINE, IF.always],
  ["agent", "task.agent", LINE, IF.always],
  ["capability", "task.capability", LINE, IF.noAgent],
  ["model", "task.model", LINE, IF.always],
  ["approvals", "task.approvals", LINE, IF.always],
  ["project", "task.project", LINE, IF.always],
  ["team", "task.team", LINE, IF.always],
  ["repos", "batch.repos", LIST, IF.batch],
  ["kind", "task.workspace.kind", LINE, IF.always],
  ["path", "task.workspace.path", LINE, IF.path],
  ["url", "task.workspace.url", LINE, IF.clone],
  ["ref", "task.workspace.ref", LINE, IF.ref],
  ["setup", "task.workspace.setup", TEXT, IF.workspace],
  ["command", "task.verify.command", TEXT, IF.always],
  ["attempts", "task.verify.attempts", NUMBER, IF.check],
  ["checkTimeout", "task.verify.timeout", LINE, IF.check],
  ["protect", "task.verify.protect", LIST, IF.check],
  ["costUsd", "task.budget.costUsd", NUMBER, IF.always],
  ["tokens", "task.budget.tokens", NUMBER, IF.always],
  ["time", "task.budget.time", LINE, IF.always],
  ["timeout", "task.timeout", LINE, IF.always],
  ["branch", "publish.branch", LINE, IF.publish],
  ["message", "publish.message", TEXT, IF.publish],
  ["pullTitle", "publish.pullRequest.title", TEXT, IF.pull],
  ["pullBody", "publish.pullRequest.body", TEXT, IF.pull],
  ["base", "publish.pullRequest.base", LINE, IF.pull],
  ["draft", "publish.pullRequest.draft", FLAG, IF.pull],
  ["follow", "publish.pullRequest.follow", FLAG, IF.pull],
  ["reply", "reply", FLAG, IF.reply],
  ["overlap", "overlap", LINE, IF.always],
  ["concurrency", "concurrency", NUMBER, IF.always],
];

/** @param {Form} form
 * @param {keyof Form} input */
export const shows = (form, input) => INPUTS.find(([name]) => name === input)?.[3](form) ?? true;

/** @param {unknown} value
 * @returns {value is Tree} */
const isTree = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Moves a value out of the tree, if its input can hold it. An object that this empties goes too.
 * @param {Tree} tree
 * @param {string[]} path
 * @param {Type} type
 * @returns {string | boolean | undefined} */
function take(tree, [name, ...below], type) {
  const value = tree[name];
  const shown =
    below.length === 0 ? type.show(value) : isTree(value) ? take(value, below, type) : undefined;
  if (shown !== undefined && (!isTree(value) || Object.keys(value).length === 0)) delete tree[name];
  return shown;
}

/** @param {Tree} tree
 * @param {string[]} path
 * @param {unknown} value */
function put(tree, [name, ...below], value) {
  if (below.length === 0) tree[name] = value;
  else {
    if (!isTree(tree[name])) tree[name] = {};
    put(/** @type {Tree} */ (tree[name]), below, value);
  }
}

/** @param {unknown} rest */
const jsonOf = (rest) =>
  isTree(rest) && Object.keys(rest).length > 0 ? JSON.stringify(rest, null, 2) : "";

/** Absent if nothing is typed.
 * @param {string} input
 * @param {string} text */
export function objectIn(input, text) {
  if (text.trim() === "") return undefined;
  let value;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new Mistake(input, `This is not JSON. ${/** @type {Error} */ (error).message}`);
  }
  if (!isTree(value)) throw new Mistake(input, "This must be a JSON object, in braces.");
  return value;
}

/** @param {string} timezone
 * @returns {Form} */
export const newForm = (timezone) => ({ ...BLANK, timezone, capability: "code" });

/** @param {Automation} automation
 * @returns {Form} */
export function toForm(automation) {
  const { trigger, publish } = automation;
  const { task = automation.task, ...batch } = /** @type {Tree} */ (automation.batch ?? {});
  /** @type {Tree} */
  const rest = structuredClone({ ...automation, task, batch });
  const form = {
    ...BLANK,
    firedBy: trigger?.kind ?? "schedule",
    starts: automation.batch ? "batch" : "task",
    publishes: !!publish,
    opensPull: !!publish?.pullRequest,
  };
  for (const promptField of ["", "prompt", "text"]) {
    const prompt = take(rest, promptPath(promptField), TEXT);
    if (prompt === undefined) continue;
    Object.assign(form, { prompt, promptField });
    break;
  }
  for (const [name, place, type, applies] of INPUTS) {
    const shown = applies(form) ? take(rest, place.split("."), type) : undefined;
    if (shown !== undefined) Object.assign(form, { [name]: shown });
  }
  return { ...form, taskJson: jsonOf(rest.task), batchJson: jsonOf(rest.batch) };
}

/** @param {string} field */
const promptPath = (field) => ["task", "payload", ...wordsOf(field)];

/** Has every field that the form decides, so that one which is now empty replaces a stored one.
 * @param {Form} form
 * @returns {Tree} */
export function fromForm(form) {
  const task = objectIn("taskJson", form.taskJson) ?? {};
  /** @type {Tree} */
  const tree = {
    description: undefined,
    schedule: IF.schedule(form) ? {} : undefined,
    trigger: IF.trigger(form) ? { kind: form.firedBy } : undefined,
    task,
    batch: IF.batch(form) ? (objectIn("batchJson", form.batchJson) ?? {}) : undefined,
    publish: IF.publish(form) ? { pullRequest: IF.pull(form) ? {} : undefined } : undefined,
    reply: undefined,
    overlap: undefined,
    concurrency: undefined,
  };
  if (form.prompt.trim())
    put(tree, promptPath(form.promptField || (isTree(task.payload) ? "prompt" : "")), form.prompt);
  for (const [name, place, type, applies] of INPUTS) {
    const value = applies(form) ? type.read(form[name]) : undefined;
    if (value !== undefined) put(tree, place.split("."), value);
  }
  if (!isTree(tree.batch)) return tree;
  if ("task" in tree.batch)
    throw new Mistake("batchJson", "Put the fields of 'task' under the task's other fields.");
  return { ...tree, task: undefined, batch: { ...tree.batch, task } };
}

/** What saves an automation as it is. Without `paused`, a pause stays whoever's it is.
 * @param {Automation} automation */
export function definitionOf(automation) {
  const { owner, createdAt, updatedAt, paused, pausedReason, next, url, secret, ...rest } =
    automation;
  const { keyId, queued, running, lastRun, ...definition } = rest;
  return definition;
}

/** The input for a field that a refusal names, where `INPUTS` has no such place.
 * @type {Record<string, keyof Form | undefined>} */
const ALSO_NAMED = { payload: "prompt", workspace: "kind", publish: "kind", verify: "command" };

/** The input that an error is about: the first whose place it quotes, or the end of whose place.
 * @param {Error} error
 * @param {Form} form
 * @returns {string | undefined} */
export function locate(error, form) {
  if (error instanceof Mistake) return error.input;
  const typed = INPUTS.filter(([, , type, applies]) => type !== FLAG && applies(form));
  const quoted = [...error.message.matchAll(/'([a-zA-Z.]+)(?:\[\d+\])?'/g)].map(([, name]) => name);
  for (const name of quoted) {
    const field = name.replace(/^(batch\.)?task\./, "").replace(/^payload\..*/, "payload");
    if (field === "secret" && IF.trigger(form)) return field;
    if (Object.hasOwn(ALSO_NAMED, field)) return ALSO_NAMED[field];
    const [input] =
      typed.find(([, place]) => place === name || place === `task.${field}`) ??
      typed.find(([, place]) => place.endsWith(`.${field}`)) ??
      [];
    if (input && input !== "id") return input;
  }
  if (quoted.some((name) => /^batch(?!\.task)/.test(name)) && IF.batch(form) && form.batchJson)
    return "batchJson";
  if (quoted.some((name) => /^(batch\.)?task\b/.test(name)) && form.taskJson) return "taskJson";
  return undefined;
}
