package dev.drover.modules.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.modules.common.ProviderErrors;
import dev.drover.modules.common.ResetValues;
import java.net.http.HttpHeaders;
import java.security.cert.CertificateException;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a failed request its kind, and the time of its reset. Pure. */
final class ApiErrors {
  private static final int MAX_CAUSES = 10;

  private ApiErrors() {}

  /**
   * The error's code counts first, then the status, then the message.
   *
   * @param status 0 for an error inside a stream, whose code may be a status
   * @param error the body's field of that name
   */
  static Failure of(String message, int status, JsonNode error, Instant now) {
    String code = error.path("code").asText();
    Kind kind = kindOf(code) != null ? kindOf(code) : kindOf(error.path("type").asText());
    int inStream = code.equals("rate_limit_exceeded") ? 429 : error.path("code").asInt();
    return ProviderErrors.classify(
        new Failure("api_error", message, kind, null), status != 0 ? status : inStream, now);
  }

  /** A reply's headers know the time better than its message does. */
  static Failure withReset(Failure failure, HttpHeaders headers, Instant now) {
    if (!failure.isTemporary()) {
      return failure;
    }
    Optional<Instant> reset =
        headers
            .firstValue("Retry-After-Ms")
            .flatMap(millis -> ResetValues.parse(millis + "ms", now))
            .or(() -> time(headers, "Retry-After", now));
    if (reset.isEmpty() && (failure.kind() == Kind.RATE_LIMITED || failure.kind() == Kind.QUOTA)) {
      // Every reply has these headers, so only those of a limit that is used up say anything.
      reset =
          Stream.of("", "-requests", "-tokens")
              .filter(
                  limit ->
                      headers.firstValue("X-RateLimit-Remaining" + limit).orElse("").equals("0"))
              .flatMap(limit -> time(headers, "X-RateLimit-Reset" + limit, now).stream())
              .max(Comparator.naturalOrder());
    }
    return failure.withKind(failure.kind(), reset.orElse(failure.retryAt()));
  }

  /** For a request that got no reply. No wait mends a certificate that is not trusted. */
  static Failure unreachable(Endpoint endpoint, @Nullable Throwable thrown) {
    String message = "Cannot reach the model's API at " + endpoint + ".";
    Throwable cause = thrown;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof CertificateException) {
        return new Failure("api_error", message + " Its certificate is not trusted.");
      }
    }
    return broken(message);
  }

  static Failure broken(String message) {
    return new Failure("api_error", message, Kind.NETWORK, null);
  }

  /** Only codes with one meaning: {@code rate_limit_exceeded} is also a day's quota. */
  private static @Nullable Kind kindOf(String code) {
    return switch (code) {
      case "insufficient_quota", "billing_hard_limit_reached", "billing_not_active" -> Kind.BILLING;
      case "usage_limit_reached" -> Kind.QUOTA;
      case "context_length_exceeded" -> Kind.CONTEXT_FULL;
      case "invalid_api_key" -> Kind.AUTH;
      default -> null;
    };
  }

  private static Optional<Instant> time(HttpHeaders headers, String name, Instant now) {
    return headers.firstValue(name).flatMap(value -> ResetValues.parse(value, now));
  }
}
