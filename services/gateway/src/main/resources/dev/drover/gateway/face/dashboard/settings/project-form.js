// A project as a form, and back.
import { agents } from "../core/cluster.js";
import { CONTINUE, PARK } from "../session/recovery.js";
import {
  ABOUT_CHECKS,
  ATTEMPTS,
  PROTECT,
  TIMEOUT,
  verifyFromForm,
  verifyToForm,
} from "../session/verify.js";
import { el } from "../ui/dom.js";
import { KINDS } from "../views/workspace-fields.js";
import { choice, DURATION, group, line, lines, pairs, repeated, tick } from "./inputs.js";
import { at, mapOf, trimmed, wordsOf } from "./slot.js";

/** @template T
 * @typedef {import("./slot.js").Slot<T>} Slot */
/** @typedef {ReturnType<typeof toForm>} Form */

export const SANDBOXES = [
  { id: "host", label: "None: on the host" },
  { id: "bubblewrap", label: "Bubblewrap" },
  { id: "container", label: "A container" },
];
export const ON_FAILURE = [CONTINUE, PARK];
const TRANSPORTS = [
  { id: "command", label: "A program" },
  { id: "url", label: "A URL" },
];
const NAME = {
  required: true,
  pattern: " *\\w[\\w\\-]{0,63} *",
  title: "Up to 64 letters, digits, - and _",
};
// biome-ignore lint/suspicious/noTemplateCurlyInString: this is how a project names a secret.
const REFERENCE = "${NAME}";

/** @param {Api["Project"]} [project] */
export const toForm = ({ workspace, recovery, ...project } = { id: "" }) => ({
  id: project.id,
  workspace: /** @type {Partial<Api["Workspace"]>} */ ({ ...workspace }),
  instructions: project.instructions,
  skills: (project.skills ?? []).map(({ name, files }) => ({ name, files: Object.entries(files) })),
  servers: Object.entries(project.mcpServers ?? {}).map(([name, server]) =>
    serverToForm(name, server),
  ),
  browser: project.browser,
  sandbox: project.sandbox,
  keepSandbox: project.keepSandbox,
  allowHosts: project.allowHosts?.join("\n"),
  labels: Object.entries(project.workerSelector ?? {}),
  wait: recovery?.wait,
  fallback: recovery?.fallback ?? [],
  onFailure: project.onFailure,
  verify: verifyToForm(project.verify),
});

/** @param {string} name
 * @param {Api["McpServer"]} server */
const serverToForm = (name, { command: [program, ...args] = [], env = {}, url, headers = {} }) => ({
  name,
  transport: url ? "url" : "command",
  program,
  args,
  env: Object.entries(env),
  url,
  headers: Object.entries(headers),
});

/** @param {Form} form */
export const fromForm = (form) => ({
  workspace: workspaceOf(form.workspace),
  instructions: form.instructions || undefined,
  skills: form.skills.map(({ name, files }) => ({
    name: name.trim(),
    files: mapOf(files, "files of a skill"),
  })),
  mcpServers: mapOf(
    form.servers.map(({ name, transport, program, args, env, url, headers }) => [
      name,
      transport === "url"
        ? { url: trimmed(url), headers: mapOf(headers, "headers") }
        : { command: [program?.trim(), ...args], env: mapOf(env, "variables") },
    ]),
    "MCP servers",
  ),
  browser: form.browser,
  sandbox: form.sandbox || undefined,
  keepSandbox: form.keepSandbox,
  allowHosts: wordsOf(form.allowHosts),
  workerSelector: mapOf(form.labels, "labels"),
  recovery:
    trimmed(form.wait) || form.fallback.length > 0
      ? {
          wait: trimmed(form.wait),
          fallback: form.fallback.map(({ agent, model }) => ({ agent, model: trimmed(model) })),
        }
      : undefined,
  onFailure: form.onFailure || undefined,
  verify: verifyFromForm(form.verify),
});

/** Leaves out what was typed for another kind of workspace, which the API would refuse.
 * @param {Form["workspace"]} workspace */
function workspaceOf({ kind, path, url, ref, credential, setup, submodules, lfs }) {
  if (!kind) return undefined;
  const scratch = { kind, setup: trimmed(setup) };
  const source = { ...scratch, credential: trimmed(credential) };
  return {
    scratch,
    directory: { ...source, path: trimmed(path) },
    worktree: { ...source, path: trimmed(path), ref: trimmed(ref) },
    clone: { ...source, url: trimmed(url), ref: trimmed(ref), submodules, lfs },
  }[kind];
}

/** @param {import("./editor.js").Editing<Form>} editing
 * @param {View} name */
