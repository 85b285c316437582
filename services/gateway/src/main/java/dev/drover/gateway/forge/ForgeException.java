package dev.drover.gateway.forge;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A forge has refused a request, or has not answered it. The message never has a credential. */
public final class ForgeException extends DroverException {
  private static final long serialVersionUID = 1L;

  private final @Nullable Instant retryAt;

  private ForgeException(ErrorCode code, String message, @Nullable Instant retryAt) {
    super(code.toString(), message);
    this.retryAt = retryAt;
  }

  /** The same request would be refused again. */
  public static ForgeException refused(String message) {
    return new ForgeException(ErrorCode.FORGE_REFUSED, message, null);
  }

  /** The forge is away, or a rate limit is used up until {@code retryAt}. */
  public static ForgeException unavailable(String message, @Nullable Instant retryAt) {
    return new ForgeException(ErrorCode.FORGE_UNAVAILABLE, message, retryAt);
  }

  public Optional<Instant> retryAt() {
    return Optional.ofNullable(retryAt);
  }
}
