// The command that forwards a port. What an agent serves never comes from the dashboard's origin,
// where its scripts could read the token.
import { useState } from "preact/hooks";
import { CommandToCopy } from "../ui/command-to-copy.js";
import { el, valueTo } from "../ui/dom.js";
import { field } from "../ui/parts.js";

const USUAL_PORT = 3000;

/** @param {{session: Session}} props */
export function PortCard({ session }) {
  const [typed, setTyped] = useState(/** @type {string | undefined} */ (undefined));
  const text = typed ?? String(session.channels?.find(({ port }) => port)?.port ?? USUAL_PORT);
  const port = /^\s*\d{1,5}\s*$/.test(text) ? Number(text) : 0;
  const isPort = port >= 1 && port <= 65_535;
  return el(
    "section.card.pad.stack",
    el("h2", "Reach a server in the session"),
    field(
      "Its port",
      el("input", {
        value: text,
        onInput: valueTo(setTyped),
        inputMode: "numeric",
        "aria-invalid": !isPort,
      }),
    ),
    isPort
      ? el(
          CommandToCopy,
          { words: `forward ${session.id} ${port}` },
          "Run this on your own computer, and open the address that it prints.",
        )
      : el("p.problem", { role: "status" }, "A port is a number from 1 to 65535."),
  );
}
