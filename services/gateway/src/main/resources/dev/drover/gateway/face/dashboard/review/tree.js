// The changed files as a tree. Every row is in the page, so the browser's own search finds it.
import { useMemo, useState } from "preact/hooks";
import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { fingerprintOf } from "./reads.js";

/** @typedef {{folders: Map<string, Folder>, files: ChangedFile[]}} Folder
 * @typedef {{id: string, name: string, level: number, file?: ChangedFile}} TreeRow a folder's id ends with a slash */

/** The browser lays out only the groups of rows that are in sight. */
const GROUP = 50;

/** A path that wraps at its slashes.
 * @param {string} path */
export const breakable = (path) =>
  visible(path)
    .split(/(?<=\/)/)
    .map((part) => [part, el("wbr")]);

/** The rows of the tree: folders first, and a chain of single folders as one row.
 * @param {ChangedFile[]} files */
export function treeOf(files) {
  /** @type {Folder} */
  const root = { folders: new Map(), files: [] };
  for (const file of files) {
    let folder = root;
    for (const name of file.path.split("/").slice(0, -1)) {
      const inner = folder.folders.get(name) ?? { folders: new Map(), files: [] };
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(file);
  }
  /** @type {TreeRow[]} */
  const rows = [];
  /** @param {Folder} folder
   * @param {string} prefix
   * @param {number} level */
  function list(folder, prefix, level) {
    for (let [name, inner] of folder.folders) {
      while (inner.files.length === 0 && inner.folders.size === 1) {
        const [[next, only]] = inner.folders;
        [name, inner] = [`${name}/${next}`, only];
      }
      rows.push({ id: `${prefix}${name}/`, name, level });
      list(inner, `${prefix}${name}/`, level + 1);
    }
    for (const file of folder.files)
      rows.push({ id: file.path, name: file.path.slice(prefix.length), level, file });
  }
  list(root, "", 1);
  return rows;
}

/** @param {{rows: TreeRow[], viewed: Record<string, string>, current: string, onOpen: (path: string) => void}} props */
export function Tree({ rows, viewed, current, onOpen }) {
  const [closed, setClosed] = useState(/** @type {string[]} */ ([]));
  const shown = useMemo(
    () => rows.filter(({ id }) => !closed.some((folder) => id !== folder && id.startsWith(folder))),
    [rows, closed],
  );
  const stop = shown.find(({ id }) => id === current) ?? shown[0];

  /** @param {TreeRow} row */
  function choose({ id, file }) {
    if (file) onOpen(id);
    else setClosed(closed.includes(id) ? closed.filter((each) => each !== id) : [...closed, id]);
  }
  /** @param {Event} event */
  function placeOf({ target, currentTarget }) {
    const items = [
      .../** @type {HTMLElement} */ (currentTarget).querySelectorAll("[role=treeitem]"),
    ];
    return { items, index: items.findIndex((item) => item.contains(/** @type {Node} */ (target))) };
  }
  /** @param {KeyboardEvent} key */
  function onKeyDown(key) {
    const { items, index } = placeOf(key);
    const row = shown[index];
    if (!row) return;
    const folds = closed.includes(row.id) ? "ArrowRight" : "ArrowLeft";
    const next = {
      ArrowDown: index + 1,
      ArrowRight: row.file ? index : index + 1,
      ArrowUp: index - 1,
      ArrowLeft: shown.slice(0, index).findLastIndex(({ level }) => level < row.level),
      Home: 0,
      End: shown.length - 1,
    }[key.key];
    if (key.key === "Enter" || key.key === " " || (!row.file && key.key === folds)) choose(row);
    else if (next !== undefined) /** @type {HTMLElement | undefined} */ (items[next])?.focus();
    else return;
    key.preventDefault();
  }
  /** @param {MouseEvent} click */
  function onClick(click) {
    const row = shown[placeOf(click).index];
    if (row) choose(row);
  }

  /** @param {TreeRow} row */
  function draw(row) {
    const { id, name, level, file } = row;
    const isViewed = file && viewed[`/${id}`] === fingerprintOf(file);
    return el(
      "div",
      {
        key: id,
        role: "treeitem",
        class: isViewed && "viewed",
        tabIndex: row === stop ? 0 : -1,
        style: { "--level": level },
        "aria-level": level,
        "aria-expanded": file ? undefined : !closed.includes(id),
        "aria-selected": file && id === current,
        "data-status": file?.status,
      },
      el("span.name", file ? visible(name) : breakable(name)),
      file &&
        (file.binary
          ? el("small", file.omitted ? "left out" : "binary")
          : [
              file.added > 0 && el("small.added", `+${file.added}`),
              file.removed > 0 && el("small.removed", `−${file.removed}`),
            ]),
    );
  }
  return el(
    "div.tree",
    { role: "tree", "aria-label": "Changed files", onClick, onKeyDown },
    Array.from({ length: Math.ceil(shown.length / GROUP) }, (_, group) => {
      const some = shown.slice(group * GROUP, (group + 1) * GROUP);
      return el("div", { role: "none", style: { "--rows": some.length } }, some.map(draw));
    }),
  );
}
