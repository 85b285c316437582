package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Drover does when a provider's limit or outage ends a turn.
 *
 * @param maxWait the longest total wait for one prompt, such as 6h
 * @param fallback the agents that take over, in this order, when a limit would outlast the wait
 */
public record Recovery(
    @JsonProperty("wait") @Nullable Duration maxWait,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<AgentChoice> fallback) {
  public static final Recovery NONE = new Recovery(null, List.of());

  /** Whether a turn that ends with this error at that time is followed up. */
  public boolean covers(@Nullable Failure error, Instant time) {
    return error != null && error.isTemporary() && (outlasts(error, time) || !fallback.isEmpty());
  }

  /** Whether the wait reaches to the reset. If the reset is not known, any wait may. */
  public boolean outlasts(Failure error, Instant time) {
    return maxWait != null
        && (error.retryAt() == null || !error.retryAt().isAfter(time.plus(maxWait)));
  }
}
