package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.modules.common.ProviderErrors;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says why a call of the model failed. The CLI spreads that over several messages of a run. */
final class ApiFailures {
  static final String CODE = "api_error";

  /** How the CLI's own refusals begin. Older releases report them as a successful result. */
  private static final Pattern REFUSAL =
      Pattern.compile("Claude (?:AI )?usage limit reached|You.ve hit your |API Error: ");

  /** The latest state of the plan. The CLI does not repeat it while it stays the same. */
  private JsonNode plan = MissingNode.getInstance();

  /** The CLI's message about an error, unless the model has spoken since. */
  private JsonNode error = MissingNode.getInstance();

  private boolean modelSpoke;

  void beginRun() {
    error = MissingNode.getInstance();
    modelSpoke = false;
  }

  void onPlan(JsonNode rateLimitInfo) {
    plan = rateLimitInfo;
  }

  void onAssistant(JsonNode message) {
    if (message.path("parent_tool_use_id").isTextual()) {
      return;
    }
    if (message.path("error").isTextual()) {
      error = message;
    } else if (!message.at("/message/model").asText().equals("<synthetic>")) {
      error = MissingNode.getInstance();
      modelSpoke = true;
    }
  }

  /** The limit or the outage behind a result that claims success. A model's words never count. */
  Optional<Failure> hiddenIn(JsonNode result, Instant now) {
    String text = result.path("result").asText("");
    boolean isRefusal =
        error.isObject()
            || (!modelSpoke && !result.has("local_command") && REFUSAL.matcher(text).lookingAt());
    return isRefusal
        ? Optional.of(classify(new Failure(CODE, text), result, now))
            .filter(failure -> failure.kind() != null)
        : Optional.empty();
  }

  /** Adds the kind and the reset, from the CLI's fields or else from its text. */
  Failure classify(Failure failure, JsonNode result, Instant now) {
    int status = result.path("api_error_status").asInt(error.path("api_error_status").asInt());
    String cause = result.path("api_error").asText(error.path("api_error").asText());
    String category = error.path("error").asText();
    if (result.path("terminal_reason").asText().matches("prompt_too_long|blocking_limit")
        || error.path("api_error_params").has("context_full")) {
      return failure.withKind(Kind.CONTEXT_FULL, null);
    }
    if (cause.equals("connection_failed")) {
      // A refused certificate has the same cause, and no wait cures it.
      boolean passes = error.at("/api_error_params/connection").asText("network").equals("network");
      return passes
          ? failure.withKind(Kind.NETWORK, null)
          : ProviderErrors.classify(failure, 0, now);
    }
    if (category.equals("billing_error")) {
      return failure.withKind(Kind.BILLING, null);
    }
    Instant reset = resetOfUsedUpPlan(now);
    if (cause.equals("usage_limit_reached") || (category.equals("rate_limit") && reset != null)) {
      return ProviderErrors.classify(failure.withKind(Kind.QUOTA, reset), status, now);
    }
    if (status == 0 && !error.isObject() && !failure.code().equals(CODE)) {
      // The CLI itself failed, and its text may quote anything.
      return failure;
    }
    Failure read = ProviderErrors.classify(failure, status, now);
    return read.kind() != null ? read : read.withKind(kindOf(category), read.retryAt());
  }

  /** By the CLI's own name for an error. Its {@code server_error} also covers what is not one. */
  static @Nullable Kind kindOf(String category) {
    return switch (category) {
      case "rate_limit" -> Kind.RATE_LIMITED;
      case "overloaded" -> Kind.OVERLOADED;
      case "authentication_failed", "oauth_org_not_allowed" -> Kind.AUTH;
      case "billing_error" -> Kind.BILLING;
      case "invalid_request", "model_not_found" -> Kind.BAD_REQUEST;
      default -> null;
    };
  }

  /** Paid extra usage goes on past a plan's limit, so that limit is then not what refuses. */
  private @Nullable Instant resetOfUsedUpPlan(Instant now) {
    JsonNode own = error.at("/api_error_params/rate_limit_info");
    JsonNode state = own.isObject() ? own : plan;
    Instant reset = Gauges.timeOf(state.path("resetsAt"));
    boolean usedUp =
        state.path("status").asText().equals("rejected")
            && !state.path("isUsingOverage").asBoolean();
    return usedUp && reset != null && reset.isAfter(now) ? reset : null;
  }
}
