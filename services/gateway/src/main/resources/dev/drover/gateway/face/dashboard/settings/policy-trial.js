// Trying a call against a stored policy.
import { useState } from "preact/hooks";
import { path, post } from "../core/api.js";
import { agents } from "../core/cluster.js";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { el, submitTo } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { badge, problem } from "../ui/parts.js";
import { useForm } from "./editor.js";
import { choice, group, line, lines, pairs } from "./inputs.js";
import { at, mapOf, trimmed } from "./slot.js";

const KINDS = [
  { id: "execute", label: "Run a command" },
  { id: "read", label: "Read files" },
  { id: "edit", label: "Edit files" },
  { id: "search", label: "Search" },
  { id: "fetch", label: "Fetch a page" },
  { id: "other", label: "Another tool" },
];
const TONES = { allow: "running", ask: "waiting", deny: "failed" };
const BLANK = {
  kind: "execute",
  command: "",
  paths: "",
  name: "",
  agent: "",
  labels: /** @type {import("./slot.js").Pairs} */ ([]),
};

/** @param {Api["Ruling"]["effect"]} effect */
export const effectBadge = (effect) => badge(TONES[effect], effect);

/** @param {{policy: string}} props */
export function Trial({ policy }) {
  const form = useForm("/settings/policies#trial", BLANK);
  const action = useAction();
  const [last, setLast] = useState(
    /** @type {{asked: string, ruling: Api["Ruling"]} | null} */ (null),
  );
  const { kind, command, paths, name, agent, labels } = form.value;
  const asked = JSON.stringify(form.value);
  const judge = async () => {
    const ruling = await post(path`/v1/policies/${policy}/try`, {
      kind,
      ...(kind === "execute"
        ? { command }
        : { paths: paths.split("\n").map(trimmed).filter(Boolean) }),
      name: trimmed(name),
      agent: trimmed(agent),
      labels: mapOf(labels, "labels"),
    });
    setLast({ asked, ruling });
  };
  return el(
    "form",
    { onSubmit: submitTo(() => action.run(judge)) },
    group(
      "Try a call",
      "Nothing is run. This shows what the policy would answer.",
      choice("The agent wants to", at(form, "kind"), KINDS),
      line("Tool's name", at(form, "name"), { placeholder: "Any" }),
      choice("Agent", at(form, "agent"), useSignal(agents) ?? [], { none: "Any" }),
      kind === "execute"
        ? lines("Command", at(form, "command"), {
            required: true,
            wide: true,
            rows: 1,
            placeholder: "git status",
          })
        : lines("Paths", at(form, "paths"), { wide: true, rows: 2, hint: "One on each line." }),
      pairs("label", at(form, "labels")),
      el(
        "div.stack.wide",
        problem(action.error),
        el(
          "div.row",
          el("button.primary", "Try"),
          // A ruling on another call would mislead.
          el("div.row.grow", { role: "status" }, last?.asked === asked && rulingOf(last.ruling)),
        ),
      ),
    ),
  );
}

/** @param {Api["Ruling"]} ruling */
function rulingOf({ effect, by, message = "" }) {
  const rule = by.slice(by.indexOf("/") + 1);
  return [
    effectBadge(effect),
    el(
      "span",
      `${rule === "otherwise" ? "No rule holds." : `By rule ${rule}.`} ${visible(message)}`,
    ),
  ];
}
