// What can be done with a whole batch.
import { useState } from "preact/hooks";
import { path, post } from "../core/api.js";
import { useFields } from "../core/drafts.js";
import { limitsOf, several, spending } from "../core/format.js";
import { navigate } from "../core/router.js";
import { owns } from "../core/user.js";
import { budgetFields, budgetOf } from "../session/budget.js";
import { removeIfThere } from "../settings/confirm.js";
import { download } from "../ui/blobs.js";
import { el } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { Dialog, problem } from "../ui/parts.js";

/** @typedef {{batch: Batch, send: (control: string, body?: object) => Promise<void>, onClose: () => void}} DialogProps */

/** Each control asks first, so a tap on a button that has just taken another's place does nothing.
 * @param {{batch: Batch, onChange: () => void}} props */
export function Controls({ batch, onChange }) {
  const { id, status, done, counts } = batch;
  const [dialog, setDialog] = useState("");
  const saving = useAction();
  /** @type {DialogProps["send"]} */
  const send = (control, body) => post(path`/v1/batches/${id}/${control}`, body).then(onChange);
  /** @param {string} name
   * @param {string} label */
  const opener = (name, label) =>
    el(
      "button.small",
      { key: name, class: name === "resume" ? "primary" : "", onClick: () => setDialog(name) },
      label,
    );
  /** @param {string} route
   * @param {string} format */
  const saver = (route, format) =>
    el(
      "button.small",
      {
        "aria-label": `Download as ${format}`,
        onClick: () => saving.run(() => download(route, `${id}.${format.toLowerCase()}`), format),
      },
      icon("down"),
      format,
    );
  return [
    el(
      "div.row",
      owns(batch) && [
        status === "held" && opener("resume", "Resume"),
        counts.failed + counts.cancelled > 0 && opener("retry", "Retry"),
        (status === "running" || status === "held") && opener("cancel", "Cancel"),
        done && opener("remove", "Remove"),
      ],
      el("span.grow"),
      saver(path`/v1/batches/${id}/csv`, "CSV"),
      saver(path`/v1/batches/${id}`, "JSON"),
    ),
    problem(saving.error),
    dialog && el(DIALOGS[dialog], { batch, send, onClose: () => setDialog("") }),
  ];
}

/** @param {DialogProps} props */
function RetryDialog({ batch, send, onClose }) {
  const { id, counts, budget, usage } = batch;
  const fields = useFields(`${id}/retry`);
  /** @param {Record<string, string>} limits */
  const act = (limits) => send("retry", { budget: budget && budgetOf(limits) });
  return el(
    Dialog,
    {
      title: `Retry ${several(counts.failed + counts.cancelled, "item")}?`,
      verb: "Retry",
      fields,
      act,
      onClose,
    },
    el(
      "p",
      "The failed and the cancelled run again, from the start. One whose publishing failed is only published again.",
    ),
    budget && [
      el(
        "p.notice",
        `The budget of ${limitsOf(budget)} includes what has been spent: ${spending(usage) || "nothing"}. If it has run out, raise it.`,
      ),
      budgetFields(fields, budget),
    ],
  );
}

/** @type {Record<string, (props: DialogProps) => View>} */
const DIALOGS = {
  retry: RetryDialog,

  resume: ({ batch, send, onClose }) =>
    el(
      Dialog,
      { title: "Resume this batch?", verb: "Resume", onClose, act: () => send("resume") },
      el("p", `Its trial is over. This starts the rest: ${several(batch.counts.held, "item")}.`),
    ),

  cancel: ({ send, onClose }) =>
    el(
      Dialog,
      { title: "Cancel this batch?", verb: "Cancel the batch", onClose, act: () => send("cancel") },
      el("p", "Its running tasks end, and no others start. Retry runs them later."),
    ),

  remove: ({ batch, onClose }) =>
    el(
      Dialog,
      {
        title: "Remove this batch?",
        verb: "Remove",
        onClose,
        act: () => removeIfThere(path`/v1/batches/${batch.id}`).then(() => navigate("/batches")),
      },
      el("p", "Its report is erased. Its tasks and their branches stay."),
    ),
};
