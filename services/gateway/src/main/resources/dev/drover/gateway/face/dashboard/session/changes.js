// The Changes tab: a session's diff, or one turn's.
import { bytes, get, path } from "../core/api.js";
import { several, size, visible } from "../core/format.js";
import { here, parameter } from "../core/router.js";
import { download } from "../ui/blobs.js";
import { Diff, filesOf, notesOf, tally } from "../ui/diff.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { badge, empty, loaded } from "../ui/parts.js";
import { TurnPrompt } from "./turn-prompt.js";
import { versionOf } from "./workspace.js";

const PATCH_BYTES = 4 << 20;
const MAX_FILES = 200;
const OPEN_FILES = 20;

/** The session's changes against the base that the address names, or those of the turn that it names.
 * @param {{session: Session}} props */
export function Changes({ session }) {
  const turn = parameter("turn");
  const end = Number(parameter("end")) || session.lastSeq;
  const base = parameter("base") === "first" ? "first" : "current";
  return [
    turn
      ? scope(el(TurnPrompt, { session, turn, end }), "Show the whole session", {
          turn: "",
          end: "",
        })
      : base === "first" &&
        scope("Against the first base, where the session began", "Compare with the current base", {
          base: "",
        }),
    el(Patch, { session, turn, base }),
  ];
}

/** Says what is compared, and links to the alternative.
 * @param {View} shown
 * @param {string} other
 * @param {Record<string, string>} parameters */
const scope = (shown, other, parameters) =>
  el("div.row", el("span.scope.muted.subject", shown), el("a", { href: here(parameters) }, other));

/** Offers the first base if it is not the current one. It asks after each patch, so that the worker
 * has one read at a time.
 * @param {{session: Session, patch: object}} props */
function FirstBaseOffer({ session, patch }) {
  const route = path`/v1/sessions/${session.id}/changes`;
  const { data } = useResource(
    route,
    (unwanted) => /** @type {Promise<Api["WorkspaceChanges"]>} */ (get(route, unwanted)),
    { version: patch },
  );
  return (
    data?.currentBase &&
    data.currentBase !== data.firstBase &&
    scope(
      ["Against the current base, ", el("code", data.currentBase.slice(0, 8))],
      "Compare with the first base",
      { base: "first" },
    )
  );
}

/** @param {{session: Session, turn: string, base: string}} props */
function Patch({ session, turn, base }) {
  const route = turn
    ? path`/v1/sessions/${session.id}/patch?turn=${turn}`
    : path`/v1/sessions/${session.id}/patch?base=${base}`;
  const patch = useResource(
    route,
    async (unwanted) => {
      const whole = await bytes(route, unwanted);
      const start = await whole.slice(0, PATCH_BYTES).text();
      return { bytes: whole.size, files: filesOf(start), notes: notesOf(start) };
    },
    { version: turn || versionOf(session) },
  );
  const offer =
    !turn &&
    base === "current" &&
    session.workspace.kind !== "scratch" &&
    patch.data &&
    el(FirstBaseOffer, { session, patch: patch.data });
  const view = loaded(patch, ({ bytes, files, notes }) =>
    bytes === 0
      ? empty(
          "No changes",
          el(
            "p",
            `The ${turn ? "turn" : "session"} has changed no file${turn || base === "first" ? "" : " against its current base"}.`,
          ),
        )
      : [
          el(
            "div.row",
            el(
              "span.grow.muted",
              bytes > PATCH_BYTES || files.length > MAX_FILES
                ? `The start of a patch of ${size(bytes)}`
                : `${several(files.length + notes.length, "file")} changed`,
            ),
            el("button.small", { onClick: patch.reload }, "Refresh"),
            el(
              "button.small",
              { onClick: () => download(route, `${session.id}.patch`).catch(patch.reload) },
              icon("down"),
              "Patch",
            ),
          ),
          notes.slice(0, MAX_FILES).map((note) => el("p.muted", visible(note))),
          files.slice(0, MAX_FILES).map(({ name, labels, hunks, binary }, index) =>
            el(
              "details.card.tool",
              { key: `${name} ${labels}`, open: index < OPEN_FILES },
              el(
                "summary",
                icon("read"),
                el("code.subject", visible(name)),
                labels.map((label) => badge("", label)),
                tally(hunks),
              ),
              hunks
                ? el(Diff, { hunks })
                : el("p.muted.pad", binary ? "A binary file." : "No line has changed."),
            ),
          ),
        ],
  );
  return [offer, view];
}
