package dev.drover.model.event;

import dev.drover.model.internal.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Lets a session's agent dispatch tasks, which become the session's children.
 *
 * @param depth how many generations may descend from the session. With 1, the default, its children
 *     cannot delegate.
 * @param children how many children the session may have in all, including finished ones; by
 *     default 20
 */
public record Delegation(
    @Schema(min = 1) @Nullable Integer depth, @Schema(min = 1) @Nullable Integer children) {
  /** Asks for the defaults. */
  public static final Delegation USUAL = new Delegation(null, null);

  public Delegation {
    if ((depth != null && depth < 1) || (children != null && children < 1)) {
      throw new IllegalArgumentException("a limit is a number above zero");
    }
  }
}
