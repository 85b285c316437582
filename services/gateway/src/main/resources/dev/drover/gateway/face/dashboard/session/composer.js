import { useRef, useState } from "preact/hooks";
import { path, post, remove, upload } from "../core/api.js";
import { agents, turnTakers } from "../core/cluster.js";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { el, submitTo, valueTo } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { problem, select } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { Holdup } from "./holdup.js";

/** What a prompt is made of. The text outlasts a reload, and stays until it has been stored.
 * @param {string} name */
export function useDraft(name) {
  const key = `drover.draft.${name}`;
  const [text, setText] = useState(sessionStorage.getItem(key) ?? "");
  const [files, setFiles] = useState(/** @type {File[]} */ ([]));
  /** @param {string} value */
  const write = (value) => {
    setText(value);
    if (value && value.length < 100_000) sessionStorage.setItem(key, value);
    else sessionStorage.removeItem(key);
  };
  return {
    text,
    write,
    files,
    setFiles,
    uploads: () => Promise.all(files.map(upload)),
    clear: () => {
      write("");
      setFiles([]);
    },
  };
}

/** A text box that takes files too: chosen, pasted or dropped. It must be in a form.
 * @param {{draft: ReturnType<typeof useDraft>, placeholder: string, busy?: boolean, children?: View}} props */
export function PromptBox({ draft, placeholder, busy, children }) {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {Event} event
   * @param {FileList | null | undefined} more */
  const attach = (event, more) => {
    if (!more?.length) return;
    event.preventDefault();
    draft.setFiles([...draft.files, ...more]);
  };
  /** On a touch screen, Enter is the only way to a new line. */
  const onKeyDown = (/** @type {KeyboardEvent} */ key) => {
    if (
      key.key !== "Enter" ||
      key.shiftKey ||
      key.isComposing ||
      matchMedia("(pointer: coarse)").matches
    )
      return;
    key.preventDefault();
    /** @type {HTMLTextAreaElement} */ (key.currentTarget).form?.requestSubmit();
  };
  return el(
    "div.prompt-box",
    {
      onDragOver: (/** @type {DragEvent} */ drag) => drag.preventDefault(),
      onDrop: (/** @type {DragEvent} */ drop) => attach(drop, drop.dataTransfer?.files),
    },
    el("textarea", {
      value: draft.text,
      onInput: valueTo(draft.write),
      onKeyDown,
      onPaste: (/** @type {ClipboardEvent} */ paste) => attach(paste, paste.clipboardData?.files),
      placeholder,
      "aria-label": "Prompt",
      rows: 1,
      readOnly: busy,
    }),
    el(
      "div.row",
      el("input", {
        type: "file",
        multiple: true,
        hidden: true,
        ref: picker,
        onChange: (/** @type {Event} */ change) => {
          const input = /** @type {HTMLInputElement} */ (change.currentTarget);
          attach(change, input.files);
          input.value = "";
        },
      }),
      el(
        "button.quiet",
        {
          type: "button",
          "aria-label": "Attach files",
          title: "Attach files",
          onClick: () => picker.current?.click(),
        },
        icon("clip"),
      ),
      draft.files.map((file, index) =>
        el(
          SteadyButton,
          {
            key: `${index}/${draft.files.length}`,
            class: "chip",
            type: "button",
            "aria-label": `Remove ${file.name}`,
            onClick: () => draft.setFiles(draft.files.filter((other) => other !== file)),
          },
          file.name,
          icon("cross"),
        ),
      ),
      el("span.grow"),
      children,
    ),
  );
}

/** Whom the next prompt goes to, if not to the session's own agent. Like a draft, it outlasts a reload.
 * @param {Session} session */
function useAddressee(session) {
  const choice = useDraft(`${session.id}.to`);
  const [agent, ...rest] = choice.text === session.agent ? [""] : choice.text.split(":");
  const choices = turnTakers().flatMap(({ id, models }) => [
    ...(id === session.agent ? [] : [{ id }]),
    ...(id === (agent || session.agent)
      ? models.map((model) => ({ id: `${id}:${model.id}`, label: `${id} (${model.id})` }))
      : []),
  ]);
  // An agent that is no longer ready must not look like the session's own.
  if (agent && !choices.some(({ id }) => id === choice.text)) choices.push({ id: choice.text });
  return {
    agent,
    model: rest.join(":"),
    picker:
      choices.length > 0 &&
      select(
        {
          class: "addressee",
          "aria-label": "Who answers",
          value: agent ? choice.text : "",
          onChange: valueTo(choice.write),
        },
        choices,
        session.agent,
      ),
  };
}

/** @param {{session: Session}} props */
export function Composer({ session }) {
  const draft = useDraft(session.id);
  const sending = useAction();
  const control = useAction();
  const route = path`/v1/sessions/${session.id}`;
  const catalog = useSignal(agents);
  const addressee = useAddressee(session);
  const canSteer =
    session.turn &&
    !addressee.agent &&
    catalog
      ?.find(({ id }) => id === (session.activeAgent ?? session.agent))
      ?.features.includes("steer");
  const isBlank = draft.text.trim() === "" && draft.files.length === 0;
  /** @param {boolean} steer */
  const send = (steer) =>
    isBlank ||
    sending.run(async () => {
      await post(`${route}/prompts`, {
        text: draft.text,
        attachments: await draft.uploads(),
        steer,
        agent: addressee.agent || undefined,
        model: addressee.model || undefined,
      });
      draft.clear();
    });
  const resume = () =>
    sending.run(async () => {
      await post(`${route}/resume`, draft.text.trim() ? { note: draft.text } : {});
      draft.write("");
    });
  return el(
    "form.composer",
    { onSubmit: submitTo(() => send(false)) },
    session.turns &&
      session.queue.length > 0 &&
      el(
        "ol.queue",
        { "aria-label": "Queue" },
        session.queue.map(({ id, text, agent, cause }) =>
          el(
            "li",
            { key: id },
            el(
              "span.muted",
              `${cause ? "Drover's follow-up" : "Queued"}${agent ? ` for ${agent}` : ""}`,
            ),
            el("span.subject", visible(text)),
            el(
              SteadyButton,
              {
                class: "quiet small",
                type: "button",
                "aria-label": `Cancel: ${text}`,
                onClick: () => control.run(() => remove(route + path`/prompts/${id}`), id),
              },
              icon("cross"),
            ),
          ),
        ),
      ),
    el(Holdup, {
      session,
      controls: {
        note: draft.text.trim() !== "",
        resume,
        callOff: () => control.run(() => post(`${route}/interrupt`)),
      },
    }),
    session.workspaceError &&
      el(
        "p.problem",
        { role: "status" },
        `It has no workspace, and the next prompt tries again. ${visible(session.workspaceError.message)}`,
      ),
    problem(sending.error ?? control.error),
    el(
      PromptBox,
      { draft, busy: sending.busy, placeholder: `Message ${addressee.agent || session.agent}` },
      session.turns && addressee.picker,
      session.turn &&
        el(
          SteadyButton,
          {
            key: session.turn,
            type: "button",
            onClick: () => control.run(() => post(`${route}/interrupt`, { turn: session.turn })),
          },
          icon("stop"),
          "Interrupt",
        ),
      canSteer &&
        el(
          "button",
          {
            type: "button",
            disabled: isBlank,
            title: "Join the running turn",
            onClick: () => send(true),
          },
          "Steer",
        ),
      el(
        "button.primary",
        { disabled: isBlank || sending.busy },
        icon("up"),
        session.turn || session.hold || session.resumeAt ? "Queue" : "Send",
      ),
    ),
  );
}
