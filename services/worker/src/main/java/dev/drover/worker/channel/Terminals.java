package dev.drover.worker.channel;

import dev.drover.model.event.Screen;
import dev.drover.model.internal.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Starts programs on pseudo-terminals. */
final class Terminals {
  private Terminals() {}

  /**
   * Blocks.
   *
   * @param command for {@code sh}. With none, an interactive shell starts.
   */
  static Endpoint open(Site site, Screen screen, @Nullable String command, Endpoint.Output output) {
    throw ErrorCode.UNSUPPORTED_FEATURE.exception("This worker has no terminals.");
  }
}
