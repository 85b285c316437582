package dev.drover.launcher.automation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.commands.InputFile;
import dev.drover.launcher.commands.JsonFile;
import dev.drover.launcher.program.UsageException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A sample delivery, as flags. */
final class EventOptions {
  @Option(
      names = "--event",
      paramLabel = "FILE",
      description = "The body of a delivery, a JSON object. - is stdin.")
  private @Nullable String file;

  @Option(
      names = "--event-name",
      paramLabel = "NAME",
      description =
          "The event's name in the forge's header, such as issues (default: inferred from the body).")
  private @Nullable String name;

  boolean readsStdin() {
    return InputFile.STDIN.equals(file);
  }

  /** Call it once, as the file may be a pipe. */
  @Nullable JsonNode read() {
    if (file == null && name != null) {
      throw new UsageException("--event-name names a delivery, so pass --event FILE too.");
    }
    return file == null ? null : JsonFile.objectIn(InputFile.read(file));
  }

  @Nullable String name() {
    return name;
  }
}
