package dev.drover.gateway.monitor;

import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has been seen of one prompt, from its submission to its end. */
final class ObservedTurn {
  private static final int MAX_TOOLS = 1000;

  /** {@code end} and {@code status} are absent while it runs. */
  record Tool(String name, Instant start, @Nullable Instant end, @Nullable String status) {}

  final PromptId id;
  final Instant submitted;
  final @Nullable String traceparent;
  final Map<String, Tool> tools = new LinkedHashMap<>();
  @Nullable Instant started;
  @Nullable Instant firstToken;
  @Nullable Instant checkStarted;
  int attempt;
  @Nullable String worker;
  @Nullable String provider;
  @Nullable String requestedModel;

  ObservedTurn(PromptId id, Instant submitted, @Nullable String traceparent) {
    this.id = id;
    this.submitted = submitted;
    this.traceparent = traceparent;
  }

  void begin(ToolStarted call, Instant time) {
    if (tools.size() < MAX_TOOLS) {
      tools.put(call.call(), new Tool(Text.oneLine(call.name(), 100), time, null, null));
    }
  }

  void end(ToolCompleted call, Instant time) {
    tools.computeIfPresent(
        call.call(), (name, tool) -> new Tool(tool.name(), tool.start(), time, call.status()));
  }
}
