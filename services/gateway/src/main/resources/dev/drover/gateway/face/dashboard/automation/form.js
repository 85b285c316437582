// The form that makes an automation, or changes one.
import { get, path, post } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { useSignal } from "../core/signal.js";
import { mayWork, me, owns } from "../core/user.js";
import { isNotFound } from "../settings/confirm.js";
import { editor } from "../settings/editor.js";
import { changesOf, trimmed } from "../settings/slot.js";
import { el } from "../ui/dom.js";
import { useMembership, useResource } from "../ui/hooks.js";
import { empty, page, problem } from "../ui/parts.js";
import { definitionOf, fromForm, locate, Mistake, newForm, toForm } from "./definition.js";
import { reveal } from "./hook.js";
import { inputsOf } from "./inputs.js";

/** @typedef {import("./definition.js").Form} Form */

/** @param {{automation?: Automation}} props */
export const AutomationForm = ({ automation }) =>
  page(
    "Automations",
    null,
    (automation ? owns(automation) : mayWork())
      ? el("div.stack.settings-view", el(Prepared, { automation }))
      : empty(
          "A viewer cannot change automations",
          el("p", "Ask an admin for the role of a member."),
        ),
  );

/** An agent that is not ready is offered too, as a run waits for it.
 * @param {{automation?: Automation}} props */
function Prepared({ automation }) {
  const named = useResource("choices", (unwanted) =>
    Promise.all([get("/v1/projects", unwanted), get("/v1/policies", unwanted)]),
  );
  const payers = useMembership().data?.payers ?? [];
  const offers = {
    agents: (useSignal(agents) ?? []).filter(({ features }) => features.includes("turns")),
    projects: named.data?.[0].projects ?? [],
    policies: named.data?.[1].policies ?? [],
    teams: !automation || automation.owner === me.value?.user ? payers : [],
  };
  const initial = automation
    ? toForm(automation)
    : newForm(Intl.DateTimeFormat().resolvedOptions().timeZone);
  return [
    problem(named.error, named.reload),
    editor({
      title: automation ? `Edit the automation ${automation.id}` : "New automation",
      verb: automation ? "Save" : "Create",
      back: automation ? `/automations/${automation.id}` : "/automations",
      initial,
      locate,
      inputs: (editing) => inputsOf(editing, offers, automation),
      save: async (form, { secret, claim }) => {
        const definition = automation
          ? await changed(automation.id, changesOf(initial, form))
          : await claimed(form, claim);
        /** @type {Automation} */
        const saved = await post("/v1/automations", {
          ...definition,
          secret: form.firedBy === "schedule" ? undefined : trimmed(secret),
        });
        reveal(saved);
        return `/automations/${saved.id}`;
      },
    }),
  ];
}

/** Null if there is none.
 * @param {string} id
 * @returns {Promise<Automation | null>} */
const find = (id) =>
  get(path`/v1/automations/${id}`).catch((error) =>
    isNotFound(error) ? null : Promise.reject(error),
  );

/** @param {Form} form
 * @param {import("../settings/editor.js").Claim} claim */
async function claimed(form, claim) {
  const definition = fromForm(form);
  const id = form.id.trim();
  await claim(`an automation named ${id}`, () => find(id)).catch((error) => {
    throw "code" in error ? error : new Mistake("id", error.message);
  });
  return definition;
}

/** A save replaces all of it. So this starts from what is stored now, and alters only what this user has changed.
 * @param {string} id
 * @param {Partial<Form>} changes */
async function changed(id, changes) {
  const stored = await find(id);
  if (!stored) throw new Error("Someone has removed this automation since you opened it.");
  const form = toForm(stored);
  return {
    ...definitionOf(stored),
    ...changesOf(fromForm(form), fromForm({ ...form, ...changes })),
  };
}
