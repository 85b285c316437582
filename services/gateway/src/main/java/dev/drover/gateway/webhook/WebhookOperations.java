package dev.drover.gateway.webhook;

import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;

import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.model.api.Delivery;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.WebhookView;
import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Webhooks. A webhook gets a signed message for each event that it subscribes to. */
public final class WebhookOperations {
  record OneWebhook(String webhook) {}

  record WebhookList(List<WebhookView> webhooks) {}

  /** Which deliveries to list. */
  record DeliveryQuery(
      String webhook,
      Delivery.@Nullable State state,
      @Schema(min = 1, max = 3000, byDefault = "100") @Nullable Integer limit) {}

  /**
   * Which deliveries to send again.
   *
   * @param delivery if absent, all that have not been delivered
   */
  record RedeliverRequest(String webhook, @Nullable String delivery) {}

  record DeliveryList(List<Delivery> deliveries) {}

  static final Operation<NoFields, WebhookList> WEBHOOKS =
      Operation.get("webhooks", "/v1/webhooks", NoFields.class, WebhookList.class)
          .summary("List the webhooks")
          .needs(Right.INSPECT_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(Webhooks.class, (webhooks, in, call) -> webhooks.list().map(WebhookList::new));

  static final Operation<NewWebhook, WebhookView> SAVE_WEBHOOK =
      Operation.post("saveWebhook", "/v1/webhooks", NewWebhook.class, WebhookView.class)
          .summary("Make or change a webhook")
          .needs(Right.CHANGE_CLUSTER)
          .traits(IDEMPOTENT)
          .auditing("id")
          .handledBy(Webhooks.class, Webhooks::save);

  static final Operation<OneWebhook, WebhookView> WEBHOOK =
      Operation.get("webhook", "/v1/webhooks/{webhook}", OneWebhook.class, WebhookView.class)
          .summary("Get a webhook")
          .needs(Right.INSPECT_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .rpc("GetWebhook")
          .handledBy(Webhooks.class, (webhooks, in, call) -> webhooks.get(in.webhook()));

  static final Operation<OneWebhook, Status> REMOVE_WEBHOOK =
      Operation.delete("removeWebhook", "/v1/webhooks/{webhook}", OneWebhook.class, Status.class)
          .summary("Remove a webhook, with its deliveries")
          .needs(Right.CHANGE_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("webhook")
          .handledBy(Webhooks.class, (webhooks, in, call) -> webhooks.remove(in.webhook()));

  static final Operation<DeliveryQuery, DeliveryList> DELIVERIES =
      Operation.get(
              "deliveries",
              "/v1/webhooks/{webhook}/deliveries",
              DeliveryQuery.class,
              DeliveryList.class)
          .summary("List a webhook's deliveries, the latest first")
          .needs(Right.INSPECT_CLUSTER)
          .handledBy(
              Webhooks.class,
              (webhooks, in, call) -> webhooks.deliveries(in.webhook(), in).map(DeliveryList::new));

  /** The reply lists the deliveries that are now due. */
  static final Operation<RedeliverRequest, DeliveryList> REDELIVER =
      Operation.post(
              "redeliver",
              "/v1/webhooks/{webhook}/redeliver",
              RedeliverRequest.class,
              DeliveryList.class)
          .summary("Send deliveries again, now")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("webhook")
          .handledBy(
              Webhooks.class,
              (webhooks, in, call) -> webhooks.redeliver(in.webhook(), in).map(DeliveryList::new));

  private WebhookOperations() {}
}
