package dev.drover.worker.egress;

import org.jspecify.annotations.Nullable;

/**
 * Whether a host that is not listed may be reached.
 *
 * @param reason what the person who refused it has said
 */
public record HostAnswer(boolean allowed, @Nullable String reason) {
  public static final HostAnswer ALLOWED = new HostAnswer(true, null);
  public static final HostAnswer REFUSED = new HostAnswer(false, null);
}
