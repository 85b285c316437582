package dev.drover.gateway.webhook;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.NotableEvent;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.Delivery;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.WebhookView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredWebhook;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saves, lists and removes webhooks, and lists and repeats their deliveries. */
public final class Webhooks {
  private static final List<String> TYPES =
      Stream.concat(NotableEvent.TYPES.stream(), Stream.of(AutomationPause.TYPE)).toList();
  private static final int MAX_WEBHOOKS = 50;
  private static final int MAX_URL_CHARS = 2048;
  private static final int MAX_LISTED = 3000;

  private final Context context;
  private final SessionLog log;
  private final SettingsLog settings;
  private final Keyring keys;
  private final WebhookDispatcher dispatcher;
  private final InstantSource clock;

  public Webhooks(
      Context context,
      SessionLog log,
      SettingsLog settings,
      Keyring keys,
      WebhookDispatcher dispatcher,
      InstantSource clock) {
    this.context = context;
    this.log = log;
    this.settings = settings;
    this.keys = keys;
    this.dispatcher = dispatcher;
    this.clock = clock;
  }

  Future<WebhookView> get(String id) {
    return withWebhook(
        id, (webhook, deliveryLog) -> Future.succeededFuture(view(webhook, deliveryLog, null)));
  }

  Future<List<WebhookView>> list() {
    return latest()
        .map(
            stored ->
                stored
                    .all(StoredWebhook.class)
                    .sorted(Comparator.comparing(StoredWebhook::id))
                    .toList())
        .compose(
            all ->
                all.isEmpty()
                    ? Future.succeededFuture(List.of())
                    : dispatcher
                        .deliveryLog()
                        .map(
                            deliveryLog ->
                                all.stream().map(each -> view(each, deliveryLog, null)).toList()));
  }

  Future<WebhookView> save(NewWebhook request, Call call) {
    String id = requireNonNullElseGet(request.id(), () -> "wh_" + call.derivedId());
    check(id, request);
    return log.catchUp()
        .compose(caughtUp -> latest())
        .map(stored -> define(id, request, stored))
        .compose(
            webhook ->
                dispatcher.deliveryLog().compose(deliveryLog -> store(webhook, deliveryLog)));
  }

  private Future<WebhookView> store(StoredWebhook webhook, DeliveryLog deliveryLog) {
    return Future.fromCompletionStage(settings.write(List.of(webhook), List.of()), context)
        .onSuccess(written -> dispatcher.tick())
        .map(written -> view(webhook, deliveryLog, secretOf(webhook)));
  }

  /** A webhook that is saved again keeps its place in the log, and its deliveries. */
  private StoredWebhook define(String id, NewWebhook request, StoredSettings stored) {
    Optional<StoredWebhook> old = find(stored, id);
    if (old.isEmpty() && stored.all(StoredWebhook.class).count() >= MAX_WEBHOOKS) {
      throw ErrorCode.CONFLICT.exception(
          "There are already " + MAX_WEBHOOKS + " webhooks. Remove one first.");
    }
    String secret =
        requireNonNullElseGet(
            request.secret(), () -> old.map(this::secretOf).orElseGet(Signature::newSecret));
    return new StoredWebhook(
        Setting.FORMAT,
        id,
        old.map(StoredWebhook::stamp).orElseGet(Ids::random),
        old.map(StoredWebhook::createdAt).orElseGet(clock::instant),
        old.map(StoredWebhook::after).orElseGet(log::readUpTo),
        request.events().isEmpty() ? TYPES : request.events().stream().distinct().toList(),
        request.paused(),
        new StoredWebhook.Endpoint(request.url(), secret).seal(id, keys));
  }

  Future<Status> remove(String id) {
    return withWebhook(
            id,
            (webhook, deliveryLog) ->
                Future.fromCompletionStage(
                    settings.write(List.of(), List.of(webhook.key())), context))
        .onSuccess(removed -> dispatcher.tick())
        .map(Status.REMOVED);
  }

