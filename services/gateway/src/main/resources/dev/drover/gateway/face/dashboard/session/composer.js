import { useRef } from "preact/hooks";
import { reworded } from "../core/advice.js";
import { bytes, path, post, remove, upload } from "../core/api.js";
import { agents, turnTakers } from "../core/cluster.js";
import { contentOf, useDraftFiles } from "../core/draft-files.js";
import { useDraft } from "../core/drafts.js";
import { visible } from "../core/format.js";
import { useSignal } from "../core/signal.js";
import { randomId } from "../core/write-keys.js";
import { el, submitTo, valueTo } from "../ui/dom.js";
import { useAction } from "../ui/hooks.js";
import { icon } from "../ui/icons.js";
import { problem, select } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";
import { Holdup } from "./holdup.js";

const UNWRITTEN = { id: "", text: "" };

/** A prompt's text and files, which stay until the gateway has taken them.
 * @param {string} name as for `useDraft` */
export function usePrompt(name) {
  const [{ id, text }, setWritten] = useDraft(`${name}/prompt`, UNWRITTEN);
  const files = useDraftFiles(name);
  return {
    text,
    files,
    isBlank: text.trim() === "" && files.list.length === 0,
    /** @param {string} value */
    write: (value) => setWritten(value ? { id: id || randomId(), text: value } : UNWRITTEN),
    /** Adds a prompt that a rewind has taken back, below whatever is written already.
     * @param {{text: string, attachments?: BlobRef[]}} prompt */
    takeBack: async ({ text: returned, attachments = [] }) => {
      setWritten((now) =>
        now.text.endsWith(`\n\n${returned}`) || now.text === returned
          ? now
          : { id: randomId(), text: now.text ? `${now.text}\n\n${returned}` : returned },
      );
      for (const { blob, contentType, name = "attachment" } of attachments) {
        if (files.list.some((file) => file.name === name)) continue;
        const content = await bytes(path`/v1/blobs/${blob}`);
        files.add(new File([content], name, { type: contentType }));
      }
    },
    /** Posts it, and erases what was sent. What has been added meanwhile stays.
     * @param {string} route
     * @param {(attachments: BlobRef[]) => object} bodyWith */
    postTo: async (route, bodyWith) => {
      const attachments = await Promise.all(files.list.map((file) => contentOf(file).then(upload)));
      const answer = await post(route, bodyWith(attachments), id);
      setWritten((now) => (now.text === text ? UNWRITTEN : now));
      files.remove(files.list);
      return answer;
    },
  };
}

/** A text box that takes files too: chosen, pasted or dropped. It must be in a form.
 * @param {{draft: ReturnType<typeof usePrompt>, placeholder: string, busy?: boolean, children?: View}} props */
export function PromptBox({ draft, placeholder, busy, children }) {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {Event} event
   * @param {FileList | null | undefined} more */
  const attach = (event, more) => {
    if (!more?.length) return;
    event.preventDefault();
    for (const file of more) draft.files.add(file);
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
      draft.files.list.map((file) =>
        el(
          SteadyButton,
          {
            key: file.id,
            class: "chip",
            type: "button",
            "aria-label": `Remove ${file.name}`,
            onClick: () => draft.files.remove([file]),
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
  const [choice, setChoice] = useDraft(`${session.id}/to`, "");
  const [agent, ...rest] = choice === session.agent ? [""] : choice.split(":");
  const choices = turnTakers(session).flatMap(({ id, models }) => [
    ...(id === session.agent ? [] : [{ id }]),
    ...(id === (agent || session.agent)
      ? models.map((model) => ({ id: `${id}:${model.id}`, label: `${id} (${model.id})` }))
      : []),
  ]);
  return {
    agent,
    model: rest.join(":"),
    picker:
      (choices.length > 0 || agent) &&
      select(
        {
          class: "addressee",
          "aria-label": "Who answers",
          value: agent ? choice : "",
          onChange: valueTo(setChoice),
        },
        choices,
        session.agent,
      ),
  };
}

/** @param {{session: Session}} props */
export function Composer({ session }) {
  const draft = usePrompt(session.id);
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
  const { isBlank } = draft;
  /** @param {boolean} steer */
  const send = (steer) =>
    isBlank ||
    sending.run(() =>
      draft.postTo(`${route}/prompts`, (attachments) => ({
        text: draft.text,
        attachments,
        steer,
        agent: addressee.agent || undefined,
        model: addressee.model || undefined,
      })),
    );
  const resume = () =>
    sending.run(() =>
      draft.postTo(`${route}/resume`, (attachments) => ({
        note: isBlank ? undefined : draft.text,
        // A gateway of an earlier release refuses the field, even if it is empty.
        attachments: attachments.length > 0 ? attachments : undefined,
      })),
    );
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
              `${cause === "review" ? "Feedback from Drover" : cause ? "Drover's follow-up" : "Queued"}${agent ? ` for ${agent}` : ""}`,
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
        note: !isBlank,
        resume,
        callOff: () => control.run(() => post(`${route}/interrupt`)),
      },
    }),
    session.workspaceError &&
      el(
        "p.problem",
        { role: "status" },
        `It has no workspace, and the next prompt tries again. ${visible(reworded(session.workspaceError.message))}`,
      ),
    el(
      "div.writing",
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
    ),
  );
}
