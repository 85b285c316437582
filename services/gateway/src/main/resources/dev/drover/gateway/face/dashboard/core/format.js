// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what is taken out.
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** With every character that could hide or reorder others as a visible symbol.
 * @param {string} text */
export const visible = (text) =>
  text
    .replaceAll("\r\n", "\n")
    .replace(CONTROLS, (control) =>
      control < " " ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : "\ufffd",
    );

/** What a program printed, without its colours.
 * @param {string} text */
export const printed = (text) => visible(text.replace(ESCAPES, "").replace(/\r\n?/g, "\n"));

/** On one line.
 * @param {string} text
 * @param {number} chars */
export function shortened(text, chars) {
  const line = visible(text.trim().replace(/\s+/g, " "));
  return line.length > chars ? `${line.slice(0, chars)}…` : line;
}

/** @param {number} number */
export const count = (number) => COMPACT.format(number);

/** @param {number} number
 * @param {string} noun */
export const several = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} dollars */
export const money = (dollars) => `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;

/** @param {number} bytes */
export const size = (bytes) =>
  bytes < 1024
    ? `${bytes} B`
    : bytes < 2 ** 20
      ? `${Math.round(bytes / 1024)} KiB`
      : `${(bytes / 2 ** 20).toFixed(1)} MiB`;

/** @param {number} millis */
export function duration(millis) {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 60_000) return `${Math.round(millis / 1000)} s`;
  if (millis < 3_600_000) return `${Math.round(millis / 60_000)} min`;
  return millis < 86_400_000
    ? `${Math.round(millis / 3_600_000)} h`
    : `${Math.round(millis / 86_400_000)} d`;
}

/** @param {string} time */
export function ago(time) {
  const age = Date.now() - Date.parse(time);
  return age < 60_000 ? "just now" : `${duration(age)} ago`;
}

/** A time of day, with the date unless that is today.
 * @param {string} time
 * @param {"short" | "medium"} [timeStyle] of a time today */
export function when(time, timeStyle = "medium") {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { timeStyle })
    : date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** @param {{agent?: string, model?: string}} choice */
export const agentName = ({ agent, model }) => (model ? `${agent} (${model})` : `${agent}`);

/** @param {Tokens | Totals} usage */
export const tokensIn = (usage) =>
  usage.inputTokens + usage.cachedTokens + usage.cacheWriteTokens + usage.outputTokens;

/** Empty if nothing was counted.
 * @param {Tokens | Totals} usage */
export const spending = (usage) =>
  [
    tokensIn(usage) > 0 && `${count(tokensIn(usage))} tokens`,
    // An event of an earlier release can hold the text "Infinity".
    typeof usage.costUsd === "number" && usage.costUsd > 0 && money(usage.costUsd),
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {Api["Budget"]} budget */
export const limitsOf = ({ costUsd, tokens, time }) =>
  [costUsd && money(costUsd), tokens && `${count(tokens)} tokens`, time]
    .filter(Boolean)
    .join(" or ");

/** @param {Session} session */
export const titleOf = (session) => visible(session.title || `Untitled ${session.agent} session`);
