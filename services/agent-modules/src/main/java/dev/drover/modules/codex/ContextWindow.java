package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows how full the context of the session's own thread is. */
final class ContextWindow {
  private final Consumer<Payload> out;
  private @Nullable ContextUsage latest;
  private @Nullable Long beforeCompaction;

  ContextWindow(Consumer<Payload> out) {
    this.out = out;
  }

  void update(JsonNode tokenUsage) {
    long window = UsageReports.count(tokenUsage.path("modelContextWindow"));
    // When the model refuses a request as too long, Codex sets the total to the window's size.
    boolean overflowed =
        tokenUsage.at("/total/inputTokens").asLong() == 0
            && tokenUsage.at("/total/totalTokens").asLong() == window;
    long used = overflowed ? window : UsageReports.count(tokenUsage.at("/last/totalTokens"));
    ContextUsage now = new ContextUsage(used, window > 0 ? window : null);
    if (used > 0 && !now.equals(latest)) {
      latest = now;
      out.accept(new ContextUpdated(now));
    }
  }

  void compacting() {
    beforeCompaction = used();
  }

  /** It is always Codex's own idea, as Drover never asks for it. */
  void compacted() {
    out.accept(new ContextCompacted(true, beforeCompaction, used()));
  }

  private @Nullable Long used() {
    return latest == null ? null : latest.usedTokens();
  }
}
