import { useState } from "preact/hooks";
import { patch } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { el, submitTo } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { field, problem } from "../ui/parts.js";

/** The name and the address that this person's commits carry.
 * @param {{user: Identity}} props */
export function GitAuthor({ user }) {
  const [saved, setSaved] = useState(/** @type {Identity | null} */ (null));
  const stored = saved ?? user;
  const fields = useFields("account/git-author");
  const action = useAction();
  /** Nothing, if it is as before: what is left alone goes on following the identity provider.
   * @param {"gitName" | "gitEmail"} name */
  const changeOf = (name) => {
    const before = stored[name] ?? "";
    const typed = fields.get(name, before).trim();
    return typed === before ? undefined : typed;
  };
  const changes = { gitName: changeOf("gitName"), gitEmail: changeOf("gitEmail") };
  const isSaved = saved && Object.values(changes).every((change) => change === undefined);
  async function save() {
    setSaved(await patch("/v1/me", changes));
    fields.clear();
  }
  return el(
    "form.stack",
    { onSubmit: submitTo(() => action.run(save)) },
    el(
      "p.muted",
      "The commits of your sessions carry these, with the agent as co-author. Empty a field to take your identity provider's value.",
    ),
    el(
      "div.inputs.author",
      field(
        "Name",
        el("input", { ...fields.text("gitName", stored.gitName), autocomplete: "name" }),
      ),
      field(
        "Email address",
        el("input", {
          ...fields.text("gitEmail", stored.gitEmail),
          inputMode: "email",
          autocomplete: "email",
          autocapitalize: "off",
        }),
      ),
    ),
    problem(action.error),
    el(
      "div.row",
      el("button", { "aria-disabled": action.busy }, "Save"),
      el("span.muted", { role: "status" }, isSaved && "Saved."),
    ),
  );
}
