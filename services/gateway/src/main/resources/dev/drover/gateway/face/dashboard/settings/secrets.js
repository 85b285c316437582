import { useState } from "preact/hooks";
import { get, path, post } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { ago, several } from "../core/format.js";
import { parameter, place } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { badge, empty, loaded } from "../ui/parts.js";
import { Confirm, removeIfThere } from "./confirm.js";
import { editor, Unsaved } from "./editor.js";
import { choice, concealed, group, line, tick } from "./inputs.js";
import { Listing, newLink } from "./list.js";
import { at, wordsOf } from "./slot.js";

const TAB = "/settings/secrets";

/** @typedef {Api["SecretList"] & Api["ProjectList"]} Stored */

/** @param {{id: string}} props */
export function SecretsTab({ id }) {
  useSignal(agents);
  const stored = useResource("secrets", async (unwanted) => {
    const lists = await Promise.all([get("/v1/secrets", unwanted), get("/v1/projects", unwanted)]);
    /** @type {Stored} */
    const { secrets, projects } = Object.assign({}, ...lists);
    return { projects, secrets: secrets.filter(isShared) };
  });
  return loaded(stored, (all) => {
    const secret = all.secrets.find((each) => each.id === id && !each.file);
    if (id && !secret)
      return empty("There is no such secret", el("a.button", { href: TAB }, "All secrets"));
    return secret || place.value.searchParams.has("new")
      ? formOf(all.projects, secret)
      : listing(all, stored.reload);
  });
}

/** Git credentials have a tab of their own, and a person's secrets are on their account page.
 * @param {Api["Secret"]} secret */
const isShared = ({ git, owner }) => !git && !owner;

/** The secrets of its project that a server's variables or headers stand for.
 * @param {Api["McpServer"]} server */
export const secretsNamedBy = ({ env, headers }) =>
  Object.values({ ...env, ...headers }).flatMap((value) =>
    [...value.matchAll(/\$\{(\w+)}/g)].map(([, name]) => name),
  );

/** @param {{agent?: string, project?: string}} secret */
const ownerOf = ({ agent, project }) =>
  [agent && `agent ${agent}`, project && `project ${project}`].filter(Boolean).join(" in the ");

/** @param {Api["Secret"]} secret
 * @param {Api["Project"][]} projects */
function usersOf({ agent, project, name }, projects) {
  if (agent) {
    const instances = agents.value?.filter(({ type }) => type === agent).map(({ id }) => id) ?? [];
    return instances.length > 0 && `instances: ${instances.join(", ")}`;
  }
  const servers = Object.entries(projects.find(({ id }) => id === project)?.mcpServers ?? {})
    .filter(([, server]) => secretsNamedBy(server).includes(name))
    .map(([server]) => server);
  return servers.length > 0 ? `used by MCP: ${servers.join(", ")}` : "no MCP server uses it";
}

/** @param {Stored} stored
 * @param {() => void} reload */
const listing = ({ secrets, projects }, reload) => [
  el(
    Listing,
    {
      name: "secrets",
      purpose:
        "A secret is a variable for one agent, everywhere or in one project, or for a project's MCP servers. It is stored encrypted, and only a plain one is shown again.",
      action: newLink(`${TAB}?new`, "secret"),
      rows: secrets.map((secret) => ({
        key: secret.id,
        title: secret.name,
        badges: [
          secret.plain && badge("pending", "plain"),
          secret.file && badge("", "sign-in file"),
          secret.hosts && badge("running", "outside the sandbox"),
        ],
        facts: [
          ownerOf(secret),
          usersOf(secret, projects),
          secret.plain && `value: ${secret.value}`,
          secret.hosts && `sent only to ${secret.hosts.join(", ")}`,
          `set ${ago(secret.updatedAt)}`,
        ],
        actions: [
          !secret.file && el("a.button.small", { href: `${TAB}/${secret.id}` }, "Change"),
          el(
            Confirm,
            {
              verb: "Remove",
              object: `${secret.name} of the ${ownerOf(secret)}`,
              act: () => removeIfThere(path`/v1/secrets/${secret.id}`).then(reload),
            },
            el(
              "p",
              secret.file
                ? "This ends the agent's stored sign-in."
                : "Sessions go without it from their next turn. Its value cannot be recovered.",
            ),
          ),
        ],
      })),
    },
    el(Unsaved, { form: `${TAB}?new`, what: "A new secret" }),
  ),
  secrets.length > 0 && el(Rotation, { secrets, reload }),
];

