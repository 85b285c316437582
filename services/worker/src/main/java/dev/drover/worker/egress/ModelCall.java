package dev.drover.worker.egress;

/**
 * Sees one request to a model's host, and its reply. Called on one event loop, so it must not
 * block.
 */
public interface ModelCall {
  ModelCall IGNORED = new ModelCall() {};

  /** More of the request's body has been sent. */
  default void onSent(int bytes) {}

  default void onReply(int status, String contentType) {}

  /** More of the reply's body, uncompressed. The agent gets it afterwards. */
  default void onReceived(byte[] bytes) {}

  /**
   * Comes once, also if the call was cut short. After a whole reply it comes before the agent sees
   * the end.
   */
  default void onEnd() {}
}
