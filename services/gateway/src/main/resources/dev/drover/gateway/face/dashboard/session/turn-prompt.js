import { get, path } from "../core/api.js";
import { visible } from "../core/format.js";
import { el } from "../ui/dom.js";
import { useResource } from "../ui/hooks.js";

/** @param {{session: Session, turn: string, end: number}} props */
export function TurnPrompt({ session, turn }) {
  const { data } = useResource(
    turn,
    () =>
      /** @type {Promise<TurnPage>} */ (get(path`/v1/sessions/${session.id}/turns?items=false`)),
  );
  return [
    "Only the turn ",
    el("q", visible(data?.turns.find(({ id }) => id === turn)?.prompt?.text ?? turn)),
  ];
}
