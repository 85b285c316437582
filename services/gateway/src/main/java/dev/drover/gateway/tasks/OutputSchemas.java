package dev.drover.gateway.tasks;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.platform.schema.OutputSchema;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;

/** Runs the work of tasks' schemas off the event loop, where users take turns. */
public final class OutputSchemas {
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("checks of schemas", 4, 2, Duration.ofMinutes(1));

  private static final int REMEMBERED = 100;

  private final FairExecutor threads;

  /** Also those that are still being checked, as a batch asks for one schema many times at once. */
  private final Cache<JsonNode, Future<OutputSchema>> admitted =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(REMEMBERED).build();

  public OutputSchemas(Context context) {
    threads = new FairExecutor(context, SHARES);
  }

  /** Fails with {@code invalid_request} if the schema is wrong. */
  Future<OutputSchema> admit(JsonNode schema, String user) {
    Future<OutputSchema> known = admitted.getIfPresent(schema);
    if (known != null) {
      return known;
    }
    Future<OutputSchema> checked =
        threads.run(Requester.patient(user), () -> OutputSchema.of(schema));
    admitted.put(schema, checked);
    return checked.onFailure(refused -> admitted.invalidate(schema));
  }

  /** The answer's JSON, if it fits. */
  Future<Optional<JsonNode>> read(JsonNode schema, String answer, String user) {
    return admit(schema, user)
        .compose(checked -> threads.run(Requester.patient(user), () -> checked.read(answer)))
        .map(reading -> Optional.ofNullable(reading.value()));
  }
}
