package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks for one turn that nobody watches. In JSON, the session's fields stand beside the task's.
 *
 * @param capability chooses the agent, where the session's is the empty string
 * @param timeout from the start of its turn; by default an hour
 */
public record NewTask(
    @Nullable String capability, JsonNode payload, @Nullable Duration timeout, NewSession session) {
  private record Own(@Nullable String capability, @Nullable Duration timeout) {}

  public NewTask {
    if ((capability == null) == session.agent().isEmpty()) {
      throw new MalformedJsonException("give one of 'capability' and 'agent'");
    }
    if (payload.isNull() || payload.isMissingNode() || session.prompt() != null) {
      throw new MalformedJsonException("'payload' is required, and holds the prompt");
    }
  }

  public static NewTask forCapability(String capability, Object payload) {
    return new NewTask(capability, Json.tree(payload), null, NewSession.of(""));
  }

  public static NewTask forAgent(String agent, Object payload) {
    return new NewTask(null, Json.tree(payload), null, NewSession.of(agent));
  }

  /** Reads a request, and refuses a field that it does not know. */
  public static NewTask from(ObjectNode json) {
    Own own = Json.convert(json, Own.class);
    ObjectNode session = json.deepCopy().remove(List.of("capability", "payload", "timeout"));
    return new NewTask(
        own.capability(),
        json.path("payload"),
        own.timeout(),
        Json.convertStrictly(
            session.hasNonNull("agent") ? session : session.put("agent", ""), NewSession.class));
  }

  public NewTask withTimeout(Duration limit) {
    return new NewTask(capability, payload, limit, session);
  }

  public NewTask withSession(UnaryOperator<NewSession> change) {
    return new NewTask(capability, payload, timeout, change.apply(session));
  }

  /** The payload's {@code prompt}, else its {@code text}, else the payload itself. */
  public String prompt() {
    return Stream.of(payload.path("prompt"), payload.path("text"), payload)
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .findFirst()
        .orElseGet(() -> Json.text(payload));
  }

  @JsonValue
  ObjectNode json() {
    ObjectNode json = (ObjectNode) Json.tree(session);
    json.setAll((ObjectNode) Json.tree(new Own(capability, timeout)));
    return json.set("payload", payload);
  }
}
