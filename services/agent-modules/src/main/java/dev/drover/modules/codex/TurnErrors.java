package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.model.event.PlanLimit;
import dev.drover.modules.common.ProviderErrors;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the error of a Codex turn its kind, and the time of its reset. */
final class TurnErrors {
  /** Codex calls these a usage limit too, though no wait ends them. */
  private static final Pattern NEEDS_PAYMENT =
      Pattern.compile("(?i)^Quota exceeded|^To use Codex with your|out of credits|spend cap");

  /** In local time, cut to the minute, and with no date if it is today. */
  private static final Pattern RESET =
      Pattern.compile(
          "[Tt]ry again at (?:(\\w{3} \\d{1,2})\\w\\w, (\\d{4}) )?(\\d{1,2}:\\d\\d [AP]M)");

  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("MMM d uuuu", Locale.US);
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("h:mm a", Locale.US);

  private final PlanLimits limits;
  private final Clock clock;

  /** The clock has Codex's time zone. */
  TurnErrors(PlanLimits limits, Clock clock) {
    this.limits = limits;
    this.clock = clock;
  }

  Failure read(JsonNode error) {
    Failure failure =
        new Failure("api_error", error.path("message").asText("Codex gave no reason."));
    JsonNode info = error.path("codexErrorInfo");
    if (info.isObject()) {
      return ofConnection(failure, info.findPath("httpStatusCode").asInt(), info);
    }
    return switch (info.asText("other")) {
      case "usageLimitExceeded" -> ofUsageLimit(failure);
      case "rateLimitExceeded" -> ProviderErrors.classify(failure, 429, clock.instant());
      case "serverOverloaded", "internalServerError", "flexUnavailable" ->
          ProviderErrors.classify(failure.withKind(Kind.OVERLOADED, null), 0, clock.instant());
      case "apiKeySpendLimitExceeded",
          "projectSpendLimitExceeded",
          "organizationSpendLimitExceeded" ->
          failure.withKind(Kind.BILLING, null);
      case "unauthorized" -> failure.withKind(Kind.AUTH, null);
      case "contextWindowExceeded" -> failure.withKind(Kind.CONTEXT_FULL, null);
      case "badRequest", "modelNotFound" -> failure.withKind(Kind.BAD_REQUEST, null);
      // Codex passes the body of a 400 on as it is, and drops the status.
      case "other" ->
          ProviderErrors.classify(
              failure, failure.message().startsWith("{") ? 400 : 0, clock.instant());
      default -> failure;
    };
  }

  private Failure ofConnection(Failure failure, int status, JsonNode info) {
    if (status >= 400) {
      return ProviderErrors.classify(failure, status, clock.instant());
    }
    return Stream.of(
                "httpConnectionFailed",
                "responseStreamConnectionFailed",
                "responseStreamDisconnected")
            .anyMatch(info::has)
        ? failure.withKind(Kind.NETWORK, null)
        : failure;
  }

  private Failure ofUsageLimit(Failure failure) {
    Instant reset = resetOf(failure.message());
    boolean needsPayment =
        limits.isOutOfCredit() || NEEDS_PAYMENT.matcher(failure.message()).find();
    return failure.withKind(reset == null && needsPayment ? Kind.BILLING : Kind.QUOTA, reset);
  }

  /**
   * The plan's limits have the second, and the message tells which of them it is. Without them, the
   * end of the message's minute is the first time that is certainly not too early.
   */
  private @Nullable Instant resetOf(String message) {
    Optional<Instant> minute = minuteIn(message);
    Optional<Instant> end = minute.map(start -> start.plus(Duration.ofMinutes(1)));
    return minute
        .flatMap(
            start ->
                resets(0)
                    .filter(time -> !time.isBefore(start) && time.isBefore(end.orElseThrow()))
                    .findFirst())
        .or(() -> resets(100).filter(clock.instant()::isBefore).max(Comparator.naturalOrder()))
        .or(() -> end)
        .orElse(null);
  }

  private Stream<Instant> resets(double leastPercent) {
    return limits.latest().stream()
        .filter(limit -> Objects.requireNonNullElse(limit.usedPercent(), 0.0) >= leastPercent)
        .map(PlanLimit::resetsAt)
        .filter(Objects::nonNull);
  }

  private Optional<Instant> minuteIn(String message) {
    Matcher said = RESET.matcher(message);
    if (!said.find()) {
      return Optional.empty();
    }
    try {
      LocalDate day =
          said.group(1) == null
              ? LocalDate.now(clock)
              : LocalDate.parse(said.group(1) + " " + said.group(2), DATE);
      return Optional.of(
          day.atTime(LocalTime.parse(said.group(3), TIME)).atZone(clock.getZone()).toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