/** @param {{secrets: Api["Secret"][], reload: () => void}} props */
function Rotation({ secrets, reload }) {
  const [done, setDone] = useState(/** @type {Api["Rotation"] | null} */ (null));
  const keys = [...new Set(secrets.map(({ keyId }) => keyId))];
  return el(
    "div.settings-head",
    el(
      "p.muted",
      { role: "status" },
      `Encrypted with ${keys.length > 1 ? "the keys" : "the key"} ${keys.join(", ")}. `,
      done && `${several(done.resealed, "record")} had to be encrypted anew.`,
    ),
    el(
      Confirm,
      {
        verb: "Re-encrypt",
        harmless: true,
        object: "all secrets and webhooks",
        act: () => post("/v1/secrets/rotate").then(setDone).then(reload),
      },
      el(
        "p",
        "They move to the keyset's primary key, so that older keys can be dropped. No value changes.",
      ),
    ),
  );
}

/** @param {{owner: string, agent: string}} form
 * @returns {{agent?: string, project?: string}} */
function holderIn({ owner, agent }) {
  const [kind, id] = owner.split(" ");
  return kind === "project" ? { project: id, agent: agent || undefined } : { agent: id };
}

/** @param {Api["Project"][]} projects
 * @param {Api["Secret"]} [old] */
function formOf(projects, old) {
  const owners = [
    ...projects.map(({ id }) => ({ id: `project ${id}`, label: `Project: ${id}` })),
    ...(agents.value ?? []).map(({ id, label }) => ({
      id: `agent ${id}`,
      label: `Agent: ${label}`,
    })),
  ];
  const project = parameter("project");
  return editor({
    title: old ? `Change ${old.name} of the ${ownerOf(old)}` : "New secret",
    verb: old ? "Replace the value" : "Create",
    back: project ? path`/settings/projects/${project}` : TAB,
    initial: {
      owner: project && ownerOf({ project }),
      agent: "",
      name: old?.name ?? parameter("name"),
      plain: old?.plain ?? false,
      hosts: old?.hosts?.join(", "),
    },
    inputs: ({ form, secret }) =>
      group(
        "Secret",
        "A change counts from each session's next turn. A variable whose name ends in BASE_URL, API_BASE or MODEL is taken for a setting.",
        !old && [
          choice("For", at(form, "owner"), owners, {
            none: "A project or an agent",
            required: true,
          }),
          holderIn(form.value).project &&
            choice("Given to", at(form, "agent"), agents.value ?? [], {
              none: "Its MCP servers",
              hint: "An agent uses the project's key in place of the cluster's.",
            }),
          line("Variable", at(form, "name"), {
            required: true,
            pattern: " *[A-Za-z_]\\w* *",
            title: "Letters, digits and _",
            placeholder: "GITHUB_TOKEN",
            suggestions:
              agents.value?.find(({ id }) => id === holderIn(form.value).agent)?.keys ?? [],
          }),
        ],
        concealed("Value", secret, {
          required: true,
          wide: true,
          hint: "The browser does not store it, so a reload empties this field.",
        }),
        line("Send it only to these hosts", at(form, "hosts"), {
          wide: true,
          placeholder: "Such as api.github.com, *.example.com",
          hint:
            old?.hosts && !form.value.hosts?.trim()
              ? "With no hosts, agents will be able to read the value."
              : "With hosts, an agent gets only a placeholder, and its sessions run only on workers with an egress proxy.",
        }),
        el(
          "div.wide",
          tick("It is only a setting: show it, and do not redact it", at(form, "plain")),
        ),
      ),
    save: async ({ name: typed, plain, hosts: listed, ...chosen }, { secret, claim }) => {
      const { agent, project } = old ?? holderIn(chosen);
      const name = typed.trim();
      if (!old)
        await claim(`a secret named ${name} for the ${ownerOf({ agent, project })}`, async () => {
          /** @type {Api["SecretList"]} */
          const { secrets } = await get("/v1/secrets");
          return secrets
            .filter(isShared)
            .some((each) => each.name === name && each.agent === agent && each.project === project);
        });
      // The spaces around a pasted key are an accident. A file's last line end is not.
      const value = secret.includes("\n") ? secret : secret.trim();
      const hosts = wordsOf(listed);
      // A draft from an earlier release has no such field, and must not clear them.
      const clearHosts = !!old?.hosts && listed !== undefined && hosts.length === 0;
      await post("/v1/secrets", { agent, project, name, value, plain, hosts, clearHosts });
    },
  });
}
