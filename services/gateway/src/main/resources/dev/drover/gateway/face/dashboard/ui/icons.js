import { el } from "./dom.js";

/** Strokes on a grid of 24. */
const PATHS = {
  sessions: "M4 6h16M4 12h16M4 18h10",
  inbox: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  batches: "M5 5h5.5v5.5H5zM13.5 5H19v5.5h-5.5zM5 13.5h5.5V19H5zM13.5 13.5H19V19h-5.5z",
  automations: "M13 3L5 13.5h6L10 21l9-11h-6.5z",
  plus: "M12 5v14M5 12h14",
  agents: "M5 8h14v11H5zM12 4v4M9.5 12.5v1.5M14.5 12.5v1.5",
  fleet: "M4 5h16v6H4zM4 13h16v6H4zM8 8h.01M8 16h.01",
  settings:
    "M4 7h9M17 7h3M4 17h3M11 17h9M15 9a2 2 0 1 0 0-4 2 2 0 0 0 0 4zM9 19a2 2 0 1 0 0-4 2 2 0 0 0 0 4z",
  account: "M12 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM5 20a7 5.5 0 0 1 14 0",
  check: "M5 12.5l4.5 4.5L19 7.5",
  shield: "M12 4l7 2.5V12c0 4-3 6.5-7 8-4-1.5-7-4-7-8V6.5zM9 12l2 2 4-4",
  cross: "M6 6l12 12M18 6L6 18",
  clip: "M17 8v8a5 5 0 0 1-10 0V7a3.3 3.3 0 0 1 6.6 0v9a1.6 1.6 0 0 1-3.2 0V8",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  stop: "M7 7h10v10H7z",
  execute: "M5 7l5 5-5 5M13 17h6",
  edit: "M5 19l1-4L16 5l3 3L9 18z",
  read: "M6 4h8l4 4v12H6zM14 4v4h4",
  search: "M10.5 16a5.5 5.5 0 1 0 0-11 5.5 5.5 0 0 0 0 11zM15 15l4.5 4.5",
  fetch: "M12 20a8 8 0 1 0 0-16 8 8 0 0 0 0 16zM4 12h16M12 4c4 4 4 12 0 16M12 4c-4 4-4 12 0 16",
  other: "M12 4l8 8-8 8-8-8z",
  chevron: "M9 6l6 6-6 6",
  folder: "M4 6h6l2 2h8v10H4z",
};

/** Only decoration: whatever it stands for is also said in words.
 * @param {string} name */
export const icon = (name) =>
  el(
    "svg.icon",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    el("path", {
      d: Object.hasOwn(PATHS, name) ? PATHS[/** @type {keyof typeof PATHS} */ (name)] : PATHS.other,
    }),
  );
