package dev.drover.modules.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.agent.protocol.Narrator;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the chunks of one chat completion. */
final class Chunks {
  private final Narrator narrator;
  private final String model;
  private boolean done;
  private boolean shownText;
  private @Nullable String finishReason;
  private @Nullable String errorChunk;
  private @Nullable Usage usage;

  Chunks(Narrator narrator, String model) {
    this.narrator = narrator;
    this.model = model;
  }

  /** The message of an error's body, or else the body. */
  static String errorIn(String body) {
    JsonNode error = parse(body).path("error");
    return error.isTextual() ? error.asText() : error.path("message").asText(body);
  }

  boolean isDone() {
    return done;
  }

  boolean hasShownText() {
    return shownText;
  }

  void accept(String data) {
    done |= data.strip().equals("[DONE]");
    JsonNode chunk = parse(data);
    errorChunk = chunk.hasNonNull("error") ? data : errorChunk;
    JsonNode choice = chunk.at("/choices/0");
    JsonNode delta = choice.has("delta") ? choice.path("delta") : choice.path("message");
    String thought = delta.path("reasoning_content").asText(delta.path("reasoning").asText(""));
    String text = delta.path("content").asText(delta.path("refusal").asText(""));
    narrator.think(thought);
    narrator.say(text);
    shownText |= !thought.isEmpty() || !text.isEmpty();
    finishReason = choice.path("finish_reason").asText(finishReason);
    // Some servers report it in every chunk, as a total so far. Kimi puts it in the choice.
    JsonNode tokens = chunk.path("usage").isObject() ? chunk.path("usage") : choice.path("usage");
    if (tokens.isObject()) {
      long cached =
          UsageReports.count(
              tokens.hasNonNull("cached_tokens")
                  ? tokens.path("cached_tokens")
                  : tokens.at("/prompt_tokens_details/cached_tokens"));
      usage =
          new Usage(
              chunk.path("model").asText(model),
              UsageReports.uncached(UsageReports.count(tokens.path("prompt_tokens")), cached),
              cached,
              0,
              UsageReports.count(tokens.path("completion_tokens")),
              null);
    }
  }

  /** The API does not say how large the window is. */
  Optional<ContextUsage> context() {
    return Optional.ofNullable(usage).map(used -> new ContextUsage(used.bounded().tokens(), null));
  }

  /** Counts the tokens, and says how the answer ended. Empty if it broke off. Call it once. */
  Optional<TurnCompleted> outcome(UnaryOperator<String> redact, Instant now) {
    narrator.endMessage();
    if (usage != null) {
      narrator.spend(usage);
    }
    if (errorChunk != null) {
      Failure why =
          ApiErrors.of(redact.apply(errorIn(errorChunk)), 0, parse(errorChunk).path("error"), now);
      return Optional.of(new TurnCompleted(TurnStatus.FAILED, null, why, null));
    }
    return switch (requireNonNullElse(finishReason, done ? "stop" : "")) {
      case "" -> Optional.empty();
      case "length" ->
          Optional.of(
              TurnCompleted.failed(
                  "max_tokens", "The model stopped at its limit of tokens. Ask it to go on."));
      case "content_filter" ->
          Optional.of(TurnCompleted.failed("refusal", "The provider's filter stopped the answer."));
      default -> Optional.of(TurnCompleted.succeeded(""));
    };
  }

  static JsonNode parse(String text) {
    try {
      return Json.parseObject(text.getBytes(UTF_8));
    } catch (MalformedJsonException e) {
      return MissingNode.getInstance();
    }
  }
}
