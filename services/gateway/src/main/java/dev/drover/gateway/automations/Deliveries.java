package dev.drover.gateway.automations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.automations.DeliveryFilter.Objection;
import dev.drover.gateway.automations.RunRecord.Delivered;
import dev.drover.gateway.automations.RunRecord.Fired;
import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.automations.RunRecord.Source;
import dev.drover.gateway.forge.ForgeDeliveries;
import dev.drover.gateway.forge.ForgeEvent;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.api.ForgeKind;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.security.MessageDigest;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes what is delivered to a trigger: checks its signature, and stores its firing. */
public final class Deliveries {
  public static final String PATH = "/v1/hooks/";

  private final Context context;
  private final AutomationTopic topic;
  private final TriggerSecrets secrets;
  private final Firings firings;
  private final RunPlanning planning;
  private final Consumer<String> onNews;
  private final InstantSource clock;

  /** A delivery whose sender has the secret. */
  private record Read(FiringEvent event, String digest) {}

  /** {@code onNews} hears the address of each repository that a forge has delivered for. */
  Deliveries(
      Context context,
      AutomationTopic topic,
      TriggerSecrets secrets,
      Firings firings,
      RunPlanning planning,
      Consumer<String> onNews,
      InstantSource clock) {
    this.context = context;
    this.topic = topic;
    this.secrets = secrets;
    this.firings = firings;
    this.planning = planning;
    this.onNews = onNews;
    this.clock = clock;
  }

  /**
   * Completes once the firing is stored. The {@code body} is asked for only if the headers give no
   * reason to refuse it.
   */
  public Future<AutomationRun> receive(
      String id, UnaryOperator<@Nullable String> header, Supplier<Future<byte[]>> body) {
    return topic
        .catchUp()
        .map(
            table ->
                table
                    .find(id)
                    .filter(state -> state.asked().trigger() != null)
                    .orElseThrow(() -> noTrigger(id)))
        .compose(
            state ->
                secrets
                    .latest(state.stored())
                    .map(secret -> secret.orElseThrow(() -> noTrigger(id)))
                    .compose(
                        secret -> {
                          checkHeaders(state.asked(), header, secret);
                          return body.get().compose(bytes -> take(state, header, bytes, secret));
                        }));
  }

  private Future<AutomationRun> take(
      AutomationState state, UnaryOperator<@Nullable String> header, byte[] body, String secret) {
    Automation asked = state.asked();
    Optional<ForgeKind> forge = FiringEvent.forgeOf(asked);
    String name = forge.map(kind -> ForgeDeliveries.eventName(kind, header)).orElse(null);
    return context
        .executeBlocking(
            () -> {
              if (forge.isPresent()
                  && !ForgeDeliveries.isAuthentic(forge.get(), header, body, secret)) {
                throw ErrorCode.UNAUTHORIZED.exception(
                    "The delivery's %s is wrong. Give the forge's webhook the trigger's secret."
                        .formatted(ForgeDeliveries.signatureHeader(forge.get())));
              }
              return new Read(
                  FiringEvent.delivered(asked, parse(body), name), Firings.digestOf(body));
            },
            false)
        .compose(
            read -> {
              Optional.ofNullable(read.event().forge())
                  .map(ForgeEvent::repository)
                  .ifPresent(onNews);
              // A forge signs the body, and not the delivery's id.
              String run =
                  forge.isPresent()
                      ? state.stored().runId("body", read.digest())
                      : state
                          .stored()
                          .runId(
                              "key",
                              requireNonNullElseGet(header.apply("Idempotency-Key"), Ids::random));
              return planning
                  .filter(state.stored(), read.event())
                  // The filter is asked again at the run's turn, so a busy gateway can leave it to
                  // that.
                  .otherwise(Optional.empty())
                  .compose(
                      objection ->
                          firings.store(
                              state,
                              run,
                              firedBy(read, objection, state),
                              Delivered.of(body, name)));
            });
  }

  private Fired firedBy(Read read, Optional<Objection> objected, AutomationState state) {
    Source source = read.event().source();
    Outcome refusal =
        objected
            .filter(objection -> objection.isFinal() || !state.mayContinueWith(source))
            .map(objection -> new Outcome(Status.FILTERED, objection.reason()))
            .orElse(
                state.stored().isPausedByAPerson()
                    ? new Outcome(Status.SKIPPED, "The automation was paused.")
                    : null);
    String by =
        source == null || source.actor() == null ? null : Text.oneLine(source.actor().login(), 100);
    return new Fired(Cause.DELIVERY, clock.instant(), by, read.digest(), source, refusal);
  }

  private static void checkHeaders(
      Automation automation, UnaryOperator<@Nullable String> header, String secret) {
    Optional<ForgeKind> forge = FiringEvent.forgeOf(automation);
    if (forge.isPresent()) {
      if (!ForgeDeliveries.hasSignature(forge.get(), header)) {
        throw ErrorCode.UNAUTHORIZED.exception(
            "The delivery has no %s. Give the forge's webhook the trigger's secret."
                .formatted(ForgeDeliveries.signatureHeader(forge.get())));
      }
      return;
    }
    String shown = requireNonNullElse(BearerTokens.bearer(header.apply("Authorization")), "");
    if (!MessageDigest.isEqual(shown.getBytes(UTF_8), secret.getBytes(UTF_8))) {
      throw ErrorCode.UNAUTHORIZED.exception("Send the trigger's secret as the bearer token.");
    }
    Call.checkKey(header.apply("Idempotency-Key"));
  }

  private static ObjectNode parse(byte[] body) {
    try {
      return Json.parseObject(body);
    } catch (MalformedJsonException e) {
      throw Problem.invalid(
          "A delivery is one JSON object, and this is not: %s. On a forge, choose application/json as the content type."
              .formatted(e.problem()));
    }
  }

  private static DroverException noTrigger(String id) {
    return ErrorCode.AUTOMATION_NOT_FOUND.exception(
        "There is no automation '%s' with a trigger.".formatted(Text.oneLine(id, 64)));
  }
}
