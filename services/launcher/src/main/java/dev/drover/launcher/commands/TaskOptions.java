package dev.drover.launcher.commands;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.DroverException;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import dev.drover.model.json.Json;
import dev.drover.platform.schema.OutputSchema;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a task has beyond a session's fields, as flags. */
public final class TaskOptions {
  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The task's time limit, from the start of its turn (default: 1h).")
  private @Nullable Duration timeout;

  @Option(
      names = "--schema",
      paramLabel = "FILE",
      description = "A JSON Schema that the answer must fit.")
  private @Nullable Path schemaFile;

  @Option(
      names = "--fail-on-denied",
      description = "Fail if anything that the agent asked to do was denied.")
  private boolean failOnDenied;

  @Option(
      names = "--payload",
      paramLabel = "FILE",
      description = "A JSON object, which the agent gets as a file. It may hold the prompt.")
  private @Nullable Path payloadFile;

  private @Nullable JsonNode schema;
  private ObjectNode fields = Json.object();

  /** Reads the files, once, as they may be pipes. Call it before anything is started. */
  public void read() {
    schema = schemaFile == null ? null : schemaIn(schemaFile);
    fields = payloadFile == null ? fields : JsonFile.objectIn(payloadFile);
  }

  /** Whether the payload's file has a prompt, so that the command needs none. */
  public boolean hasPrompt() {
    return fields.path("prompt").isTextual() || fields.path("text").isTextual();
  }

  /** A {@code prompt} takes the place of the file's. */
  public NewTask task(@Nullable String capability, @Nullable String prompt, NewSession session) {
    return new NewTask(
        capability,
        prompt == null ? fields : fields.deepCopy().put("prompt", prompt),
        timeout,
        session,
        schema,
        failOnDenied,
        payloadFile != null);
  }

  /** The gateway would refuse a wrong one too, but cannot name its file. */
  private static JsonNode schemaIn(Path file) {
    JsonNode schema = JsonFile.objectIn(file);
    try {
      OutputSchema.of(schema);
      return schema;
    } catch (DroverException e) {
      String why = String.valueOf(e.getMessage()).replace("'outputSchema'", "The schema");
      throw new DroverException(e.code(), file + ": " + why, e);
    }
  }
}
