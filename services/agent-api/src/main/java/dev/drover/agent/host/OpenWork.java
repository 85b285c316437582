package dev.drover.agent.host;

import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.ToolCall;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The tool calls, interactions and background jobs that an agent has opened and not closed. */
final class OpenWork {
  private static final int MAX_INTERACTIONS = 100;

  private final Set<String> interactions = new LinkedHashSet<>();
  private final Recent<ToolStarted> tools = new Recent<>();
  private final Recent<JobStarted> jobs = new Recent<>();

  /** Returns false for what the log already has: a second end, or a second start of a job. */
  boolean note(Payload event) {
    if (event instanceof InteractionRequested asked) {
      interactions.add(asked.id());
    } else if (event instanceof InteractionResolved answer) {
      return interactions.remove(answer.id());
    } else if (event instanceof ToolStarted tool) {
      tools.put(tool.call(), tool);
    } else if (event instanceof ToolCompleted tool) {
      return tools.remove(tool.call()).isPresent();
    } else if (event instanceof JobStarted job) {
      boolean isNew = jobs.find(job.id()).isEmpty();
      jobs.put(job.id(), job);
      return isNew;
    } else if (event instanceof JobCompleted job) {
      return jobs.remove(job.id()).isPresent();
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

  /** Jobs do not count: a server in the background is no reason for its agent to be silent. */
  boolean isEmpty() {
    return interactions.isEmpty() && tools.isEmpty();
  }

  boolean isOverfull() {
    return interactions.size() > MAX_INTERACTIONS;
  }

  /** Whether the call is open, or a job that it started. */
  boolean isAtWork(String call) {
    return tools.find(call).isPresent()
        || jobs.keys().stream()
            .flatMap(id -> jobs.find(id).stream())
            .anyMatch(job -> call.equals(job.call()));
  }

  /** The events that would close each interaction and each call. */
  List<Payload> cancellations() {
    List<Payload> ends = new ArrayList<>();
    interactions.forEach(id -> ends.add(InteractionResolved.of(id, Decision.CANCELLED, "agent")));
    tools.keys().forEach(call -> ends.add(new ToolCompleted(call, "failed")));
    return ends;
  }

  /** The events that would close everything, once the agent's process is gone. */
  List<Payload> endsAtExit() {
    List<Payload> ends = cancellations();
    jobs.keys()
        .forEach(id -> ends.add(new JobCompleted(id, "stopped", "The agent's process ended.")));
    return ends;
  }
}
