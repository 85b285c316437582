package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.Text;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import org.jspecify.annotations.Nullable;

/**
 * Follows the CLI's background jobs. When one ends, the CLI may run the model again with no prompt.
 * What it then says belongs to the turn that started the job.
 */
final class BackgroundWork {
  private static final int TITLE_CHARS = 200;
  private static final int SUMMARY_CHARS = 2000;

  private final Driver.Port port;

  /** A slow command in the foreground is a task too, and may be moved to the background. */
  private final Recent<JobStarted> foreground = new Recent<>();

  private final Recent<JobStarted> jobs = new Recent<>();
  private @Nullable String lastEndedCall;
  private @Nullable String cause;
  private boolean running;

  BackgroundWork(Driver.Port port) {
    this.port = port;
  }

  /** Whether the model now runs for a job, and not for a prompt. */
  boolean isRunning() {
    return running;
  }

  void setRunning(boolean forAJob) {
    running = forAJob;
    cause = lastEndedCall;
  }

  /** Emits an event of the current run. Its tokens count towards the next turn that ends. */
  void emit(Payload event) {
    if (running && !(event instanceof UsageUpdated || event instanceof TurnCompleted)) {
      port.emitFor(cause, event);
    } else {
      port.emit(event);
    }
  }

  void onStarted(JsonNode task) {
    JobStarted job =
        new JobStarted(
            task.path("task_id").asText(),
            Text.oneLine(task.path("description").asText("A background job"), TITLE_CHARS),
            task.path("tool_use_id").textValue());
    if (task.path("is_backgrounded").asBoolean()) {
      start(job);
    } else {
      foreground.put(job.id(), job);
    }
  }

  void onUpdated(JsonNode task) {
    String id = task.path("task_id").asText();
    if (task.at("/patch/is_backgrounded").asBoolean()) {
      foreground.remove(id).ifPresent(this::start);
    }
    if (task.at("/patch/status").asText().equals("killed")) {
      end(id, "stopped", null);
    }
  }

  void onEnded(JsonNode task) {
    String status =
        switch (task.path("status").asText()) {
          case "completed" -> "succeeded";
          case "failed" -> "failed";
          default -> "stopped";
        };
    String summary = task.path("summary").textValue();
    end(
        task.path("task_id").asText(),
        status,
        summary == null ? null : Text.abbreviate(summary, SUMMARY_CHARS));
  }

  private void start(JobStarted job) {
    emit(jobs.put(job.id(), job));
  }

  private void end(String id, String status, @Nullable String summary) {
    foreground.remove(id);
    jobs.remove(id)
        .ifPresent(
            job -> {
              lastEndedCall = job.call();
              port.emit(new JobCompleted(id, status, summary));
            });
  }
}
