package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Settings;
import dev.drover.modules.common.ProviderErrors;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * Judges the CLI's own retries. In a session with {@code recovery}, the CLI may retry for a few
 * seconds. A longer wait is Drover's, which holds no process meanwhile and can fall back.
 */
final class Retries {
  private static final long PATIENCE_MILLIS = 5000;

  /** The CLI's first delay with all its jitter. Each further one is twice as long. */
  private static final double FIRST_BACKOFF_MILLIS = 625;

  private final boolean recovers;
  private double waitedMillis;

  Retries(Settings settings) {
    Recovery recovery = settings.options().recovery();
    this.recovers = recovery != null && !recovery.equals(Recovery.NONE);
  }

  /**
   * By default the CLI fails at a Retry-After above a minute, and does not say how long it was.
   * With this variable it announces the wait, which is the only way to learn an API key's reset.
   */
  Map<String, String> environment() {
    return recovers ? Map.of("CLAUDE_CODE_RETRY_WATCHDOG", "1") : Map.of();
  }

  static Notice noticeOf(JsonNode retry) {
    return Notice.warning(
        "The model's API failed (%s). Retry %d of %d."
            .formatted(
                categoryOf(retry),
                retry.path("attempt").asInt(),
                retry.path("max_retries").asInt()));
  }

  /** What to end the run with, unless the CLI may make the retry that it announces. */
  Optional<Failure> objectionTo(JsonNode retry, Instant now) {
    int attempt = retry.path("attempt").asInt();
    waitedMillis = (attempt > 1 ? waitedMillis : 0) + retry.path("retry_delay_ms").asDouble();
    boolean tooLong =
        waitedMillis > PATIENCE_MILLIS || attempt > retry.path("max_retries").asInt(attempt);
    return recovers && tooLong ? Optional.of(failureOf(retry, now)) : Optional.empty();
  }

  private static Failure failureOf(JsonNode retry, Instant now) {
    JsonNode limit = retry.path("usage_limit");
    if (limit.isObject()) {
      return new Failure(
          ApiFailures.CODE,
          "The plan's usage limit is reached (%s)."
              .formatted(Gauges.nameOf(limit.path("rate_limit_type").asText("unnamed"))),
          Kind.QUOTA,
          Gauges.timeOf(limit.path("resets_at")));
    }
    int status = retry.path("error_status").asInt();
    Kind named = ApiFailures.kindOf(categoryOf(retry));
    if (status == 0 && named == null) {
      return new Failure(ApiFailures.CODE, "The model's API gave no answer.", Kind.NETWORK, null);
    }
    long delay = retry.path("retry_delay_ms").asLong();
    // A delay that the CLI's backoff cannot explain is the provider's Retry-After.
    boolean isProviders =
        status == 429
            && delay > Math.scalb(FIRST_BACKOFF_MILLIS, retry.path("attempt").asInt() - 1);
    return new Failure(
        ApiFailures.CODE,
        "The model's API failed (%s)."
            .formatted(status == 0 ? categoryOf(retry) : status + " " + categoryOf(retry)),
        named != null ? named : ProviderErrors.kindOf(status),
        isProviders ? now.plusMillis(delay) : null);
  }

  /** A subagent's retry has another name for it. */
  private static String categoryOf(JsonNode retry) {
    return retry.path("error").asText(retry.path("error_category").asText("unknown"));
  }
}
