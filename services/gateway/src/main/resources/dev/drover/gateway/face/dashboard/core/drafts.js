// What a person has entered and not yet sent. It outlasts an error, a change of view and a reload,
// and all tabs share it. It is erased when the token ends, and when another user signs in.
import { useLayoutEffect, useReducer, useState } from "preact/hooks";
import { token } from "./api.js";
import { Signal } from "./signal.js";
import { me } from "./user.js";

const PREFIX = "drover.draft.";
const LIFE_MILLIS = 7 * 86_400_000;
/** For all drafts together, so that the browser's quota has room for the token. */
const MAX_STORED_CHARS = 2_000_000;
const URL_WITH_PASSWORD = /:\/\/[^/\s]*@/;

/** This page's copy, by storage key. It also holds what was too large to store.
 * @type {Map<string, unknown>} */
const values = new Map();
/** The key of the draft that changed last, or "" for many. */
export const draftChanged = new Signal("");

/** @param {string} name */
const keyOf = (name) => `${PREFIX}${encodeURIComponent(me.value?.user ?? "")}/${name}`;

const storedKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

/** @param {string} key
 * @returns {{value: unknown, at: number} | null} */
const load = (key) => JSON.parse(localStorage.getItem(key) ?? "null");

/** @template T
 * @param {string} name
 * @param {T} initial
 * @returns {T} */
export function readDraft(name, initial) {
  const key = keyOf(name);
  if (!values.has(key)) values.set(key, load(key)?.value);
  return /** @type {T} */ (values.get(key) ?? initial);
}

/** @param {string} name
 * @param {unknown} value JSON with no secret in it. `undefined` erases the draft. */
export function writeDraft(name, value) {
  if (!me.value) return;
  const key = keyOf(name);
  values.set(key, value);
  localStorage.removeItem(key);
  if (value !== undefined) {
    const text = JSON.stringify({ value, at: Date.now() });
    const used = storedKeys().reduce((sum, other) => sum + localStorage[other].length, 0);
    if (used + text.length <= MAX_STORED_CHARS) localStorage.setItem(key, text);
  }
  draftChanged.set(key);
}

/** @param {string} id */
export const isInADraft = (id) =>
  storedKeys().some((key) => localStorage[key].includes(id)) ||
  JSON.stringify([...values.values()]).includes(id);

/** Erases the drafts whose names begin with this.
 * @param {string} prefix */
export const forgetDrafts = (prefix) => erase((key) => key.startsWith(keyOf(prefix)));

/**
 * Like `useState`, but kept: `const [comments, setComments, clear] = useDraft(name, [])`. Call
 * `clear` once the gateway has taken it. All users of one name see one value.
 * @template T
 * @param {string} name begin it with `${session.id}/`, and it goes when access to that session ends
 * @param {T} initial The value must be JSON, and hold no secret.
 * @returns {[T, (next: T | ((old: T) => T)) => void, () => void]}
 */
export function useDraft(name, initial) {
  const [, redraw] = useReducer((/** @type {number} */ count) => count + 1, 0);
  useLayoutEffect(
    () =>
      draftChanged.listen(
        () => ["", keyOf(name)].includes(draftChanged.value) && redraw(undefined),
      ),
    [name],
  );
  return [
    readDraft(name, initial),
    (next) => {
      const value = next instanceof Function ? next(readDraft(name, initial)) : next;
      writeDraft(name, JSON.stringify(value) === JSON.stringify(initial) ? undefined : value);
    },
    () => writeDraft(name, undefined),
  ];
}

/** @typedef {ReturnType<typeof useFields>} Fields */

/**
 * A form's fields, kept as one draft. `text` and `check` give a control its attributes:
 *
 *     const fields = useFields("settings/secret");
 *     el("input", { ...fields.text("name"), required: true })
 *     select(fields.text("role", "member"), ROLES)
 *     el("input", fields.check("push", true))
 *     el("input", { ...fields.text("value"), type: "password" })
 *
 * A secret is never stored, and lasts only while its form is shown. That is a password field, any
 * control with the attribute `data-secret`, and a URL with a user or a password in it.
 *
 * Call `clear` after a success, or give the fields to `Dialog`, which does.
 * @param {string} name as for `useDraft`
 */
export function useFields(name) {
  const [kept, setKept, clearKept] = useDraft(name, /** @type {Record<string, string>} */ ({}));
  const [secrets, setSecrets] = useState(/** @type {Record<string, string>} */ ({}));
  /** @param {string} field
   * @param {string} [initial] */
  const get = (field, initial = "") => secrets[`${name}/${field}`] ?? kept[field] ?? initial;
  /** @param {string} field
   * @param {string} value
   * @param {boolean} [isSecret] */
  const set = (field, value, isSecret = URL_WITH_PASSWORD.test(value)) => {
    const id = `${name}/${field}`;
    setSecrets(({ [id]: _, ...rest }) => (isSecret ? { ...rest, [id]: value } : rest));
    setKept(({ [field]: _, ...rest }) => (isSecret ? rest : { ...rest, [field]: value }));
  };
  return {
    get,
    set,
    /** For an input, a text area or a select.
     * @param {string} field
     * @param {string} [initial] */
    text: (field, initial) => ({
      name: field,
      value: get(field, initial),
      onInput: (/** @type {Event} */ input) => {
        const control = /** @type {HTMLInputElement} */ (input.currentTarget);
        set(field, control.value, control.matches("[type=password], [data-secret]") || undefined);
      },
    }),
    /** For a checkbox. Its value is "on" or "".
     * @param {string} field
     * @param {boolean} [initial] */
    check: (field, initial = false) => {
      const checked = get(field, initial ? "on" : "") !== "";
      return {
        name: field,
        type: "checkbox",
        checked,
        onChange: () => set(field, checked ? "" : "on"),
      };
    },
    clear: () => {
      setSecrets({});
      clearKept();
    },
  };
}

/** @param {(key: string) => boolean} isUnwanted */
function erase(isUnwanted) {
  for (const key of [...values.keys(), ...storedKeys()].filter(isUnwanted)) {
    values.delete(key);
    localStorage.removeItem(key);
  }
  draftChanged.set("");
}

function eraseStale() {
  if (!token.value) erase(() => true);
  else if (me.value)
    erase(
      (key) => !key.startsWith(keyOf("")) || Date.now() - (load(key)?.at ?? Infinity) > LIFE_MILLIS,
    );
}

token.listen(eraseStale);
me.listen(eraseStale);
eraseStale();
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(PREFIX)) return;
  values.delete(key);
  draftChanged.set(key);
});
