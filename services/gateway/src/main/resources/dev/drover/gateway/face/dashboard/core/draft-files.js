// The files that are attached to drafts. A draft holds only their ids, and a file goes once no
// draft names it.
import { draftChanged, isInADraft, useDraft } from "./drafts.js";
import { randomId } from "./write-keys.js";

const STORE = "files";
const SUFFIX = "/files";

/** This page's copy, which also serves if the browser refuses to store a file.
 * @type {Map<string, File>} */
const held = new Map();

/** @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("drover");
opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
const database = resultOf(opening);

/** Gives nothing if the browser's storage is full or closed.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} ask */
const inStore = (ask) =>
  database
    .then((open) => resultOf(ask(open.transaction(STORE, "readwrite").objectStore(STORE))))
    .catch(() => undefined);

/** @typedef {{id: string, name: string}} Attached */

/** @param {string} name as for `useDraft` */
export function useDraftFiles(name) {
  const [list, setList] = useDraft(name + SUFFIX, /** @type {Attached[]} */ ([]));
  return {
    list,
    /** @param {File} file */
    add: (file) => {
      const id = randomId();
      held.set(id, file);
      setList((old) => [...old, { id, name: file.name }]);
      inStore((store) => store.put(file, id));
    },
    /** @param {Attached[]} unwanted */
    remove: (unwanted) =>
      setList((old) => old.filter(({ id }) => !unwanted.some((file) => file.id === id))),
  };
}

/** @param {Attached} attached
 * @returns {Promise<File>} */
export async function contentOf({ id, name }) {
  const file = held.get(id) ?? (await inStore((store) => store.get(id)));
  if (!file) throw new Error(`The browser could not keep ${name}. Remove it, and attach it again.`);
  return file;
}

async function eraseUnused() {
  const stored = (await inStore((store) => store.getAllKeys())) ?? [];
  for (const id of new Set([...held.keys(), ...stored.map(String)])) {
    if (isInADraft(id)) continue;
    held.delete(id);
    inStore((store) => store.delete(id));
  }
}

draftChanged.listen(() => {
  if (draftChanged.value === "" || draftChanged.value.endsWith(SUFFIX)) eraseUnused();
});
eraseUnused();
