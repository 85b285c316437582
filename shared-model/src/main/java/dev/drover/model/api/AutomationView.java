package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An automation, and how it is doing.
 *
 * @param owner the user whose rights, credentials and budget the runs have
 * @param pausedReason present if Drover has paused it
 * @param next the next five firings of its schedule
 * @param url where its trigger takes deliveries
 * @param secret the trigger's secret. Only the reply to a save has it.
 * @param keyId the id of the key that the secret is encrypted with
 * @param queued how many of its runs have not started
 * @param running how many runs are in progress
 * @param lastRun the newest run that was not filtered
 */
public record AutomationView(
    @JsonUnwrapped Automation automation,
    String owner,
    Instant createdAt,
    Instant updatedAt,
    @Nullable String pausedReason,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Instant> next,
    @Nullable String url,
    @Nullable String secret,
    @Nullable String keyId,
    int queued,
    int running,
    @Nullable AutomationRun lastRun) {
  /** Leaves out the secret. */
  @Override
  public String toString() {
    return automation.id();
  }
}
