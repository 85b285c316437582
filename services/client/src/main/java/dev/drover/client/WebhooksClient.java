package dev.drover.client;

import dev.drover.model.api.Delivery;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.WebhookView;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Keeps webhooks. It needs an admin's token. */
public final class WebhooksClient {
  private static final String PATH = "/v1/webhooks";

  private record Webhooks(List<WebhookView> webhooks) {}

  private record Deliveries(List<Delivery> deliveries) {}

  private record Again(@Nullable String delivery) {}

  private final Transport transport;

  WebhooksClient(Transport transport) {
    this.transport = transport;
  }

  public List<WebhookView> list() {
    return transport.get(PATH, Webhooks.class).webhooks();
  }

  public WebhookView get(String id) {
    return transport.get(path(id), WebhookView.class);
  }

  /** Makes it, or changes the one with the same id. The result has its secret. */
  public WebhookView save(NewWebhook webhook) {
    return transport.post(PATH, webhook, WebhookView.class);
  }

  public void remove(String id) {
    transport.delete(path(id));
  }

  /** The latest first. */
  public List<Delivery> deliveries(String id, Delivery.@Nullable State state, int limit) {
    String name = state == null ? null : state.name().toLowerCase(Locale.ROOT);
    return transport
        .get(
            path(id) + "/deliveries",
            Deliveries.class,
            "state",
            name,
            "limit",
            String.valueOf(limit))
        .deliveries();
  }

  /** Sends one again now, or with none all that have not been delivered. Returns those. */
  public List<Delivery> redeliver(String id, @Nullable String delivery) {
    return transport
        .post(path(id) + "/redeliver", new Again(delivery), Deliveries.class)
        .deliveries();
  }

  private static String path(String id) {
    return PATH + "/" + Transport.encode(id);
  }
}
