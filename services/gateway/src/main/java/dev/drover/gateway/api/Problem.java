package dev.drover.gateway.api;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A failure as clients are told of it: the body of an RFC 9457 response.
 *
 * @param retryAfter in seconds, or 0 if waiting does not help
 */
public record Problem(int status, String code, String detail, int retryAfter) {
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  public Problem(int status, String code, String detail) {
    this(
        status,
        code,
        detail,
        status == 503 || code.equals(ErrorCode.QUEUE_FULL.toString()) ? 1 : 0);
  }

  /** A refusal that knows how long to wait. */
  public static final class RateLimited extends DroverException {
    private final int seconds;

    public RateLimited(String message, int seconds) {
      super(ErrorCode.RATE_LIMITED.toString(), message);
      this.seconds = seconds;
    }

    int seconds() {
      return seconds;
    }
  }

  public static Problem of(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    if (cause instanceof RateLimited limited) {
      return new Problem(
          429, limited.code(), String.valueOf(limited.getMessage()), limited.seconds());
    }
    if (cause instanceof DroverException known) {
      return new Problem(
          ErrorCode.httpStatusOf(known.code()), known.code(), String.valueOf(known.getMessage()));
    }
    LOG.error("A request failed", cause);
    return new Problem(500, "internal", "The gateway failed. Its log has the details.");
  }

  /**
   * Whether it passes with time, or once someone has seen to the cluster. Unattended work then
   * waits.
   */
  public static boolean willPass(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return cause instanceof DroverException known
        && (Set.of(429, 503).contains(ErrorCode.httpStatusOf(known.code()))
            || Stream.of(
                    ErrorCode.AGENT_NOT_READY,
                    ErrorCode.BUDGET_EXCEEDED,
                    ErrorCode.INTERRUPTED,
                    ErrorCode.TIMEOUT,
                    ErrorCode.TOO_SLOW,
                    ErrorCode.UNKNOWN_AGENT,
                    ErrorCode.UNKNOWN_CAPABILITY)
                .anyMatch(code -> code.matches(known)));
  }

  public static DroverException invalid(String sentence) {
    return ErrorCode.INVALID_REQUEST.exception(sentence);
  }

  public static DroverException forbidden(String sentence) {
    return ErrorCode.FORBIDDEN.exception(sentence);
  }
}
