package dev.drover.modules.common;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Tells what a model's provider failed with, for protocols that have no name for it. */
public final class ProviderErrors {
  private ProviderErrors() {}

  /** What an HTTP status says by itself. */
  public static @Nullable Kind kindOf(int status) {
    return switch (status) {
      case 400, 404, 422 -> Kind.BAD_REQUEST;
      case 401, 403 -> Kind.AUTH;
      case 402 -> Kind.BILLING;
      case 408 -> Kind.NETWORK;
      case 413 -> Kind.CONTEXT_FULL;
      case 429 -> Kind.RATE_LIMITED;
      case 500, 502, 503, 504, 529 -> Kind.OVERLOADED;
      default -> null;
    };
  }

  /**
   * Adds the kind and the time of the reset, as far as they are known.
   *
   * @param status the HTTP status, or 0 if the protocol does not give it
   */
  public static Failure classify(Failure failure, int status, Instant now) {
    return failure.withKind(kindOf(status), null);
  }
}
