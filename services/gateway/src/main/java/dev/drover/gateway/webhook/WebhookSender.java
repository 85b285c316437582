package dev.drover.gateway.webhook;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.control.OwnedPartitions;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.NotableEvent;
import dev.drover.model.Ids;
import dev.drover.model.api.Delivery;
import dev.drover.model.json.Json;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.StoredWebhook;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This gateway's work for one webhook, in the partitions that it owns. Notable events become
 * pending deliveries before the cursor passes them, and stay pending until an attempt's outcome is
 * stored. So a crash, or two gateways at once, can repeat a message but never lose one.
 */
final class WebhookSender {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookSender.class);
  private static final int MAX_IN_FLIGHT = 8;

  /** Further events wait in the log, where they cost nothing. */
  private static final int MAX_PENDING = 1000;

  private static final int ENQUEUED_AT_ONCE = 100;

  /** How many delivered messages stay listed, and how many failed ones. */
  private static final int KEPT = 1000;

  private final SessionLog log;
  private final DeliveryLog deliveryLog;
  private final WebhookClient client;
  private final Keyring keys;
  private final TaskResultLookup results;
  private final AutomationPause.Lookup pauses;
  private final Supplier<OwnedPartitions> owned;
  private final Consumer<StoredWebhook> onGone;
  private final InstantSource clock;
  private final Faults faults;
  private final Set<String> inFlight = new HashSet<>();
  private final Set<Integer> enqueuing = new HashSet<>();
  private StoredWebhook webhook;
  private boolean forgetting;

  WebhookSender(
      StoredWebhook webhook,
      SessionLog log,
      DeliveryLog deliveryLog,
      WebhookClient client,
      Keyring keys,
      TaskResultLookup results,
      AutomationPause.Lookup pauses,
      Supplier<OwnedPartitions> owned,
      Consumer<StoredWebhook> onGone,
      InstantSource clock,
      Faults faults) {
    this.webhook = webhook;
    this.log = log;
    this.deliveryLog = deliveryLog;
    this.client = client;
    this.keys = keys;
    this.results = results;
    this.pauses = pauses;
    this.owned = owned;
    this.onGone = onGone;
    this.clock = clock;
    this.faults = faults;
  }

  /** Does whatever is due, under the webhook as it now is. */
  void tick(StoredWebhook current) {
    webhook = current;
    owned.get().partitions().forEach(this::enqueue);
    send();
    forgetOld();
  }

  boolean hasWorkBefore(Instant time) {
    return !webhook.paused()
        && deliveryLog
            .deliveries(webhook, Delivery.State.PENDING)
            .anyMatch(each -> !requireNonNullElse(each.nextAt(), time).isAfter(time));
  }

  /** Starts nothing more. */
  void end() {
    webhook = webhook.pause();
  }

  /** Turns the partition's new events into deliveries. */
  void enqueue(int partition) {
    if (webhook.paused()
        || !owned.get().partitions().contains(partition)
        || enqueuing.contains(partition)) {
      return;
    }
    long room = MAX_PENDING - deliveryLog.deliveries(webhook, Delivery.State.PENDING).count();
    if (room <= 0) {
      return;
    }
    long cursor = deliveryLog.cursor(webhook, partition);
    enqueuing.add(partition);
    log.queryStored(
            store ->
                store
                    .notableEvents()
                    .after(partition, cursor, (int) Math.min(room, ENQUEUED_AT_ONCE)))
        .compose(events -> recordPending(partition, events).map(!events.isEmpty()))
        .andThen(done -> enqueuing.remove(partition))
        .onFailure(this::retryLater)
        .onSuccess(
            found -> {
              if (found) {
                send();
                enqueue(partition);
              }
            });
  }

  private Future<Void> recordPending(int partition, List<NotableEvent> events) {
    if (events.isEmpty()) {
      return Future.succeededFuture();
    }
    long last = events.get(events.size() - 1).seq();
    return deliveryLog
        .record(webhook, events.stream().flatMap(event -> deliveryOf(event).stream()).toList())
        .compose(recorded -> deliveryLog.advance(webhook, partition, last));
  }

  private Optional<Delivery> deliveryOf(NotableEvent event) {
    String id = "msg_" + Ids.digest(webhook.stamp(), event.session().value(), "#" + event.seq());
    // A failed turn has completed too.
    return Stream.of(
            event.type(),
            event.type().replace(NotableEvent.TURN_FAILED, NotableEvent.TURN_COMPLETED))
        .filter(webhook.events()::contains)
        .findFirst()
        .map(
            type ->
                new Delivery(
                    id,
                    type,
                    event.session(),
                    event.seq(),
                    event.time(),
                    Delivery.State.PENDING,
                    0,
                    null,
                    null,
                    clock.instant()));
  }

  private void send() {
    if (webhook.paused() || inFlight.size() >= MAX_IN_FLIGHT) {
      return;
    }
    Instant now = clock.instant();
    deliveryLog
        .deliveries(webhook, Delivery.State.PENDING)
        .filter(this::isOwned)
        .filter(each -> !requireNonNullElse(each.nextAt(), now).isAfter(now))
        .filter(due -> !inFlight.contains(due.id()))
        .sorted(Comparator.comparing(Delivery::attempts).thenComparing(Delivery::time))
        .limit(MAX_IN_FLIGHT - inFlight.size())
        .toList()
        .forEach(this::send);
  }

  private void send(Delivery delivery) {
    inFlight.add(delivery.id());
    StoredWebhook used = webhook;
    find(delivery)
        .compose(found -> attempt(used, delivery, found))
        .compose(attempt -> recordOutcome(used, delivery, attempt))
        .andThen(done -> inFlight.remove(delivery.id()))
        .onFailure(failure -> faults.retrying(WebhookSender.class, delivery.session(), failure))
        .onSuccess(recorded -> send());
  }

  /** The gateway that recorded the delivery may have read further than this one. */
  private Future<Optional<NotableEvent>> find(Delivery delivery) {
    if (delivery.automation() != null) {
      return pauses
          .describe(delivery.automation(), requireNonNull(delivery.run()))
          .map(
              found ->
                  found.map(
                      data ->
                          new NotableEvent(
                              0,
                              0,
                              delivery.session(),
                              delivery.type(),
                              delivery.time(),
                              Json.text(data))));
    }
    return log.queryStored(store -> store.notableEvents().at(delivery.session(), delivery.seq()))
        .compose(
            found ->
                found.isPresent()
                    ? Future.succeededFuture(found)
                    : log.catchUp()
                        .compose(
                            caughtUp ->
                                log.query(
                                    store ->
                                        store
                                            .notableEvents()
                                            .at(delivery.session(), delivery.seq()))));
  }

  private Future<DeliveryAttempt> attempt(
      StoredWebhook used, Delivery delivery, Optional<NotableEvent> event) {
    if (event.isEmpty()) {
      return Future.succeededFuture(
          DeliveryAttempt.unanswered(
              DeliveryAttempt.Result.VOID, "The event has been deleted or trimmed"));
    }
    return used.open(keys)
        .map(target -> post(target, delivery, event.get()))
        .orElseGet(
            () ->
                Future.succeededFuture(
                    DeliveryAttempt.unanswered(
                        DeliveryAttempt.Result.NOT_TAKEN,
                        String.valueOf(used.lacksKey().getMessage()))));
  }

  private Future<DeliveryAttempt> post(
      StoredWebhook.Endpoint target, Delivery delivery, NotableEvent event) {
    return results
        .at(event.session(), event.seq())
        .compose(
            result -> client.post(target, delivery, result.map(event::withResult).orElse(event)))
        .otherwise(
            failure ->
                DeliveryAttempt.unanswered(
                    DeliveryAttempt.Result.NOT_TAKEN,
                    "The task's result cannot be read. " + Problem.of(failure).detail()));
  }

  private Future<Void> recordOutcome(
      StoredWebhook used, Delivery delivery, DeliveryAttempt attempt) {
    Delivery next =
        attempt.applyTo(delivery, clock.instant(), ThreadLocalRandom.current().nextDouble());
    if (attempt.result() == DeliveryAttempt.Result.GONE) {
      onGone.accept(used);
    }
    if (next.state() == Delivery.State.FAILED) {
      LOG.warn("The webhook {} gave up on {}. {}", used.id(), next.id(), next.outcome());
    }
    return deliveryLog.record(used, List.of(next));
  }

  private void forgetOld() {
    if (forgetting || deliveryLog.deliveries(webhook).count() <= KEPT) {
      return;
    }
    Comparator<Delivery> age =
        Comparator.comparing(each -> requireNonNullElse(each.attemptedAt(), each.time()));
    List<Delivery> old =
        Stream.of(Delivery.State.DELIVERED, Delivery.State.FAILED)
            .flatMap(
                state -> deliveryLog.deliveries(webhook, state).sorted(age.reversed()).skip(KEPT))
            .filter(this::isOwned)
            .toList();
    forgetting = true;
    deliveryLog
        .forget(webhook, old)
        .onFailure(this::retryLater)
        .onComplete(done -> forgetting = false);
  }

  private boolean isOwned(Delivery delivery) {
    return owned.get().covers(delivery.session());
  }

  private void retryLater(Throwable failure) {
    faults.retrying(WebhookSender.class, null, failure);
  }
}
