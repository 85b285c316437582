package dev.drover.gateway.contract;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Blob;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JSON around requests, replies and events, which the faces write without a record. The
 * end-to-end tests validate what a gateway really sends against the schemas made from these.
 */
final class Envelopes {
  private Envelopes() {}

  /**
   * One entry of a session's log. Its {@code type} says what its {@code data} is. Clients ignore
   * types and fields that they do not know.
   *
   * @param seq the cursor. It rises within a session, with gaps.
   * @param session the session's id
   * @param type one of the types of event, such as {@code message.delta}
   * @param turn the id of the prompt that started the turn
   * @param epoch rises each time that a worker takes the session
   * @param data the fields of that type
   * @param truncated the event was too large for the log, so {@code data} is only a preview
   * @param full a blob with the whole data, if the event is truncated
   */
  record Event(
      long seq,
      SessionId session,
      String type,
      Instant time,
      @Nullable PromptId turn,
      @Nullable Integer epoch,
      ObjectNode data,
      @Nullable Boolean truncated,
      @Nullable Blob full) {}

  /**
   * A refusal or a failure, as in RFC 9457.
   *
   * @param code stable: branch on this
   * @param detail the cause and the fix
   */
  record Problem(String title, int status, String code, String detail) {}

  /** A WebSocket's first frame, unless the token was in the Authorization header. */
  record Auth(String token) {}

  /**
   * What a gateway sends over a WebSocket, apart from events. The type's name is the {@code op}.
   */
  sealed interface Frame {
    /**
     * A request has succeeded.
     *
     * @param ref the {@code ref} of the request
     */
    @JsonTypeName("ok")
    record Ok(@Nullable JsonNode ref, @Nullable ObjectNode result) implements Frame {}

    /**
     * A request has failed, or the connection is about to be closed.
     *
     * @param ref the {@code ref} of the request
     */
    @JsonTypeName("error")
    record Failed(@Nullable JsonNode ref, String code, String detail) implements Frame {}

    /** The subscription has caught up. */
    @JsonTypeName("live")
    record Live(SessionId session) implements Frame {}

    /** A watched or subscribed session has changed. */
    @JsonTypeName("session")
    record SessionChanged(SessionView session) implements Frame {}

    /** The list of agents has changed. */
    @JsonTypeName("agents")
    record AgentsChanged(List<AgentView> agents) implements Frame {}

    /** Shows that the connection is alive. It needs no answer. */
    @JsonTypeName("ping")
    record Ping() implements Frame {}
  }
}
