package dev.drover.gateway.loop;

import dev.drover.model.api.RunningRequest;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Consumer;

/**
 * Whom a piece of slow work is for.
 *
 * @param user whose share of a {@link FairExecutor} it takes
 * @param abandoned completes, on the event loop, once nobody waits for the result
 * @param progress hears what a worker is doing for it
 */
public record Requester(String user, Future<?> abandoned, Consumer<RunningRequest> progress) {
  /** One who is shown no progress. */
  public Requester(String user, Future<?> abandoned) {
    this(user, abandoned, unheard -> {});
  }

  /** For work that goes on even if its caller hangs up. */
  public static Requester patient(String user) {
    return new Requester(user, Promise.promise().future());
  }
}
