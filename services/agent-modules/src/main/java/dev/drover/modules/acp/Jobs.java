package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows Qwen Code's background shells. ACP itself has no jobs. */
final class Jobs {
  private static final Pattern STARTED = Pattern.compile("Background shell started\\.\nid: (\\w+)");

  private final Consumer<Payload> out;

  /** Whether each job has ended. An end is told more than once, and may overtake the start. */
  private final Recent<Boolean> ended = new Recent<>();

  Jobs(Consumer<Payload> out) {
    this.out = out;
  }

  /** Takes a tool call that has succeeded. */
  void onCall(String call, JsonNode input, String output) {
    Matcher started = STARTED.matcher(output);
    if (input.path("is_background").asBoolean()
        && started.lookingAt()
        && ended.find(started.group(1)).isEmpty()) {
      ended.put(started.group(1), false);
      out.accept(new JobStarted(started.group(1), input.path("command").asText(), call));
    }
  }

  /** Returns whether the chunk is the CLI's own word on a job. */
  boolean onChunk(JsonNode meta, String text) {
    JsonNode task = meta.path("backgroundTask");
    if (!task.path("kind").asText().equals("shell")
        || !meta.path("source").asText().matches("background_(task_completed|notification)")) {
      return false;
    }
    String id = task.path("taskId").asText();
    if (!ended.find(id).orElse(true)) {
      String status =
          switch (task.path("status").asText()) {
            case "completed" -> "succeeded";
            case "cancelled" -> "stopped";
            default -> "failed";
          };
      out.accept(new JobCompleted(id, status, text));
    }
    ended.put(id, true);
    return true;
  }
}
