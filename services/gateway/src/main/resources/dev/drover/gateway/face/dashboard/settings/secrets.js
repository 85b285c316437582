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
    return /** @type {Stored} */ (Object.assign({}, ...lists));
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

/** The secrets of its project that a server's variables or headers stand for.
 * @param {Api["McpServer"]} server */
export const secretsNamedBy = ({ env, headers }) =>
  Object.values({ ...env, ...headers }).flatMap((value) =>
    [...value.matchAll(/\$\{(\w+)}/g)].map(([, name]) => name),
  );

/** @param {{agent?: string, project?: string}} secret */
const ownerOf = ({ agent, project }) => (agent ? `agent ${agent}` : `project ${project}`);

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
        "A secret is a variable for one agent, or for a project's MCP servers. It is stored encrypted, and only a plain one is shown again.",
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
      owner: old ? ownerOf(old) : project && ownerOf({ project }),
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
          line("Variable", at(form, "name"), {
            required: true,
            pattern: " *[A-Za-z_]\\w* *",
            title: "Letters, digits and _",
            placeholder: "GITHUB_TOKEN",
            suggestions:
              agents.value?.find(({ id }) => form.value.owner === `agent ${id}`)?.keys ?? [],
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
    save: async ({ owner, name: typed, plain, hosts: listed }, { secret, claim }) => {
      const [kind, id] = owner.split(" ");
      const name = typed.trim();
      if (!old)
        await claim(`a secret named ${name} for the ${owner}`, async () => {
          /** @type {Api["SecretList"]} */
          const { secrets } = await get(path`/v1/secrets?${kind}=${id}`);
          return secrets.some((each) => each.name === name);
        });
      // The spaces around a pasted key are an accident. A file's last line end is not.
      const value = secret.includes("\n") ? secret : secret.trim();
      const hosts = wordsOf(listed);
      // A draft from an earlier release has no such field, and must not clear them.
      const clearHosts = !!old?.hosts && listed !== undefined && hosts.length === 0;
      await post("/v1/secrets", { [kind]: id, name, value, plain, hosts, clearHosts });
    },
  });
}
