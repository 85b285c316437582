import { get, path } from "../core/api.js";
import { agentName, several, visible } from "../core/format.js";
import { isAdmin } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { loaded } from "../ui/parts.js";
import { properties, source } from "./list.js";
import { Named } from "./named.js";
import { fromForm, ON_FAILURE, projectInputs, toForm } from "./project-form.js";
import { secretsNamedBy } from "./secrets.js";

/** @type {import("./named.js").Kind<Api["Project"], ReturnType<typeof toForm>>} */
const PROJECTS = {
  name: "projects",
  noun: "project",
  purpose:
    "A project holds what many sessions share: a workspace, instructions, skills, MCP servers and a sandbox.",
  removal: "Its instructions, skills and secrets are deleted. This cannot be undone.",
  rows,
  actions: ({ id }) =>
    el("a.button.small.primary", { href: path`/new?project=${id}` }, "New session"),
  show,
  toForm,
  fromForm,
  inputs: projectInputs,
};

/** @param {{id: string}} props */
export const ProjectsTab = ({ id }) => el(Named, { kind: PROJECTS, id });

/** @param {AbortSignal} unwanted */
async function rows(unwanted) {
  /** @type {[Api["ProjectList"], Api["SecretList"] | false]} */
  const [{ projects }, stored] = await Promise.all([
    get("/v1/projects", unwanted),
    isAdmin() && get("/v1/secrets", unwanted),
  ]);
  return projects.map((project) => {
    const { id, workspace, instructions, skills = [], mcpServers = {}, sandbox } = project;
    const servers = Object.keys(mcpServers).length;
    const missing = stored ? missingSecrets(project, stored.secrets) : [];
    return {
      title: id,
      facts: [
        placeOf(workspace),
        instructions && "instructions",
        skills.length > 0 && several(skills.length, "skill"),
        servers > 0 && several(servers, "MCP server"),
        sandbox && `sandbox: ${sandbox}`,
      ],
      failure:
        missing.length > 0 &&
        `Its MCP servers need secrets that are not set: ${missing.join(", ")}`,
      actions: el("a.button.small", { href: path`/new?project=${id}` }, "New session"),
    };
  });
}

/** @param {Api["Workspace"]} [workspace] */
function placeOf(workspace) {
  if (!workspace) return "Each session's own choice of workspace";
  const { kind, path, url } = workspace;
  if (kind === "scratch") return "An empty folder";
  return kind === "directory" ? `The directory ${path}` : `A ${kind} of ${url ?? path}`;
}

/** @param {Api["Project"]} project
 * @param {Api["Secret"][]} secrets */
const missingSecrets = ({ id, mcpServers = {} }, secrets) =>
  [...new Set(Object.values(mcpServers).flatMap(secretsNamedBy))].filter(
    (name) =>
      !secrets.some(
        ({ project, agent, git, ...secret }) =>
          project === id && !agent && !git && secret.name === name,
      ),
  );

/** @param {Record<string, string> | undefined} map
 * @param {string} sign */
const entries = (map, sign) => Object.entries(map ?? {}).map((pair) => pair.join(sign));

/** @param {Api["Project"]} project */
function show(project) {
  const { workspace, instructions, skills = [], mcpServers = {}, recovery } = project;
  return properties({
    Workspace: placeOf(workspace),
    "Starts at": workspace?.ref,
    "Also fetches": [workspace?.submodules && "Submodules", workspace?.lfs && "LFS files"]
      .filter(Boolean)
      .join(", "),
    "Git credential": workspace?.credential,
    "Set-up command": workspace?.setup && el("code", visible(workspace.setup)),
    Check: project.verify && el("code", visible(project.verify.command)),
    "Paths that must not change": project.verify?.protect?.map((glob) => el("code", visible(glob))),
    Instructions: instructions && source("Instructions", instructions),
    Skills: skills.flatMap(({ name, files }) =>
      Object.entries(files).map(([file, text]) =>
        el("details", el("summary", visible(`${name}/${file}`)), source(file, text)),
      ),
    ),
    "MCP servers": Object.entries(mcpServers).map(([name, { command, env, url, headers }]) =>
      el(
        "div",
        el("strong", name),
        source(
          name,
          [url ?? command?.join(" "), ...entries(env, "="), ...entries(headers, ": ")].join("\n"),
        ),
      ),
    ),
    Browser: project.browser && "Its agents get a headless browser",
    Secrets: isAdmin() && el(Secrets, { project }),
    Sandbox: project.sandbox,
    "Sandbox home": project.keepSandbox && "Lasts from session to session",
    "May also reach": project.allowHosts?.join("\n"),
    "Worker labels": entries(project.workerSelector, "=").join("\n"),
    "Waits for limits": recovery?.wait && `At most ${recovery.wait}`,
    "Falls back to": recovery?.fallback?.map(agentName).join(", then "),
    "After a failure": ON_FAILURE.find(({ id }) => id === project.onFailure)?.label,
  });
}

/** @param {{project: Api["Project"]}} props */
function Secrets({ project }) {
  const route = path`/v1/secrets?project=${project.id}`;
  const form = path`/settings/secrets?new&project=${project.id}`;
  return loaded(
    useResource(route, (unwanted) => get(route, unwanted)),
    (/** @type {Api["SecretList"]} */ { secrets }) => [
      secrets.map(({ name, agent, git }) =>
        el(
          "p",
          visible(name),
          el("span.muted", git ? ` for git at ${visible(git.url)}` : agent && ` for ${agent}`),
        ),
      ),
      missingSecrets(project, secrets).map((name) =>
        el(
          "p.failure",
          `An MCP server needs ${name}, which is not set. `,
          el("a", { href: `${form}&name=${name}` }, `Set ${name}`),
        ),
      ),
      el("p", el("a", { href: form }, "Add a secret, or a key for an agent")),
    ],
  );
}
