// The logins with which sessions clone and push: a person's own, or the cluster's and its projects'.
import { useState } from "preact/hooks";
import { get, path, post } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { ago } from "../core/format.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { Dialog, field, loaded, select } from "../ui/parts.js";
import { Confirm, removeIfThere } from "./confirm.js";
import { VERBATIM } from "./inputs.js";
import { Listing } from "./list.js";

const PURPOSE = {
  own: "Your sessions clone and push with your own login, where you have one for the repository. Nobody else's sessions get it.",
  shared:
    "A session clones and pushes with its owner's login, else with its project's, else with the cluster's. Members keep their own under Account.",
};

const FORGES = [
  { id: "github", label: "GitHub" },
  { id: "gitlab", label: "GitLab" },
  { id: "gitea", label: "Gitea or Forgejo" },
];
const APP = { id: "app", label: "GitHub, as an App" };

/** @param {boolean} personal
 * @param {AbortSignal} [unwanted] */
async function load(personal, unwanted) {
  /** @type {Api["SecretList"]} */
  const { secrets } = await get(personal ? "/v1/secrets?personal=true" : "/v1/secrets", unwanted);
  return secrets.filter(({ git, owner }) => git && (personal || !owner));
}

/** @param {{project?: string}} credential */
const holderOf = ({ project }) => (project ? `the project ${project}` : "the cluster");

export const GitTab = () => el(GitCredentials, { personal: false });

/** @param {{personal: boolean}} props */
export function GitCredentials({ personal }) {
  const stored = useResource(`git ${personal}`, (unwanted) => load(personal, unwanted));
  const [editing, setEditing] = useState(/** @type {{old?: Api["Secret"]} | null} */ (null));
  /** @param {Api["Secret"]} credential
   * @returns {import("./list.js").Row} */
  function rowOf(credential) {
    const { id, name, git, updatedAt } = credential;
    const object = `the git credential ${name}${personal ? "" : ` of ${holderOf(credential)}`}`;
    return {
      key: id,
      title: name,
      facts: [
        !personal && `for ${holderOf(credential)}`,
        git?.url,
        FORGES.find(({ id }) => id === git?.forge)?.label,
        git?.app && `as the GitHub App ${git.app.id}`,
        git?.username && `as ${git.username}`,
        `set ${ago(updatedAt)}`,
      ],
      actions: [
        el(
          "button.small",
          { "aria-label": `Change ${object}`, onClick: () => setEditing({ old: credential }) },
          "Change",
        ),
        el(
          Confirm,
          {
            verb: "Remove",
            object,
            act: () => removeIfThere(path`/v1/secrets/${id}`).then(stored.reload),
          },
          el("p", "Sessions go without it from now on. Its token cannot be recovered."),
        ),
      ],
    };
  }
  return [
    loaded(stored, (credentials) =>
      el(Listing, {
        name: "git credentials",
        purpose: personal ? PURPOSE.own : PURPOSE.shared,
        action: el(
          "button",
          { class: personal ? "" : "primary", onClick: () => setEditing({}) },
          icon("plus"),
          "New git credential",
        ),
        rows: credentials.map(rowOf),
        inline: personal,
      }),
    ),
    editing &&
      el(CredentialDialog, {
        personal,
        old: editing.old,
        onClose: () => {
          setEditing(null);
          stored.reload();
        },
      }),
  ];
}

/** @param {{personal: boolean, old?: Api["Secret"], onClose: () => void}} props */
function CredentialDialog({ personal, old, onClose }) {
  const fields = useFields(`git-credentials/${personal}/${old?.id ?? "new"}`);
  const forge = fields.text("forge", old?.git?.app ? APP.id : old?.git?.forge);
  const isApp = forge.value === APP.id;
  /** @param {Record<string, string>} values */
  async function act({ name, project, token = "", ...login }) {
    const isTaken = async () =>
      (await load(personal)).some((other) => other.name === name && other.project === project);
    if (!old && (await isTaken()))
      throw new Error(
        `There is already a git credential named ${name}. Choose another name, or change that one.`,
      );
    await post("/v1/secrets", {
      name: old?.name ?? name,
      project: old?.project ?? project,
      personal,
      git: loginOf(login),
      value: token.trim(),
    });
  }
  /** @param {string} label
   * @param {object} attributes */
  const input = (label, attributes) => field(label, el("input", { ...VERBATIM, ...attributes }));
  return el(
    Dialog,
    {
      title: old ? `Change the git credential ${old.name}` : "New git credential",
      verb: "Store",
      fields,
      act,
      onClose,
    },
    !old && [
      input("Name", { ...fields.text("name"), required: true, placeholder: "Such as github" }),
      !personal && el(HolderField, { attributes: fields.text("project") }),
    ],
    input("For repositories under", {
      ...fields.text("url", old?.git?.url),
      type: "url",
      required: true,
      placeholder: "https://github.com/acme",
    }),
    field("Forge", select(forge, FORGES.toSpliced(1, 0, APP), "Told from a well-known host")),
    forge.value &&
      el(
        "details",
        { open: !!(old?.git?.server || old?.git?.api) },
        el("summary.muted", "If the forge is not in the usual place"),
        el(
          "div.stack",
          input("Its home page", {
            ...fields.text("server", old?.git?.server),
            placeholder: "Such as https://example.com/git",
          }),
          input("Its API", { ...fields.text("api", old?.git?.api), placeholder: "The usual URL" }),
        ),
      ),
    isApp
      ? [
          input("App ID or client ID", {
            ...fields.text("app", old?.git?.app?.id),
            required: true,
          }),
          input("Installation", {
            ...fields.text("installation", old?.git?.app?.installation?.toString()),
            type: "number",
            min: 1,
            placeholder: "GitHub is asked for each repository's",
          }),
          field(
            "Private key",
            el("textarea", {
              ...VERBATIM,
              name: "token",
              required: true,
              rows: 2,
              placeholder: "The text of the .pem file",
            }),
          ),
        ]
      : [
          input("User name", {
            ...fields.text("username", old?.git?.username),
            placeholder: "x-access-token",
          }),
          input("Token or password", {
            key: "token",
            name: "token",
            type: "password",
            required: true,
            autocomplete: "new-password",
          }),
        ],
    el("p.muted", "It is stored encrypted, and is not shown again."),
  );
}

/** @param {Record<string, string>} values */
const loginOf = ({ url, username, forge, server, api, app, installation }) => ({
  url,
  username,
  server,
  api,
  ...(forge === APP.id
    ? { forge: "github", app: { id: app, installation: installation && Number(installation) } }
    : { forge }),
});

/** @param {{attributes: {value: string}}} props */
function HolderField({ attributes }) {
  const { data } = useResource(
    "projects",
    (unwanted) => /** @type {Promise<Api["ProjectList"]>} */ (get("/v1/projects", unwanted)),
  );
  const projects = (data?.projects ?? []).map(({ id }) => ({ id, label: `The project ${id}` }));
  return field("Used by", select(attributes, projects, "The whole cluster"));
}
