package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.event.Verify;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks for one turn that nobody watches. In JSON, the session's fields stand beside the task's.
 *
 * @param capability chooses the agent, where the session's is the empty string
 * @param timeout from the start of its turn; by default an hour
 * @param outputSchema the JSON Schema that the answer must fit
 * @param failOnDenied fails the task if anything that its agent asked to do was denied
 * @param attachPayload gives the agent the payload's other fields, as a file
 */
public record NewTask(
    @Nullable String capability,
    JsonNode payload,
    @Nullable Duration timeout,
    NewSession session,
    @Nullable JsonNode outputSchema,
    boolean failOnDenied,
    boolean attachPayload) {
  private record Own(
      @Nullable String capability,
      @Nullable Duration timeout,
      @Nullable JsonNode outputSchema,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean failOnDenied,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean attachPayload) {}

  /** With no schema, and nothing but the prompt for the agent. */
  public NewTask(
      @Nullable String capability,
      JsonNode payload,
      @Nullable Duration timeout,
      NewSession session) {
    this(capability, payload, timeout, session, null, false, false);
  }

  public NewTask {
    if ((capability == null) == session.agent().isEmpty()) {
      throw new MalformedJsonException("give one of 'capability' and 'agent'");
    }
    if (payload.isNull() || payload.isMissingNode() || session.prompt() != null) {
      throw new MalformedJsonException("'payload' is required, and holds the prompt");
    }
    // Jackson binds JSON's null to a node.
    outputSchema = outputSchema == null || outputSchema.isNull() ? null : outputSchema;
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
    ObjectNode session = json.deepCopy().remove(Records.jsonNames(Own.class)).without("payload");
    return new NewTask(
        own.capability(),
        json.path("payload"),
        own.timeout(),
        Json.convertStrictly(
            session.hasNonNull("agent") ? session : session.put("agent", ""), NewSession.class),
        own.outputSchema(),
        own.failOnDenied(),
        own.attachPayload());
  }

  public NewTask withTimeout(Duration limit) {
    return Records.with(this, "timeout", limit);
  }

  public NewTask withOutputSchema(JsonNode schema) {
    return Records.with(this, "outputSchema", schema);
  }

  public NewTask withFailOnDenied(boolean fail) {
    return Records.with(this, "failOnDenied", fail);
  }

  public NewTask withAttachPayload(boolean attach) {
    return Records.with(this, "attachPayload", attach);
  }

  public NewTask withVerify(Verify check) {
    return withSession(asked -> asked.withVerify(check));
  }

  public NewTask withSession(UnaryOperator<NewSession> change) {
    return Records.with(this, "session", change.apply(session));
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
    json.setAll(
        (ObjectNode)
            Json.tree(new Own(capability, timeout, outputSchema, failOnDenied, attachPayload)));
    return json.set("payload", payload);
  }
}
