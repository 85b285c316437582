// The terminals, commands and ports that people have open in a session, from whichever client.
import { ago, several, visible } from "../core/format.js";
import { el } from "../ui/dom.js";

const NOUNS = { terminal: "terminal", exec: "command", port: "port" };

/** Such as "2 terminals, 1 port open", or "".
 * @param {Session} session */
export function channelCounts({ channels = [] }) {
  const counts = Object.entries(NOUNS).flatMap(([kind, noun]) => {
    const { length } = channels.filter((channel) => channel.kind === kind);
    return length > 0 ? several(length, noun) : [];
  });
  return counts.length > 0 ? `${counts.join(", ")} open` : "";
}

/** @param {Session} session */
export const channelLines = ({ channels = [] }) =>
  channels.map(({ id, kind, by, command, port, openedAt }) =>
    el(
      "p.lines",
      { key: id },
      { terminal: "A terminal", exec: "A command", port: `Port ${port}` }[kind],
      command && [": ", el("code", visible(command))],
      el("span.muted", ` by ${visible(by)}, ${ago(openedAt)}`),
    ),
  );
