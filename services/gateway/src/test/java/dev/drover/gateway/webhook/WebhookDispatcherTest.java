package dev.drover.gateway.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.control.OwnedPartitions;
import dev.drover.gateway.log.CapturedLog;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.store.NotableEvent;
import dev.drover.model.SessionId;
import dev.drover.model.api.Delivery;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredWebhook;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The real dispatcher and HTTP client, against an endpoint on loopback. The test moves the clock.
 */
class WebhookDispatcherTest {
  private static final Keyring KEYS = Keyring.NONE.withNewKey();
  private static final String SECRET = Signature.newSecret();

  private record Post(String path, String id, long timestamp, String signature, String body) {}

  private final List<Post> posts = new CopyOnWriteArrayList<>();
  private final MemoryTopic deliveriesTopic = new MemoryTopic();
  private final SettingsLog settings = new SettingsLog(new MemoryTopic());
  private volatile int status = 204;
  private volatile Set<Integer> owned = Set.of(0);
  private volatile Future<Optional<JsonNode>> result = Future.succeededFuture(Optional.empty());
  private GatewayRig rig;
  private WebhookDispatcher dispatcher;
  private DeliveryLog deliveryLog;
  private String endpoint;
  private int sessions;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    HttpServer server =
        rig.loop.await(
            () ->
                rig.loop
                    .context()
                    .owner()
                    .createHttpServer()
                    .requestHandler(
                        request ->
                            request.body().onSuccess(body -> answer(request, body.toString())))
                    .listen(0, "127.0.0.1"));
    endpoint = "http://127.0.0.1:" + server.actualPort() + "/";
    restart();
  }

  @AfterEach
  void close() {
    dispatcher.close();
    rig.close();
  }

  @Test
  void eachLaterEventIsPostedOnceAndSignedAndARestartRepeatsNone() {
    endATurn();
    StoredWebhook hook = add("hook");
    SessionId session = endATurn();

    assertThat(attempted(hook, 1).state()).isEqualTo(Delivery.State.DELIVERED);
    Post post = posts.get(0);
    assertThat(post.body()).contains("turn.completed", session.value());
    assertThat(post.timestamp()).isEqualTo(rig.clock.instant().getEpochSecond());
    assertThat(post.signature())
        .isEqualTo(Signature.of(SECRET, post.id(), post.timestamp(), post.body()));

    restart();
    SessionId next = endATurn();
    tickUntil(() -> deliveries(hook, Delivery.State.DELIVERED).size() == 2);
    assertThat(posts).hasSize(2).last().extracting(Post::body).asString().contains(next.value());
  }

  @Test
  void aMessageWaitsUntilItsTasksResultCanBeRead() {
    result = Future.failedFuture(ErrorCode.OVERLOADED.exception("Later."));
    StoredWebhook hook = add("hook");
    endATurn();

    assertThat(attempted(hook, 1).outcome()).isEqualTo("The task's result cannot be read. Later.");
    assertThat(posts).isEmpty();

    result = Future.succeededFuture(Optional.of(Json.object().putNull("safe")));
    rig.clock.advance(Duration.ofMinutes(1));

    assertThat(attempted(hook, 2).state()).isEqualTo(Delivery.State.DELIVERED);
    assertThat(posts.get(0).body()).contains("\"result\":{\"safe\":null}");
  }

  @Test
  void anEventIsPostedAsSoonAsItIsStoredWithNoTick() {
    add("hook");
    tickUntil(() -> true);
    rig.loop.run(() -> rig.log.listen(dispatcher));

    SessionId session = endATurn();

    rig.loop.until(() -> !posts.isEmpty());
    assertThat(posts.get(0).body()).contains(session.value());
  }

  @Test
  void aRefusedMessageIsRepeatedUnderItsIdAfterWaitsThatDouble() {
    status = 500;
    StoredWebhook hook = add("hook");
    endATurn();
    for (int attempt = 1; attempt <= 3; attempt++) {
      Duration wait = Duration.between(rig.clock.instant(), attempted(hook, attempt).nextAt());
      assertThat(wait.toMillis()).isBetween(1000L << attempt, 1100L << attempt);
      rig.clock.advance(wait.minusMillis(1));
      awaitProbe();
      assertThat(postsTo("hook")).hasSize(attempt);
      status = attempt < 3 ? 500 : 204;
      rig.clock.advance(Duration.ofMillis(1));
    }
    assertThat(rig.loop.get(() -> dispatcher.longestWait()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(14));

    assertThat(attempted(hook, 4).state()).isEqualTo(Delivery.State.DELIVERED);
    assertThat(postsTo("hook")).extracting(Post::id).containsOnly(posts.get(0).id());
  }

  @Test
  void aMessageIsWorkFromItsNextAttemptUntilItIsDelivered() {
    status = 500;
    StoredWebhook hook = add("hook");
    endATurn();
    Instant next = attempted(hook, 1).nextAt();

    assertThat(rig.loop.get(() -> dispatcher.hasWorkBefore(next.minusMillis(1)))).isFalse();
    assertThat(rig.loop.get(() -> dispatcher.hasWorkBefore(next))).isTrue();

    status = 204;
    rig.clock.advance(Duration.ofMinutes(1));
    attempted(hook, 2);
    assertThat(rig.loop.get(() -> dispatcher.hasWorkBefore(Instant.MAX))).isFalse();
  }

  @Test
  void aMessageIsGivenUpAfterItsLastAttempt() {
    status = 500;
    StoredWebhook hook = add("hook");
    endATurn();
    for (int attempt = 1; attempt < DeliveryAttempt.MAX_ATTEMPTS; attempt++) {
      assertThat(attempted(hook, attempt).state()).isEqualTo(Delivery.State.PENDING);
      rig.clock.advance(Duration.ofHours(2));
    }

    assertThat(attempted(hook, DeliveryAttempt.MAX_ATTEMPTS).state())
        .isEqualTo(Delivery.State.FAILED);
  }

  @Test
  void anEndpointThatIsGonePausesItsWebhookWhichMissesNothingMeanwhile() {
    status = 410;
    StoredWebhook hook = add("hook");
    endATurn();
    attempted(hook, 1);
    tickUntil(() -> settings.current().all(StoredWebhook.class).allMatch(StoredWebhook::paused));

    status = 204;
    rig.clock.advance(Duration.ofHours(2));
    endATurn();
    awaitProbe();
    assertThat(postsTo("hook")).hasSize(1);

    store(hook);
    tickUntil(() -> deliveries(hook, Delivery.State.DELIVERED).size() == 2);
    assertThat(postsTo("hook")).hasSize(3);
  }

  @Test
  void nothingIsPostedOrPassedWhileDeliveriesCannotBeStored() {
    StoredWebhook hook = add("hook");
    deliveriesTopic.failWrites(ErrorCode.OUTCOME_UNKNOWN.exception("Kafka is away."));
    try (CapturedLog logged = new CapturedLog()) {
      endATurn();
      tickUntil(() -> !logged.linesWith("Kafka is away.").isEmpty());
    }
    assertThat(posts).isEmpty();

    deliveriesTopic.failWrites(null);
    assertThat(attempted(hook, 1).state()).isEqualTo(Delivery.State.DELIVERED);
  }

  @Test
  void aPartitionsEventsWaitUntilThisGatewayOwnsIt() {
    owned = Set.of();
    StoredWebhook hook = add("hook");
    endATurn();
    tickUntil(() -> true);
    assertThat(deliveries(hook, Delivery.State.PENDING)).isEmpty();
    assertThat(posts).isEmpty();

    owned = Set.of(0);
    assertThat(attempted(hook, 1).state()).isEqualTo(Delivery.State.DELIVERED);
  }

  @Test
  void aWebhookThatThrowsHoldsUpNoOther() {
    store(webhook("cursorless", endpoint, List.of()));
    StoredWebhook unusable = store(webhook("unusable", "no url/token", List.of(0L)));
    StoredWebhook good = add("good");
    endATurn();

    assertThat(attempted(good, 1).state()).isEqualTo(Delivery.State.DELIVERED);
    assertThat(attempted(unusable, 1).outcome()).isEqualTo("The URL or the secret cannot be used");
    assertThat(rig.faults.problem().orElseThrow()).contains("WebhookSender");
  }

  private void answer(HttpServerRequest request, String body) {
    posts.add(
        new Post(
            request.path().substring(1),
            request.getHeader("webhook-id"),
            Long.parseLong(request.getHeader("webhook-timestamp")),
            request.getHeader("webhook-signature"),
            body));
    request.response().setStatusCode(status).end();
  }

  private void restart() {
    dispatcher =
        new WebhookDispatcher(
            rig.loop.context(),
            deliveriesTopic,
            rig.log,
            settings,
            KEYS,
            (session, seq) -> result,
            (automation, run) -> Future.succeededFuture(Optional.empty()),
            () -> new OwnedPartitions(owned, 1),
            rig.clock,
            rig.faults);
    deliveryLog = rig.loop.await(dispatcher::deliveryLog);
  }

  private StoredWebhook add(String id) {
    return store(webhook(id, endpoint + id, rig.loop.get(rig.log::readUpTo)));
  }

  private StoredWebhook webhook(String id, String url, List<Long> after) {
    return new StoredWebhook(
        Setting.FORMAT,
        id,
        id,
        rig.clock.instant(),
        after,
        NotableEvent.TYPES,
        false,
        new StoredWebhook.Endpoint(url, SECRET).seal(id, KEYS));
  }

  private StoredWebhook store(StoredWebhook webhook) {
    settings.write(List.of(webhook), List.of()).join();
    return webhook;
  }

  private SessionId endATurn() {
    SessionId id = rig.create("s_" + ++sessions, "");
    PromptSubmitted prompt = GatewayRig.prompt("p_1");
    rig.append(id, prompt);
    rig.append(rig.event(id, TurnCompleted.interrupted()).inTurn(prompt.id()));
    rig.settle();
    return id;
  }

  /**
   * Shows that nothing was due: a new webhook gets the whole log, which takes longer than a message
   * that the same ticks would have sent.
   */
  private void awaitProbe() {
    String id = "probe" + posts.size();
    StoredWebhook probe = store(webhook(id, endpoint + id, List.of(0L)));
    attempted(probe, 1);
    store(probe.pause());
  }

  /** Waits until one of the webhook's messages has had this many attempts. */
  private Delivery attempted(StoredWebhook webhook, int attempts) {
    Supplier<Optional<Delivery>> found =
        () -> deliveryLog.deliveries(webhook).filter(each -> each.attempts() == attempts).findAny();
    tickUntil(() -> found.get().isPresent());
    return found.get().orElseThrow();
  }

  private List<Delivery> deliveries(StoredWebhook webhook, Delivery.State state) {
    return deliveryLog.deliveries(webhook, state).toList();
  }

  private List<Post> postsTo(String webhook) {
    return posts.stream().filter(post -> post.path().equals(webhook)).toList();
  }

  private void tickUntil(BooleanSupplier condition) {
    rig.loop.until(
        () -> {
          dispatcher.tick();
          return condition.getAsBoolean();
        });
    rig.settle();
  }
}
