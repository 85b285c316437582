package dev.drover.agent.host;

import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.ToolCall;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The tool calls and interactions that an agent has opened and not closed. */
final class OpenWork {
  private static final int MAX_INTERACTIONS = 100;

  private final Set<String> interactions = new LinkedHashSet<>();
  private final Recent<ToolStarted> tools = new Recent<>();

  /** Returns false for the end of something that is not open, which the log already has. */
  boolean note(Payload event) {
    if (event instanceof InteractionRequested asked) {
      interactions.add(asked.id());
    } else if (event instanceof InteractionResolved answer) {
      return interactions.remove(answer.id());
    } else if (event instanceof ToolStarted tool) {
      tools.put(tool.call(), tool);
    } else if (event instanceof ToolCompleted tool) {
      return tools.remove(tool.call()).isPresent();
    }
    return true;
  }

  /** What a permission is for: as the agent says, or else as its call began. */
  ToolCall subjectOf(InteractionRequested asked) {
    if (asked.tool() != null) {
      return asked.tool();
    }
    return Optional.ofNullable(asked.call())
        .flatMap(tools::find)
        .map(
            tool ->
                Calls.of(
                    tool.name(), tool.kind(), asked.input() != null ? asked.input() : tool.input()))
        .orElseGet(() -> Calls.of("tool", "other", asked.input()));
  }

  boolean isEmpty() {
    return interactions.isEmpty() && tools.isEmpty();
  }

  boolean isOverfull() {
    return interactions.size() > MAX_INTERACTIONS;
  }

  /** Forgets everything, and returns the events that close it. */
  List<Payload> abandon() {
    List<Payload> ends = new ArrayList<>();
    interactions.forEach(id -> ends.add(InteractionResolved.of(id, Decision.CANCELLED, "agent")));
    tools.keys().forEach(call -> ends.add(new ToolCompleted(call, "failed")));
    ends.forEach(this::note);
    return ends;
  }
}
