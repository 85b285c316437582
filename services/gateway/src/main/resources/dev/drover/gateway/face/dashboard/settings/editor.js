// The frame of every form in Settings: its draft, its error and its buttons.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isOutage } from "../core/api.js";
import { readDraft, useDraft, writeDraft } from "../core/drafts.js";
import { navigate, place } from "../core/router.js";
import { el, submitTo } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { problem } from "../ui/parts.js";
import { heading } from "./list.js";
import { changesOf } from "./slot.js";

/** @template T
 * @typedef {import("./slot.js").Slot<T>} Slot */

/**
 * What a form's inputs are made from.
 * @template F
 * @typedef {object} Editing
 * @property {Slot<F>} form
 * @property {Slot<string>} secret the one value that is not stored
 * @property {(where: unknown) => string | undefined} errorAt the error, if `locate` has put it there
 */

/**
 * Refuses to make something whose name is taken, because the API would replace it.
 * @typedef {(what: string, exists: () => Promise<unknown>) => Promise<void>} Claim
 */

/** The fields that hold a URL, or one on each line. */
const URLS = ["url", "repos", "under"];

/** As `Text.namesASecret` has it, and the header. */
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|JAAS|^\s*Authorization\s*$/i;

/**
 * A form's value. Only the fields that differ from `initial` are kept, so the others follow it.
 * @template {object} F
 * @param {string} name
 * @param {F} initial
 * @returns {Slot<F>}
 */
export function useForm(name, initial) {
  const [stored, store, clear] = useDraft(name, /** @type {Partial<F>} */ ({}));
  const typed = useRef({ stored, changes: stored });
  // Another browser tab may have written the draft since.
  const changes = typed.current.stored === stored ? typed.current.changes : stored;
  return {
    value: { ...initial, ...changes },
    set(value) {
      const changes = changesOf(initial, value);
      typed.current = { changes, stored: JSON.parse(JSON.stringify(changes, withoutSecrets)) };
      if (Object.keys(changes).length > 0) store(typed.current.stored);
      else clear();
    },
  };
}

/** Leaves out what the API would refuse as a secret in the wrong place, so that the browser does not store it either.
 * @param {string} key
 * @param {unknown} value */
function withoutSecrets(key, value) {
  if (URLS.includes(key) && typeof value === "string")
    return value.replace(/^(\s*https?:\/\/)[^/\n]*@/gim, "$1");
  if (key !== "env" && key !== "headers") return value;
  return /** @type {import("./slot.js").Pairs} */ (value).map(([name, text]) => [
    name,
    SECRET_NAME.test(name) && !text.includes("${") ? "" : text,
  ]);
}

/** Leads back to a form that was left half done.
 * @param {{form: string, what: string}} props `form` is its address */
export const Unsaved = ({ form, what }) =>
  useDraft(form, null)[0] &&
  el("p.notice", `${what} is not saved yet. `, el("a", { href: form }, "Go on with it"));

/**
 * The form at the present address, which names its draft. `save` may give the address to go on to.
 * `locate` names the input that an error is about.
 * @template {object} F
 * @param {EditorProps<F>} props
 */
export const editor = (props) => el(/** @type {typeof Editor<F>} */ (Editor), props);

/** @template F
 * @typedef {{title: string, verb: string, back: string, initial: F, inputs: (editing: Editing<F>) => View, locate?: (error: Error, form: F) => unknown, save: (form: F, more: {secret: string, claim: Claim}) => Promise<string | void>}} EditorProps */

/** @template {object} F
 * @param {EditorProps<F>} props */
function Editor({ title, verb, back, initial, inputs, locate, save }) {
  const address = place.value.pathname + place.value.search;
  const form = useForm(address, initial);
  const [secret, setSecret] = useState("");
  const [located, setLocated] = useState(
    /** @type {{where: unknown, message: string} | null} */ (null),
  );
  const action = useAction();
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const wrong = element.current?.querySelector("[aria-invalid]");
    if (wrong instanceof HTMLElement) wrong.focus();
  }, [located]);

  // What this form has sent and not heard of. If that now exists, the form itself has made it.
  const unanswered = `${address}#unanswered`;
  /** @type {Claim} */
  async function claim(what, exists) {
    if (readDraft(unanswered, "") !== what && (await exists()))
      throw new Error(`There is already ${what}. Choose another name, or change that one.`);
    writeDraft(unanswered, what);
  }

  /** @param {string} next */
  function leave(next) {
    writeDraft(address, undefined);
    writeDraft(unanswered, undefined);
    // The user may have gone elsewhere during a slow save.
    if (element.current) navigate(next, { replace: true });
  }

  async function submit() {
    setLocated(null);
    try {
      leave((await save(form.value, { secret, claim })) || back);
    } catch (caught) {
      if (!isOutage(caught)) writeDraft(unanswered, undefined);
      const error = /** @type {Error} */ (caught);
      const where = locate?.(error, form.value);
      if (where === undefined) throw error;
      setLocated({ where, message: error.message });
    }
  }

  return el(
    "form.stack",
    { ref: element, "aria-label": title, onSubmit: submitTo(() => action.run(submit)) },
    heading(title),
    inputs({
      form,
      secret: { value: secret, set: setSecret },
      errorAt: (where) => (where === located?.where ? located?.message : undefined),
    }),
    el(
      "div.stack.form-end",
      problem(action.error),
      el(
        "div.row.end",
        el(
          "button",
          { type: "button", disabled: action.busy, onClick: () => leave(back) },
          "Cancel",
        ),
        el("button.primary", { "aria-disabled": action.busy }, verb),
      ),
    ),
  );
}