export const projectInputs = ({ form }, name) => [
  group("Project", null, name, workspaceInputs(at(form, "workspace"))),
  group(
    "What its agents get",
    "A change counts from each session's next turn.",
    lines("Instructions", at(form, "instructions"), {
      wide: true,
      rows: 6,
      hint: "Markdown, which each agent reads after the user's own.",
    }),
    lines("Hosts that they may reach", at(form, "allowHosts"), {
      wide: true,
      rows: 2,
      placeholder: "Such as github.com, *.example.com",
      hint: "On a worker with an egress proxy, besides the operator's. An agent can send these hosts anything that it can read.",
    }),
    tick("A headless browser", at(form, "browser")),
  ),
  group(
    "Skills",
    "A skill is a folder of text files, with a SKILL.md among them.",
    repeated({
      noun: "skill",
      slot: at(form, "skills"),
      blank: () => /** @type {Form["skills"][number]} */ ({ name: "", files: [["SKILL.md", ""]] }),
      row: skillInputs,
    }),
  ),
  group(
    "MCP servers",
    `A project is stored unencrypted, and members can read it. In place of a key, write ${REFERENCE}, and set NAME under Secrets.`,
    repeated({
      noun: "server",
      slot: at(form, "servers"),
      blank: () => serverToForm("", {}),
      row: serverInputs,
    }),
  ),
  group(
    "Where its sessions run",
    "A session takes these when it is created. Only workers that have all the labels run it.",
    choice("Sandbox", at(form, "sandbox"), SANDBOXES, { none: "Any" }),
    el(
      "div.wide",
      tick("Keep an agent's home in the sandbox between sessions", at(form, "keepSandbox")),
    ),
    pairs("label", at(form, "labels")),
  ),
  group(
    "Check",
    `For its sessions that name none. ${ABOUT_CHECKS}`,
    verifyInputs(at(form, "verify")),
  ),
  group(
    "Limits and failures",
    "For its sessions that do not say.",
    line("Wait for limits, at most", at(form, "wait"), { ...DURATION, placeholder: "Such as 6h" }),
    choice("After a failure", at(form, "onFailure"), ON_FAILURE, { none: "Default" }),
    repeated({
      noun: "fallback",
      slot: at(form, "fallback"),
      ordered: true,
      compact: true,
      blank: () => /** @type {Api["AgentChoice"]} */ ({ agent: "" }),
      row: (fallback) => [
        choice(
          "Fall back to",
          at(fallback, "agent"),
          (agents.value ?? []).filter(({ features }) => features.includes("turns")),
          { none: "Choose an agent", required: true },
        ),
        line("Model", at(fallback, "model"), { placeholder: "Default" }),
      ],
    }),
  ),
];

/** @param {Slot<Form["workspace"]>} workspace */
function workspaceInputs(workspace) {
  const { kind } = workspace.value;
  return [
    choice("Workspace", at(workspace, "kind"), KINDS, { none: "Each session's own choice" }),
    (kind === "directory" || kind === "worktree") &&
      line("Path on the worker", at(workspace, "path"), {
        required: true,
        wide: true,
        placeholder: "~/code/app",
      }),
    kind === "clone" &&
      line("Repository URL", at(workspace, "url"), {
        required: true,
        wide: true,
        placeholder: "https://…",
      }),
    (kind === "worktree" || kind === "clone") &&
      line("Branch, tag or commit", at(workspace, "ref"), { placeholder: "HEAD" }),
    kind &&
      kind !== "scratch" &&
      line("Git credential", at(workspace, "credential"), {
        placeholder: "Its name on the worker",
      }),
    kind &&
      lines("Set-up command", at(workspace, "setup"), {
        wide: true,
        rows: 1,
        placeholder: "Such as npm ci",
      }),
    kind === "clone" &&
      el(
        "div.row.wide",
        tick("Submodules", at(workspace, "submodules")),
        tick("LFS files", at(workspace, "lfs")),
      ),
  ];
}

/** @param {Slot<Form["verify"]>} verify */
const verifyInputs = (verify) => [
  lines("Check command", at(verify, "command"), {
    wide: true,
    rows: 1,
    placeholder: "Such as npm test",
  }),
  trimmed(verify.value.command) && [
    line("Attempts", at(verify, "attempts"), ATTEMPTS),
    line("Time for one check", at(verify, "timeout"), TIMEOUT),
    lines("Paths that must not change", at(verify, "protect"), { ...PROTECT, wide: true }),
  ],
];

/** @param {Slot<Form["skills"][number]>} skill */
const skillInputs = (skill) => [
  line("Skill's name", at(skill, "name"), NAME),
  repeated({
    noun: "file",
    slot: at(skill, "files"),
    compact: true,
    blank: () => /** @type {[string, string]} */ (["", ""]),
    row: (file) => [
      line("File", at(file, 0), { required: true, wide: true, placeholder: "scripts/check.sh" }),
      lines("Content", at(file, 1), { wide: true, rows: 4 }),
    ],
  }),
];

/** @param {Slot<Form["servers"][number]>} server */
const serverInputs = (server) => [
  line("Server's name", at(server, "name"), NAME),
  choice("Runs as", at(server, "transport"), TRANSPORTS),
  server.value.transport === "url"
    ? [
        line("URL", at(server, "url"), { required: true, wide: true, placeholder: "https://…" }),
        pairs("header", at(server, "headers"), `Bearer ${REFERENCE}`),
      ]
    : [
        line("Program", at(server, "program"), { required: true, placeholder: "npx" }),
        repeated({
          noun: "argument",
          slot: at(server, "args"),
          compact: true,
          blank: () => "",
          row: (argument) => line("Argument", argument, { wide: true }),
        }),
        pairs("variable", at(server, "env"), REFERENCE),
      ],
];
