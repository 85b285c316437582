package dev.drover.model.api;

import dev.drover.model.SessionId;

/**
 * A request about a session's workspace that a worker has not yet answered.
 *
 * @param id the request's id, with which it can be cancelled
 * @param kind such as {@code diff}, {@code files}, {@code edit} or {@code publish}
 * @param by who asked
 * @param worker the worker that is working on the request
 * @param doing a sentence on what the worker is doing for it, or is waiting for
 * @param seconds how long it has taken so far
 */
public record RunningRequest(
    String id,
    SessionId session,
    String kind,
    String by,
    String worker,
    String doing,
    long seconds) {
  /** A kind that goes on when its caller hangs up. */
  public static final String PUBLISH = "publish";

  /** Another that does. */
  public static final String REBASE = "rebase";
}