  Future<List<Delivery>> deliveries(String id, WebhookOperations.DeliveryQuery listing) {
    int limit = Fields.within("limit", requireNonNullElse(listing.limit(), 100), 1, MAX_LISTED);
    return withWebhook(
        id,
        (webhook, deliveryLog) ->
            Future.succeededFuture(
                deliveryLog
                    .deliveries(webhook)
                    .filter(each -> listing.state() == null || each.state() == listing.state())
                    .sorted(
                        Comparator.comparing(Delivery::time)
                            .thenComparing(Delivery::seq)
                            .reversed())
                    .limit(limit)
                    .toList()));
  }

  Future<List<Delivery>> redeliver(String id, WebhookOperations.RedeliverRequest again) {
    return withWebhook(
        id,
        (webhook, deliveryLog) -> {
          Instant now = clock.instant();
          List<Delivery> due =
              deliveryLog
                  .deliveries(webhook)
                  .filter(
                      each ->
                          again.delivery() == null
                              ? each.state() != Delivery.State.DELIVERED
                              : each.id().equals(again.delivery()))
                  .map(each -> DeliveryAttempt.afresh(each, now))
                  .toList();
          if (due.isEmpty() && again.delivery() != null) {
            throw ErrorCode.DELIVERY_NOT_FOUND.exception(
                "There is no such delivery. List them with: drover webhooks deliveries " + id);
          }
          return deliveryLog.record(webhook, due).onSuccess(recorded -> dispatcher.tick()).map(due);
        });
  }

  private <T> Future<T> withWebhook(
      String id, BiFunction<StoredWebhook, DeliveryLog, Future<T>> action) {
    return latest()
        .map(
            stored ->
                find(stored, id)
                    .orElseThrow(
                        () ->
                            ErrorCode.WEBHOOK_NOT_FOUND.exception(
                                "There is no webhook '%s'. List them with: drover webhooks"
                                    .formatted(Text.oneLine(id, 64)))))
        .compose(
            webhook ->
                dispatcher
                    .deliveryLog()
                    .compose(deliveryLog -> action.apply(webhook, deliveryLog)));
  }

  private Future<StoredSettings> latest() {
    return Future.fromCompletionStage(settings.catchUp(), context);
  }

  private String secretOf(StoredWebhook webhook) {
    return webhook.open(keys).orElseThrow(webhook::lacksKey).secret();
  }

  private WebhookView view(
      StoredWebhook webhook, DeliveryLog deliveryLog, @Nullable String secret) {
    return new WebhookView(
        webhook.id(),
        webhook.open(keys).map(StoredWebhook.Endpoint::url).orElse("********"),
        webhook.events(),
        webhook.paused(),
        webhook.createdAt(),
        (int) deliveryLog.deliveries(webhook, Delivery.State.PENDING).count(),
        (int) deliveryLog.deliveries(webhook, Delivery.State.FAILED).count(),
        webhook.target().keyId(),
        secret);
  }

  private static Optional<StoredWebhook> find(StoredSettings stored, String id) {
    return stored.all(StoredWebhook.class).filter(each -> each.id().equals(id)).findAny();
  }

  private static void check(String id, NewWebhook request) {
    Fields.checkId("A webhook's id", id);
    Optional.ofNullable(request.secret()).ifPresent(Signature::check);
    if (!isUsable(request.url())) {
      throw Problem.invalid(
          "'url' must be an http or https URL of at most %d characters, with no user or password before its host."
              .formatted(MAX_URL_CHARS));
    }
    for (String event : request.events()) {
      if (!TYPES.contains(event)) {
        throw Problem.invalid(
            "A webhook has no event '%s'. Choose from: %s."
                .formatted(Text.oneLine(event, 40), String.join(", ", TYPES)));
      }
    }
  }

  private static boolean isUsable(String url) {
    try {
      URI parsed = new URI(url);
      return url.length() <= MAX_URL_CHARS
          && String.valueOf(parsed.getScheme()).matches("(?i)https?")
          && parsed.getHost() != null
          && parsed.getPort() <= 0xffff
          && parsed.getUserInfo() == null;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
