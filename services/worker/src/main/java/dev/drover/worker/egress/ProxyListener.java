package dev.drover.worker.egress;

import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.platform.network.Destination;
import java.util.concurrent.CompletableFuture;

/** Hears what a session's proxy does. Called on an event loop, so it must not block. */
public interface ProxyListener {
  /** Hears nothing, and allows nothing. */
  ProxyListener NONE = new ProxyListener() {};

  default void onDenied(NetworkDenied denial) {}

  /** Whether a person allows a host that is not listed. */
  default CompletableFuture<HostAnswer> ask(Destination destination) {
    return CompletableFuture.completedFuture(HostAnswer.REFUSED);
  }

  /** A request with a body is about to go to a model's host. {@code path} has no query. */
  default ModelCall onModelCall(String path) {
    return ModelCall.IGNORED;
  }
}
