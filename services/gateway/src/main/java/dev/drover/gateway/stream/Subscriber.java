package dev.drover.gateway.stream;

/** The receiving end of a subscription. */
public interface Subscriber {
  void onEvents(EventRun run);

  /** Every event that existed when it subscribed has been delivered. Called once. */
  default void onLive() {}

  /** The session has stopped, and its last event has been delivered. */
  void onEnd();

  /** Nothing more will come. The client should subscribe again from its cursor. */
  void onFailure(Throwable cause);
}
