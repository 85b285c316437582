package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.RunningCost;
import dev.drover.model.event.Usage;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads token counts, which the protocol leaves to each agent. */
final class Meter {
  private final Narrator narrator;
  private final Set<Quirk> quirks;
  private final RunningCost cost;
  private Usage total = Usage.NONE;
  private @Nullable String model;
  private boolean countedByCall;

  Meter(Narrator narrator, Set<Quirk> quirks, boolean resumed) {
    this.narrator = narrator;
    this.quirks = quirks;
    this.cost = new RunningCost(resumed);
  }

  void beginPrompt(@Nullable String currentModel) {
    model = currentModel;
    countedByCall = false;
  }

  /** Some agents report each call of the model as it ends. */
  void onCall(JsonNode usage) {
    if (usage.isObject()) {
      countedByCall = true;
      narrator.spend(read(usage));
    }
  }

  /** Whether running totals show that the model has answered since the last prompt. */
  boolean showsAnAnswer(JsonNode usage) {
    return quirks.contains(Quirk.RUNNING_TOTALS)
        && read(usage).outputTokens() > total.outputTokens();
  }

  void onPrompt(JsonNode usage) {
    if (usage.isObject() && !countedByCall) {
      Usage reported = read(usage);
      narrator.spend(quirks.contains(Quirk.RUNNING_TOTALS) ? reported.since(total) : reported);
      total = reported;
    }
  }

  void onCost(JsonNode reported) {
    Double added =
        reported.path("currency").asText().equals("USD")
            ? cost.advanceTo(reported.path("amount"))
            : null;
    if (added != null && added != 0) {
      narrator.spend(new Usage(model, 0, 0, 0, 0, added));
    }
  }

  /**
   * Whether input includes cached tokens, and output reasoning, shows in how they add up to the
   * total.
   */
  private Usage read(JsonNode usage) {
    long input = UsageReports.count(usage.path("inputTokens"));
    long output = UsageReports.count(usage.path("outputTokens"));
    long thought = UsageReports.count(usage.path("thoughtTokens"));
    long cached = UsageReports.count(usage.path("cachedReadTokens"));
    long written = UsageReports.count(usage.path("cachedWriteTokens"));
    long rest = UsageReports.count(usage.path("totalTokens")) - input - output;
    boolean cacheApart = rest == cached + written || rest == cached + written + thought;
    boolean thoughtsApart =
        quirks.contains(Quirk.THOUGHTS_APART)
            || rest == thought + (cacheApart ? cached + written : 0);
    return new Usage(
        model,
        cacheApart ? input : UsageReports.uncached(input, cached + written),
        cached,
        written,
        thoughtsApart ? output + thought : output,
        null);
  }
}
