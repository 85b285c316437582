package dev.drover.gateway.automations;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.automations.RunRecord.Delivered;
import dev.drover.gateway.automations.RunRecord.Fired;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores each firing that a request causes, once. */
public final class Firings {
  /** In base64 it still fits one record. */
  public static final int MAX_EVENT_BYTES = 512 * 1024;

  private static final long CLUSTER_BYTES = 256 << 20;
  private static final long OWNER_BYTES = 64 << 20;

  private final Context context;
  private final AutomationTopic topic;
  private final InstantSource clock;

  Firings(Context context, AutomationTopic topic, InstantSource clock) {
    this.context = context;
    this.topic = topic;
    this.clock = clock;
  }

  public static DroverException tooLarge() {
    return ErrorCode.TOO_LARGE.exception("An event takes at most " + MAX_EVENT_BYTES + " bytes.");
  }

  static String digestOf(byte[] event) {
    return HexFormat.of().formatHex(Ids.sha256().digest(event));
  }

  /** The event that a request has in place of a delivery. JSON's null is none. */
  static Optional<JsonNode> sampleIn(@Nullable JsonNode event) {
    Optional<JsonNode> given = Optional.ofNullable(event).filter(json -> !json.isNull());
    if (given.isPresent() && !given.get().isObject()) {
      throw Problem.invalid("'event' is a JSON object, as the body of a delivery is.");
    }
    if (given.isPresent() && Json.bytes(given.get()).length > MAX_EVENT_BYTES) {
      throw tooLarge();
    }
    return given;
  }

  Future<AutomationRun> byHand(AutomationOperations.ManualRun asked, Call call) {
    Optional<JsonNode> event = sampleIn(asked.event());
    String name = Fields.shortText("eventName", asked.eventName());
    byte[] body = event.map(Json::bytes).orElse(new byte[0]);
    Instant now = clock.instant();
    return topic
        .find(asked.automation(), call.caller())
        .map(
            state -> {
              if (event.isEmpty() && TemplateFields.namesForge(state.asked())) {
                throw Problem.invalid(
                    "Its templates are filled from a forge's delivery. Give a sample as 'event'.");
              }
              return state;
            })
        .compose(
            state ->
                context
                    .executeBlocking(
                        () ->
                            new Fired(
                                Cause.MANUAL,
                                now,
                                call.user(),
                                digestOf(body),
                                event
                                    .map(
                                        json ->
                                            FiringEvent.delivered(state.asked(), json, name)
                                                .source())
                                    .orElse(null),
                                null),
                        false)
                    .compose(
                        fired ->
                            store(
                                state,
                                state.stored().runId("request", call.derivedId()),
                                fired,
                                event.isEmpty() ? null : Delivered.of(body, name))));
  }

  /** A repeat gets the first one's run. */
  Future<AutomationRun> store(
      AutomationState state, String id, Fired fired, @Nullable Delivered event) {
    Future<Void> stored =
        state.runs().find(id).isPresent()
            ? Future.succeededFuture()
            : write(state, id, fired, event);
    return stored.map(
        done -> {
          Run run = AutomationQueries.runIn(state, id);
          if (!Objects.equals(run.fired().digest(), fired.digest())) {
            throw RequestWriter.keyReused();
          }
          return state.viewOf(run);
        });
  }

  private Future<Void> write(
      AutomationState state, String id, Fired fired, @Nullable Delivered event) {
    if (fired.refusal() == null
        && (state.isFull()
            || topic.table().bytes() > CLUSTER_BYTES
            || topic.table().bytesOf(state.stored().owner()) > OWNER_BYTES)) {
      throw ErrorCode.QUEUE_FULL.exception(
          "Too many runs are waiting. Send it again later, or raise the automation's concurrency.");
    }
    // Apart, so that no run exists without its event.
    Future<Void> hasEvent =
        event == null || fired.refusal() != null
            ? Future.succeededFuture()
            : topic.write(state.stored(), id, event);
    return hasEvent.compose(done -> topic.write(state.stored(), id, fired));
  }
}
