package dev.drover.platform.inbox;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.drover.model.SessionId;
import dev.drover.model.session.Order;

/**
 * A record of a worker's inbox, about one epoch of one session.
 *
 * @param incarnation the run of the worker that it is for
 */
public record InboxMessage(int v, long incarnation, SessionId session, int epoch, Body body) {
  public static final int FORMAT = 1;

  /** What the worker is told. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
  @JsonSubTypes({
    @JsonSubTypes.Type(name = "order", value = TakeOrder.class),
    @JsonSubTypes.Type(name = "revoke", value = Revoke.class),
    @JsonSubTypes.Type(name = "read", value = ReadUpTo.class),
    @JsonSubTypes.Type(name = "owned", value = StillOwned.class)
  })
  public sealed interface Body {}

  /**
   * Take this order, if it is the next. {@code heard} is the last heartbeat that its sender had
   * read.
   */
  public record TakeOrder(Order order, long heard) implements Body {}

  /** The epoch is over: end its agent. */
  public record Revoke() implements Body {}

  /** A gateway has read the session's log up to {@code seq}, so that much budget is free again. */
  public record ReadUpTo(long seq) implements Body {}

  /**
   * The epoch was still running after its sender had read the heartbeats up to {@code heard}. It
   * answers a worker whose heartbeat is in doubt, so no earlier release gets it.
   */
  public record StillOwned(long heard) implements Body {}
}
