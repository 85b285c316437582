// The part of the new-session form that says where the agent works.
import { el } from "../ui/dom.js";
import { field, select } from "../ui/parts.js";

export const KINDS = [
  { id: "scratch", label: "An empty folder" },
  { id: "directory", label: "A directory" },
  { id: "worktree", label: "A worktree of a repository" },
  { id: "clone", label: "A clone of a URL" },
];

/** Takes the fields of `workspaceFields` out of a form's, as the API's `workspace`.
 * @param {Record<string, string>} fields */
export function withWorkspace({ kind, place, ref, credential, setup, submodules, lfs, ...others }) {
  const source =
    kind === "clone"
      ? { url: place, submodules: Boolean(submodules), lfs: Boolean(lfs) }
      : { path: place };
  return { ...others, workspace: kind ? { kind, ...source, ref, credential, setup } : undefined };
}

/** Each kind shows only the fields that it takes.
 * @param {import("../core/drafts.js").Fields} fields
 * @param {string} unchosen the label of choosing no kind */
export function workspaceFields(fields, unchosen) {
  const kind = fields.get("kind");
  const hasSource = kind !== "" && kind !== "scratch";
  return [
    field("Workspace", select(fields.text("kind"), KINDS, unchosen)),
    hasSource &&
      field(
        kind === "clone" ? "Repository URL" : "Path on the worker",
        verbatim({
          ...fields.text("place"),
          required: true,
          placeholder: kind === "clone" ? "https://…" : "~/code/app",
        }),
      ),
    (kind === "worktree" || kind === "clone") &&
      field("Branch, tag or commit", verbatim({ ...fields.text("ref"), placeholder: "HEAD" })),
    hasSource &&
      field("Git credential", verbatim({ ...fields.text("credential"), placeholder: "Its name" })),
    kind &&
      field("Set-up command", verbatim({ ...fields.text("setup"), placeholder: "Such as npm ci" })),
    kind === "clone" &&
      el(
        "div.row",
        el("label.option", el("input", fields.check("submodules")), "Submodules"),
        el("label.option", el("input", fields.check("lfs")), "LFS files"),
      ),
  ];
}

/** An input that a phone's keyboard does not capitalise.
 * @param {object} attributes */
const verbatim = (attributes) =>
  el("input", { ...attributes, autocapitalize: "off", spellcheck: false });
