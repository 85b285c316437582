// Projects, policies, teams and webhooks are each kept under a name, which a save makes or replaces.
// So they share their addresses: TAB, TAB?new, TAB/NAME and TAB/NAME?edit.
import { get, post } from "../core/api.js";
import { navigate, parameter, place } from "../core/router.js";
import { isAdmin, me } from "../core/user.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { empty, loaded } from "../ui/parts.js";
import { Confirm, isNotFound, removeIfThere } from "./confirm.js";
import { editor, Unsaved } from "./editor.js";
import { ID, line } from "./inputs.js";
import { heading, Listing, newLink } from "./list.js";
import { putAway } from "./shown-once.js";
import { at, changesOf } from "./slot.js";

/**
 * What tells one kind from the others. `T` is the API's record, and `F` its form.
 * @template T, F
 * @typedef {object} Kind
 * @property {string} name in the plural, as the routes have it
 * @property {string} noun
 * @property {string} purpose
 * @property {string} removal what follows from removing one
 * @property {(unwanted: AbortSignal) => Promise<Omit<import("./list.js").Row, "key">[]>} rows each title is a name
 * @property {number} [every] how often what is shown is loaded again
 * @property {(item: T) => boolean} [isFixed] nobody can change it
 * @property {(item: T, reload: () => void) => View} actions
 * @property {(item: T, reload: () => void) => View} show
 * @property {(item?: T) => F} toForm
 * @property {(form: F) => object} fromForm
 * @property {(item: T) => object} [toRequest] what saves it as it is; by default the record itself
 * @property {(editing: import("./editor.js").Editing<F>, name: View) => View} inputs
 * @property {(error: Error, form: F) => unknown} [locate]
 * @property {(item: T) => void} [onCreated]
 */

/** @template {{id: string}} T
 * @template {{id: string}} F
 * @param {{kind: Kind<T, F>, id: string}} props */
export function Named({ kind, id }) {
  const writing = place.value.searchParams.has(id ? "edit" : "new");
  if (writing && !isAdmin())
    return empty(`Only admins can change ${kind.name}`, el("p", `Your role is ${me.value?.role}.`));
  if (!id && !writing) return el(All, { kind });
  const from = id || parameter("from");
  if (!from) return formOf(kind);
  return el(/** @type {typeof One<T, F>} */ (One), {
    kind,
    id: from,
    show: (item, reload) => (writing ? formOf(kind, item, !id) : details(kind, item, reload)),
  });
}

/** @template T, F
 * @param {{kind: Kind<T, F>}} props */
function All({ kind: { name, noun, purpose, rows, every } }) {
  const form = `/settings/${name}?new`;
  return loaded(useResource(name, rows, { every }), (all) =>
    el(
      Listing,
      {
        name,
        purpose,
        action: isAdmin() && newLink(form, noun),
        rows: all.map((row) => ({
          ...row,
          key: row.title,
          href: `/settings/${name}/${row.title}`,
        })),
      },
      el(Unsaved, { form, what: `A new ${noun}` }),
    ),
  );
}

/** @param {string} name of a kind
 * @param {string} id */
const routeOf = (name, id) => `/v1/${name}/${encodeURIComponent(id)}`;

/** Null if there is none.
 * @param {string} name of a kind
 * @param {string} id
 * @param {AbortSignal} [unwanted] */
const find = (name, id, unwanted) =>
  get(routeOf(name, id), unwanted).catch((error) =>
    isNotFound(error) ? null : Promise.reject(error),
  );

/** @template T, F
 * @param {{kind: Kind<T, F>, id: string, show: (item: T, reload: () => void) => View}} props */
function One({ kind: { name, noun, every }, id, show }) {
  const one = useResource(routeOf(name, id), (unwanted) => find(name, id, unwanted), { every });
  return loaded(one, (item) =>
    item
      ? show(item, one.reload)
      : empty(
          `There is no ${noun} '${id}'`,
          el("p", "It may have been removed."),
          el("a.button", { href: `/settings/${name}` }, `All ${name}`),
        ),
  );
}

/** @template {{id: string}} T
 * @template F
 * @param {Kind<T, F>} kind
 * @param {T} item
 * @param {() => void} reload */
function details(kind, item, reload) {
  const form = `/settings/${kind.name}/${item.id}?edit`;
  const act = async () => {
    await removeIfThere(routeOf(kind.name, item.id));
    putAway(kind.name, item.id);
    navigate(`/settings/${kind.name}`, { replace: true });
  };
  return [
    heading(
      item.id,
      kind.actions(item, reload),
      isAdmin() &&
        !kind.isFixed?.(item) && [
          el("a.button.small", { href: form }, "Edit"),
          el(
            Confirm,
            { verb: "Remove", object: `the ${kind.noun} ${item.id}`, act },
            el("p", kind.removal),
          ),
        ],
    ),
    el(Unsaved, { form, what: "A change" }),
    kind.show(item, reload),
  ];
}

/** @template {{id: string}} T
 * @template {{id: string}} F
 * @param {Kind<T, F>} kind
 * @param {T} [item] what the form starts from
 * @param {boolean} [isNew] */
function formOf(kind, item, isNew = true) {
  const tab = `/settings/${kind.name}`;
  if (item && !isNew && kind.isFixed?.(item))
    return empty(
      `${item.id} is built in, and cannot be changed`,
      el("a.button", { href: `${tab}?new&from=${item.id}` }, "Make a copy"),
    );
  const initial = { ...kind.toForm(item), ...(isNew && { id: "" }) };
  return editor({
    title: isNew ? `New ${kind.noun}` : `Edit the ${kind.noun} ${initial.id}`,
    verb: isNew ? "Create" : "Save",
    back: isNew ? tab : `${tab}/${initial.id}`,
    initial,
    locate: kind.locate,
    inputs: (editing) =>
      kind.inputs(
        editing,
        isNew &&
          line("Name", at(editing.form, "id"), {
            ...ID,
            required: true,
            hint: "Lower-case letters, digits, - and _.",
          }),
      ),
    save: async (form, { secret, claim }) => {
      const id = form.id.trim();
      /** @param {object} request */
      const write = (request) =>
        post(`/v1/${kind.name}`, { ...request, id, secret: secret.trim() || undefined });
      if (isNew) {
        const request = kind.fromForm(form);
        await claim(`a ${kind.noun} named ${id}`, () => find(kind.name, id));
        const made = await write(request);
        kind.onCreated?.(made);
      } else {
        await write(changeTo(kind, await find(kind.name, id), changesOf(initial, form)));
      }
      return `${tab}/${id}`;
    },
  });
}

/**
 * A save replaces the whole record. So it starts from what is stored now, and alters only the fields
 * that this user has changed: the others keep their values, whoever wrote them and when.
 * @template T
 * @template {object} F
 * @param {Kind<T, F>} kind
 * @param {T | null} stored
 * @param {Partial<F>} changes
 */
function changeTo({ noun, toForm, fromForm, toRequest }, stored, changes) {
  if (!stored) throw new Error(`Someone has removed this ${noun} since you opened it.`);
  const form = toForm(stored);
  return {
    ...(toRequest?.(stored) ?? stored),
    ...changesOf(fromForm(form), fromForm({ ...form, ...changes })),
  };
}
