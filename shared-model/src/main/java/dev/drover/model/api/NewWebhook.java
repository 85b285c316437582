package dev.drover.model.api;

import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a webhook, or changes the one with this id.
 *
 * @param id if absent, Drover makes one
 * @param url where messages are posted
 * @param events the types of message to send; by default all
 * @param secret {@code whsec_} and 24 to 64 bytes in base64. If absent, one is made, or the present
 *     one is kept.
 * @param paused holds messages until the webhook is saved again without this. No message is
 *     dropped.
 */
public record NewWebhook(
    @Nullable String id,
    String url,
    @Schema(
            values = {
              "turn.completed",
              "turn.failed",
              "interaction.requested",
              "agent.failed",
              "budget.warning",
              "automation.paused"
            })
        List<String> events,
    @Nullable String secret,
    boolean paused) {
  public static NewWebhook of(String id, String url, String... events) {
    return new NewWebhook(id, url, List.of(events), null, false);
  }

  /** Leaves out the secret, and the URL, which may hold one. */
  @Override
  public String toString() {
    return String.valueOf(id);
  }
}
