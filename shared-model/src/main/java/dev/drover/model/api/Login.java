package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * One step of a sign-in, of whatever mode. A client shows the message, the URL and the code, and
 * then acts on the state.
 *
 * @param url a page for the user to open
 * @param code a code for the user to enter on that page
 */
public record Login(
    String id,
    String agent,
    String mode,
    State state,
    String message,
    @Nullable String url,
    @Nullable String code) {
  /** What a client does next. */
  public enum State {
    /** Ask again in a moment. */
    WAITING,
    /** Send what the user types, which is a secret. */
    INPUT,
    SUCCEEDED,
    FAILED,
    /** Drover cannot do it, and the message says how a person can. */
    EXTERNAL
  }
}
