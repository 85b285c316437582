// What a user's compiler must accept and refuse. It is only compiled: here, and against the packed client.
import type { Drover, Event, KnownEvent, Session, TurnCompleted } from "@drover/client";

export async function replies(drover: Drover, session: string) {
  const path = { session };
  const made: Session = await drover.post("/v1/sessions", { body: { agent: "demo" } });
  const patch: string = await drover.get("/v1/sessions/{session}/diff", { path });
  const { blob } = await drover.post("/v1/blobs", { body: new Blob(["x"]) });
  const bytes: Blob = await drover.get("/v1/blobs/{blob}", { path: { blob } });
  await drover.post("/v1/sessions/{session}/park", { path, idempotencyKey: "k" });
  await drover.post("/v1/sessions/{session}/park", { path, body: { reason: "lunch" } });
  return [made, patch, bytes, (await drover.get("/v1/sessions")).sessions];
}

export async function outputTokensOfSucceededTurns(drover: Drover, session: string) {
  const page = await drover.get("/v1/sessions/{session}/events", { path: { session } });
  let tokens = 0;
  for (const event of page.events) {
    if (event.type === "turn.completed" && event.data.status === "succeeded") {
      tokens += event.data.usage?.outputTokens ?? 0;
    }
  }
  return tokens;
}

/** Without the branch for later types, `data` can also be passed on whole. */
export function endOfTurn(event: KnownEvent): TurnCompleted | undefined {
  return event.type === "turn.completed" ? event.data : undefined;
}

export function mistakes(drover: Drover, event: Event): unknown[] {
  if (event.type !== "turn.completed") return [];
  return [
    // @ts-expect-error: `lines` belongs to the type `output`.
    event.data.lines,
    // @ts-expect-error: a turn has no such status.
    event.data.status === "done",
    // @ts-expect-error: there is no such route.
    drover.get("/v1/session"),
    // @ts-expect-error: the route has no such method.
    drover.delete("/v1/sessions"),
    // @ts-expect-error: the path's parameter is missing.
    drover.get("/v1/sessions/{session}"),
    // @ts-expect-error: the body is missing.
    drover.post("/v1/sessions", {}),
    // @ts-expect-error: the body has no such field.
    drover.post("/v1/sessions", { body: { agent: "demo", promt: "hello" } }),
    // @ts-expect-error: the query has no such parameter.
    drover.get("/v1/sessions", { query: { agents: "demo" } }),
    // @ts-expect-error: the route takes no key.
    drover.post("/v1/pairings", { idempotencyKey: "k" }),
  ];
}
