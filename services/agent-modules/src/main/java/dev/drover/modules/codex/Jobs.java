package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reports Codex's work in the background: a command that outlasts its turn, a subagent, and a turn
 * that Codex begins by itself to pursue a goal.
 */
final class Jobs {
  private record Command(String thread, JobStarted job) {}

  private final Consumer<Payload> out;

  /** Commands that run, and are no jobs while their turn does. By item. */
  private final Recent<Command> commands = new Recent<>();

  /** The id of each running job, by its command's item or by its thread. */
  private final Recent<String> running = new Recent<>();

  Jobs(Consumer<Payload> out) {
    this.out = out;
  }

  void commandStarted(String thread, JsonNode item) {
    String id = item.path("id").asText();
    commands.put(id, new Command(thread, new JobStarted(id, item.path("command").asText(), id)));
  }

  void commandCompleted(JsonNode item) {
    String id = item.path("id").asText();
    commands.remove(id);
    end(
        id,
        item.path("status").asText().equals("completed") ? "succeeded" : "failed",
        item.hasNonNull("exitCode") ? "It exited with code " + item.get("exitCode") + "." : null);
  }

  /** Does nothing if the thread's work is a job already. */
  void threadStarted(String thread, JobStarted job) {
    start(thread, job);
  }

  /** Whether a command of the thread has not ended, and is no job yet. */
  boolean hasOpenCommands(String thread) {
    return !openCommands(thread).isEmpty();
  }

  /**
   * Makes a job of each command that a turn has left running. An open command that Codex does not
   * list among the thread's terminals never ran, as the turn ended before its approval.
   */
  void terminalsListed(String thread, JsonNode terminals) {
    List<String> alive = terminals.findValuesAsText("itemId");
    for (String item : openCommands(thread)) {
      commands
          .remove(item)
          .filter(command -> alive.contains(item))
          .ifPresent(command -> start(item, command.job()));
    }
  }

  /** Ends the thread's job, if it has one. */
  void turnCompleted(String thread, JsonNode turn) {
    end(
        thread,
        switch (turn.path("status").asText()) {
          case "completed" -> "succeeded";
          case "interrupted" -> "stopped";
          default -> "failed";
        },
        turn.at("/error/message").textValue());
  }

  private List<String> openCommands(String thread) {
    return commands.keys().stream()
        .filter(item -> commands.find(item).orElseThrow().thread().equals(thread))
        .toList();
  }

  private void start(String key, JobStarted job) {
    if (running.find(key).isEmpty()) {
      running.put(key, job.id());
      out.accept(job);
    }
  }

  private void end(String key, String status, @Nullable String summary) {
    running.remove(key).ifPresent(id -> out.accept(new JobCompleted(id, status, summary)));
  }
}
