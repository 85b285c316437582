package dev.drover.model.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A webhook, and how many of its listed deliveries are pending or have failed.
 *
 * @param keyId the id of the key that the URL and the secret are encrypted with
 * @param secret the signing secret. Only the reply to a save has it.
 */
public record WebhookView(
    String id,
    String url,
    List<String> events,
    boolean paused,
    Instant createdAt,
    int pending,
    int failed,
    String keyId,
    @Nullable String secret) {
  /** Leaves out the secret, and the URL, which may hold one. */
  @Override
  public String toString() {
    return id;
  }
}
