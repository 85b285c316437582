package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * Lets a session's agent dispatch tasks, which are its children. What a request leaves out, the
 * gateway fills in.
 *
 * @param depth how many generations may descend from it: with 1, its children have none
 * @param children how many it may have in all, finished ones too
 */
public record Delegation(@Nullable Integer depth, @Nullable Integer children) {
  /** Asks for the defaults. */
  public static final Delegation USUAL = new Delegation(null, null);

  public Delegation {
    if ((depth != null && depth < 1) || (children != null && children < 1)) {
      throw new IllegalArgumentException("a limit is a number above zero");
    }
  }
}
