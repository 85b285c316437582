package dev.drover.gateway.turns;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.SessionId;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.TurnPage;

/** Conversations. Read a session's events as the turns that a person sees. */
public final class TurnOperations {
  record Turns(SessionId session, @JsonUnwrapped TurnQuery query) implements AboutSession {}

  public static final Operation<Turns, TurnPage> TURNS =
      Operation.get("turns", "/v1/sessions/{session}/turns", Turns.class, TurnPage.class)
          .summary("Read the conversation, as turns and their items")
          .needs(Right.READ_SESSION)
          .traits(Operation.Trait.FOR_AGENTS)
          .handledBy(
              TurnQueries.class,
              (queries, in, call) -> queries.page(in.session(), in.query(), call.requester()));

  private TurnOperations() {}
}
