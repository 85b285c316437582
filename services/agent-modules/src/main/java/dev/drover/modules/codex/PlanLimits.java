package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.PlanLimit;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Follows the limits of the plan. Codex reports them after each call, also one that they refuse.
 */
final class PlanLimits {
  private final Consumer<Payload> out;
  private List<PlanLimit> latest = List.of();
  private boolean outOfCredit;

  PlanLimits(Consumer<Payload> out) {
    this.out = out;
  }

  void update(JsonNode snapshot) {
    List<PlanLimit> limits =
        Stream.of("primary", "secondary")
            .filter(window -> snapshot.path(window).isObject())
            .map(window -> limit(snapshot, window))
            .toList();
    if (!limits.isEmpty() && !limits.equals(latest)) {
      out.accept(new LimitsUpdated(limits));
    }
    latest = limits;
    outOfCredit = snapshot.path("rateLimitReachedType").asText("").startsWith("workspace_");
  }

  List<PlanLimit> latest() {
    return latest;
  }

  /** Whether the workspace has used up its credits, or reached its cap on spending. */
  boolean isOutOfCredit() {
    return outOfCredit;
  }

  private static PlanLimit limit(JsonNode snapshot, String which) {
    JsonNode window = snapshot.path(which);
    long minutes = window.path("windowDurationMins").asLong();
    String span = minutes > 0 ? span(minutes) : which;
    // Some models have limits of their own, beside the plan's.
    String id = snapshot.path("limitId").asText("codex");
    JsonNode used = window.path("usedPercent");
    JsonNode reset = window.path("resetsAt");
    return new PlanLimit(
        id.equals("codex") ? span : span + " (" + snapshot.path("limitName").asText(id) + ")",
        used.isNumber() ? Math.max(0, Math.min(100, used.asDouble())) : null,
        reset.isNumber() ? Instant.ofEpochSecond(reset.asLong()) : null);
  }

  private static String span(long minutes) {
    if (minutes % (24 * 60) == 0) {
      return count(minutes / (24 * 60), "day");
    }
    return minutes % 60 == 0 ? count(minutes / 60, "hour") : count(minutes, "minute");
  }

  private static String count(long number, String unit) {
    return number + " " + unit + (number == 1 ? "" : "s");
  }
}
