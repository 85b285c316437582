// A form's state is one value. Each input gets the part of it that it shows.

/** A value, and the way to replace it.
 * @template T
 * @typedef {{value: T, set(value: T): void}} Slot */

/** A field of an object, or an element of an array.
 * @template {object} T
 * @template {keyof T} K
 * @param {Slot<T>} slot
 * @param {K} key
 * @returns {Slot<T[K]>} */
export const at = ({ value, set }, key) => ({
  value: value[key],
  set: (part) =>
    set(
      Object.assign(/** @type {T} */ (Array.isArray(value) ? [...value] : { ...value }), {
        [key]: part,
      }),
    ),
});

/** The fields of `now` that differ from those of `before`.
 * @template {object} T
 * @param {T} before
 * @param {T} now */
export const changesOf = (before, now) =>
  /** @type {Partial<T>} */ (
    Object.fromEntries(
      Object.entries(now).filter(
        ([key, value]) =>
          JSON.stringify(value) !== JSON.stringify(before[/** @type {keyof T} */ (key)]),
      ),
    )
  );

/** The entries of a map, as rows that may be empty or repeated while they are typed.
 * @typedef {[string, string][]} Pairs */

/** Refuses a repeated name, since one of its values would be lost.
 * @template T
 * @param {[string, T][]} rows
 * @param {string} what the rows are, in the plural */
export function mapOf(rows, what) {
  const entries = new Map();
  for (const [typed, value] of rows) {
    const name = typed.trim();
    if (entries.has(name))
      throw new Error(`Two ${what} are named '${name}'. Rename or remove one.`);
    entries.set(name, value);
  }
  return /** @type {Record<string, T>} */ (Object.fromEntries(entries));
}

/** Text without the spaces around it, or nothing if that is all there is.
 * @param {string | undefined} text */
export const trimmed = (text) => text?.trim() || undefined;

/** The entries of a list that is typed with commas, spaces or line ends between them.
 * @param {string} [text] */
export const wordsOf = (text = "") => text.split(/[\s,]+/).filter(Boolean);
