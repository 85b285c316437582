package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Usage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads token counts. Each thread's add up over its whole life, and a resume repeats its last
 * report.
 */
final class Meter {
  private final Recent<String> turns = new Recent<>();
  private final Recent<Usage> totals = new Recent<>();

  void onTurnStarted(JsonNode params) {
    turns.put(params.at("/turn/id").asText(), "");
  }

  /** What is new in the report, if it is of a turn that this process ran. */
  Optional<Usage> read(JsonNode params, @Nullable String model) {
    String thread = params.path("threadId").asText();
    Usage total = usage(params.at("/tokenUsage/total"), model);
    Usage added =
        totals
            .find(thread)
            .map(total::since)
            .orElseGet(() -> usage(params.at("/tokenUsage/last"), model));
    totals.put(thread, total);
    // A call that a limit refuses repeats the report before it.
    return turns
        .find(params.path("turnId").asText())
        .map(ours -> added)
        .filter(usage -> usage.tokens() > 0);
  }

  private static Usage usage(JsonNode tokens, @Nullable String model) {
    long cached = UsageReports.count(tokens.path("cachedInputTokens"));
    long written = UsageReports.count(tokens.path("cacheWriteInputTokens"));
    return new Usage(
        model,
        UsageReports.uncached(UsageReports.count(tokens.path("inputTokens")), cached + written),
        cached,
        written,
        UsageReports.count(tokens.path("outputTokens")),
        null);
  }
}
