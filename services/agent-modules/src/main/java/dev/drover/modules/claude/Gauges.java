package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.Usage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports how much of its plan and of its context window the CLI has used, when that changes. */
final class Gauges {
  private final Consumer<Payload> out;
  private List<PlanLimit> toldLimits = List.of();
  private @Nullable ContextUsage toldContext;
  private @Nullable Long usedTokens;
  private @Nullable Long windowTokens;

  Gauges(Consumer<Payload> out) {
    this.out = out;
  }

  static @Nullable Instant timeOf(JsonNode epochSeconds) {
    long seconds = UsageReports.count(epochSeconds);
    return seconds > 0 ? Instant.ofEpochSecond(seconds) : null;
  }

  static String nameOf(String limitType) {
    return limitType
        .replaceFirst("^five_hour", "5 hours")
        .replaceFirst("^seven_day", "7 days")
        .replaceFirst("_", ", ")
        .replace('_', ' ');
  }

  void onPlan(JsonNode info) {
    Map<String, PlanLimit> byType = new LinkedHashMap<>();
    info.path("unifiedWindows")
        .forEachEntry((type, window) -> byType.put(type, limitOf(type, window)));
    if (info.path("rateLimitType").isTextual()) {
      byType.computeIfAbsent(info.path("rateLimitType").asText(), type -> limitOf(type, info));
    }
    List<PlanLimit> limits = List.copyOf(byType.values());
    if (!limits.isEmpty() && !limits.equals(toldLimits)) {
      toldLimits = limits;
      out.accept(new LimitsUpdated(limits));
    }
  }

  /** A run's last call is reported with its result, as only a result gives the window's size. */
  void onCall(Usage call, boolean runGoesOn) {
    usedTokens =
        call.inputTokens() + call.cachedTokens() + call.cacheWriteTokens() + call.outputTokens();
    if (runGoesOn) {
      tellContext();
    }
  }

  void onResult(JsonNode result, @Nullable String model) {
    Long window =
        model == null ? null : countOf(result.path("modelUsage").path(model).path("contextWindow"));
    if (window != null) {
      windowTokens = window;
    }
    tellContext();
  }

  void onCompaction(JsonNode metadata) {
    JsonNode trigger = metadata.path("trigger");
    usedTokens = countOf(metadata.path("post_tokens"));
    out.accept(
        new ContextCompacted(
            trigger.isTextual() ? !trigger.asText().equals("manual") : null,
            countOf(metadata.path("pre_tokens")),
            usedTokens));
  }

  private void tellContext() {
    ContextUsage now = usedTokens == null ? null : new ContextUsage(usedTokens, windowTokens);
    if (now != null && !now.equals(toldContext)) {
      toldContext = now;
      out.accept(new ContextUpdated(now));
    }
  }

  private static PlanLimit limitOf(String type, JsonNode window) {
    JsonNode share = window.path("utilization");
    Double percent = null;
    if (share.isNumber()) {
      percent = Math.round(share.asDouble() * 1000) / 10.0;
    } else if (window.path("status").asText().equals("rejected")) {
      percent = 100.0;
    }
    return new PlanLimit(nameOf(type), percent, timeOf(window.path("resetsAt")));
  }

  private static @Nullable Long countOf(JsonNode tokens) {
    return tokens.isNumber() ? UsageReports.count(tokens) : null;
  }
}
