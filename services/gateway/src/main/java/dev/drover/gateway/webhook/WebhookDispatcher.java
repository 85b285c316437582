package dev.drover.gateway.webhook;

import dev.drover.gateway.control.OwnedPartitions;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.model.Ids;
import dev.drover.model.api.Delivery;
import dev.drover.platform.Resources;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredWebhook;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link WebhookSender} going for each webhook. They share nothing that one could use up,
 * so a dead endpoint delays no other. A cluster with no webhook has no deliveries topic and no HTTP
 * client.
 */
public final class WebhookDispatcher implements SessionLog.Listener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookDispatcher.class);

  private record Connections(DeliveryLog deliveryLog, WebhookClient client) {}

  private final Context context;
  private final SessionLog log;
  private final SettingsLog settings;
  private final Keyring keys;
  private final TaskResultLookup results;
  private final AutomationPause.Lookup pauses;
  private final Supplier<OwnedPartitions> owned;
  private final CompactedLog.Opener deliveriesTopic;
  private final InstantSource clock;
  private final Faults faults;
  private final Resources resources = new Resources();
  private final Map<String, WebhookSender> senders = new HashMap<>();
  private @Nullable Future<Connections> connections;
  private boolean sweeping;

  public WebhookDispatcher(
      Context context,
      CompactedLog.Opener deliveriesTopic,
      SessionLog log,
      SettingsLog settings,
      Keyring keys,
      TaskResultLookup results,
      AutomationPause.Lookup pauses,
      Supplier<OwnedPartitions> owned,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.log = log;
    this.settings = settings;
    this.keys = keys;
    this.results = results;
    this.pauses = pauses;
    this.owned = owned;
    this.deliveriesTopic = deliveriesTopic;
    this.clock = clock;
    this.faults = faults;
  }

  @Override
  public void onChange(Change change) {}

  @Override
  public void onStored(Change change) {
    if (!senders.isEmpty() && change.altersState()) {
      int partition = Topics.partitionOf(change.after().id(), log.partitions());
      senders.values().forEach(sender -> isolate(() -> sender.enqueue(partition)));
    }
  }

  public void tick() {
    List<StoredWebhook> webhooks =
        log.halted().isComplete()
            ? List.of()
            : settings.current().all(StoredWebhook.class).toList();
    Set<String> stamps = webhooks.stream().map(StoredWebhook::stamp).collect(Collectors.toSet());
    senders.forEach(
        (stamp, sender) -> {
          if (!stamps.contains(stamp)) {
            sender.end();
          }
        });
    senders.keySet().retainAll(stamps);
    Future<Connections> opened = webhooks.isEmpty() ? connections : open();
    if (opened != null && opened.succeeded()) {
      Connections ready = opened.result();
      webhooks.forEach(webhook -> isolate(() -> senderOf(webhook, ready).tick(webhook)));
      sweep(ready.deliveryLog(), stamps);
    }
  }

  /** Completes once each webhook that takes it has the message as pending. A repeat adds none. */
  public Future<Void> announce(AutomationPause pause) {
    return Future.fromCompletionStage(settings.catchUp(), context)
        .compose(
            stored ->
                Future.all(
                    stored
                        .all(StoredWebhook.class)
                        .filter(webhook -> webhook.events().contains(AutomationPause.TYPE))
                        .map(webhook -> deliveryLog().compose(all -> announce(pause, webhook, all)))
                        .toList()))
        .mapEmpty();
  }

  private Future<Void> announce(AutomationPause pause, StoredWebhook webhook, DeliveryLog all) {
    String id = "msg_" + Ids.digest(webhook.stamp(), pause.run());
    return all.deliveries(webhook).anyMatch(known -> known.id().equals(id))
        ? Future.succeededFuture()
        : all.record(
            webhook,
            List.of(
                new Delivery(
                    id,
                    AutomationPause.TYPE,
                    pause.task(),
                    0,
                    pause.at(),
                    Delivery.State.PENDING,
                    0,
                    null,
                    null,
                    clock.instant(),
                    pause.automation(),
                    pause.run())));
  }

  /** Whether a message is to be sent, or sent again, before that time. */
  public boolean hasWorkBefore(Instant time) {
    return senders.values().stream().anyMatch(sender -> sender.hasWorkBefore(time));
  }

  /** How long ago the event of the oldest pending message was, in the whole cluster. */
  public Duration longestWait() {
    if (connections == null || !connections.succeeded()) {
      return Duration.ZERO;
    }
    DeliveryLog deliveryLog = connections.result().deliveryLog();
    return settings
        .current()
        .all(StoredWebhook.class)
        .flatMap(webhook -> deliveryLog.deliveries(webhook, Delivery.State.PENDING))
        .map(Delivery::time)
        .min(Comparator.naturalOrder())
        .map(oldest -> Duration.between(oldest, clock.instant()))
        .orElse(Duration.ZERO);
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Completes once the log holds all that any gateway has written. */
  Future<DeliveryLog> deliveryLog() {
    return open().compose(ready -> ready.deliveryLog().latest());
  }

  private Future<Connections> open() {
    if (connections == null || connections.failed()) {
      connections =
          context
              .executeBlocking(
                  () ->
                      new Connections(
                          resources.add(new DeliveryLog(context, deliveriesTopic)),
                          new WebhookClient(context, clock)),
                  false)
              .onFailure(this::retryLater);
    }
    return connections;
  }

  private WebhookSender senderOf(StoredWebhook webhook, Connections ready) {
    return senders.computeIfAbsent(
        webhook.stamp(),
        stamp ->
            new WebhookSender(
                webhook,
                log,
                ready.deliveryLog(),
                ready.client(),
                keys,
                results,
                pauses,
                owned,
                this::pause,
                clock,
                faults));
  }

  /** Pauses a webhook whose endpoint is gone, unless it was changed since the attempt began. */
  private void pause(StoredWebhook gone) {
    Future.fromCompletionStage(settings.catchUp(), context)
        .compose(
            stored -> {
              if (stored.all(StoredWebhook.class).noneMatch(gone::equals)) {
                return Future.succeededFuture(stored);
              }
              LOG.warn("The webhook {} is paused, as its endpoint answered 410", gone.id());
              return Future.fromCompletionStage(
                  settings.write(List.of(gone.pause()), List.of()), context);
            })
        .onComplete(written -> tick(), this::retryLater);
  }

  /**
   * Erases what removed webhooks have left. A webhook that is unknown here may also be new, so this
   * catches up first.
   */
  private void sweep(DeliveryLog deliveryLog, Set<String> known) {
    List<String> unknown =
        deliveryLog.stamps().stream().filter(stamp -> !known.contains(stamp)).toList();
    if (sweeping || unknown.isEmpty() || !owned.get().partitions().contains(0)) {
      return;
    }
    sweeping = true;
    Future.fromCompletionStage(settings.catchUp(), context)
        .map(stored -> stored.all(StoredWebhook.class).map(StoredWebhook::stamp).toList())
        .compose(
            live ->
                Future.join(
                    unknown.stream()
                        .filter(stamp -> !live.contains(stamp))
                        .map(deliveryLog::forget)
                        .toList()))
        .onFailure(this::retryLater)
        .onComplete(done -> sweeping = false);
  }

  /** A fault in one webhook's work must not skip another's. */
  private void isolate(Runnable work) {
    faults.isolate(WebhookSender.class, null, work);
  }

  private void retryLater(Throwable failure) {
    faults.retrying(WebhookDispatcher.class, null, failure);
  }
}
