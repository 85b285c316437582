// An agent's questions, or an MCP server's form. A secret answer is in no draft.
import { useId, useState } from "preact/hooks";
import { visible } from "../core/format.js";
import { el, submitTo } from "../ui/dom.js";
import { problem } from "../ui/parts.js";
import { SteadyButton } from "../ui/steady.js";

/** @type {Record<string, string>} */
const YES_OR_NO = { true: "Yes", false: "No" };

/** @param {import("./ask.js").Answering} props */
export function Questions({ interaction: { title, questions }, fields, answer }) {
  const formId = useId();
  const [missing, setMissing] = useState(/** @type {Question | undefined} */ (undefined));
  const send = submitTo((_, all) => {
    // A chosen option comes first, and then any remark.
    const given = (/** @type {Question} */ { id }) =>
      all
        .getAll(`answer.${id}`)
        .map(String)
        .filter((text) => text.trim());
    const unanswered = questions.find(
      (question) => !question.optional && given(question).length === 0,
    );
    setMissing(unanswered);
    if (unanswered) return;
    const answers = questions
      .map((question) => [question.id, given(question)])
      .filter(([, texts]) => texts.length > 0);
    answer(answers.length > 0 ? { answers: Object.fromEntries(answers) } : { decision: "allow" });
  });
  return [
    el(
      "form.stack",
      { id: formId, onSubmit: send, autocomplete: "off" },
      !questions.some(({ text }) => title.includes(text)) && el("p.lines", visible(title)),
      questions.map((question) => el(Field, { key: question.id, question, fields })),
    ),
    el(
      "div.row.answers",
      missing && problem(new Error(`This needs an answer: ${visible(missing.text)}`)),
      el(SteadyButton, { class: "primary", form: formId }, "Answer"),
      el(
        SteadyButton,
        {
          onClick: () =>
            answer({ decision: "deny", message: fields.get("reason").trim() || undefined }),
        },
        "Decline",
      ),
      el("input.grow", {
        ...fields.text("reason"),
        placeholder: "Why not?",
        "aria-label": "A reason to decline",
      }),
    ),
  ];
}

/** @param {{question: Question, fields: import("../core/drafts.js").Fields}} props */
function Field({ question, fields }) {
  const { id, text, multiple, descriptions = {}, type, closed, optional, secret } = question;
  /** @type {string[]} */
  const chosen = JSON.parse(fields.get(`chosen.${id}`, "[]"));
  /** @param {string[]} options */
  const setChosen = (options) => fields.set(`chosen.${id}`, JSON.stringify(options), secret);
  const name = `answer.${id}`;
  const isBoolean = type === "boolean";
  const options = isBoolean ? Object.keys(YES_OR_NO) : question.options;
  const takesWords = options.length === 0 || !(closed || isBoolean);
  /** @param {string} option */
  const toggle = (option) =>
    setChosen(
      !multiple
        ? [option]
        : chosen.includes(option)
          ? chosen.filter((other) => other !== option)
          : [...chosen, option],
    );
  const words =
    options.length === 0 ? undefined : chosen.length > 0 ? "Add a remark" : "Your own words";
  return el(
    "fieldset",
    el("legend", visible(text), optional && el("span.muted", " (optional)")),
    el(
      "div.row",
      { class: Object.keys(descriptions).length > 0 ? "described" : "" },
      options.map((option) =>
        el(
          "label.option",
          el("input", {
            type: multiple ? "checkbox" : "radio",
            name,
            value: option,
            checked: chosen.includes(option),
            onChange: () => toggle(option),
          }),
          el(
            "span.lines",
            isBoolean ? YES_OR_NO[option] : visible(option),
            Object.hasOwn(descriptions, option) &&
              el("span.muted", ` ${visible(descriptions[option])}`),
          ),
        ),
      ),
      takesWords &&
        el("input.grow", {
          ...fields.text(name),
          type: secret ? "password" : type ? "number" : "text",
          step: type === "number" ? "any" : undefined,
          placeholder: words,
          "aria-label": words ?? visible(text),
        }),
      !multiple &&
        options.length > 0 &&
        (optional || takesWords) &&
        el(
          "button.link",
          { type: "button", disabled: chosen.length === 0, onClick: () => setChosen([]) },
          "Clear the choice",
        ),
    ),
    secret && el("p.muted", "This answer is encrypted, and is never shown again."),
  );
}
