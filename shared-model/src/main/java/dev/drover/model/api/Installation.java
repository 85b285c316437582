package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the live workers are with the latest request to install, update or uninstall an agent.
 *
 * @param done no worker is {@code pending} or {@code installing}
 */
public record Installation(String agent, boolean done, List<OnWorker> workers) {
  /** The state of Drover's own install. A CLI that is only on the PATH counts as {@code absent}. */
  public enum State {
    PENDING,
    INSTALLING,
    INSTALLED,
    FAILED,
    ABSENT
  }

  /**
   * How far one worker is.
   *
   * @param detail the installer's latest line, or why it failed
   */
  public record OnWorker(
      String id, State state, @Nullable String version, @Nullable String detail) {}
}
