package dev.drover.launcher.commands;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.config.TextFile;
import java.nio.file.Path;

/** Reads a file of JSON that a user wrote. A key that stands twice is a mistake. */
public final class JsonFile {
  private static final int MAX_BYTES = 16 << 20;

  private JsonFile() {}

  public static ObjectNode objectIn(Path file) {
    if (file.toFile().length() > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(file + " is over 16 MiB. Send a smaller file.");
    }
    return objectIn(new InputFile(file.toString(), TextFile.read(file)));
  }

  public static ObjectNode objectIn(InputFile file) {
    try {
      if (Json.mapper()
              .reader()
              .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .readTree(file.text())
          instanceof ObjectNode object) {
        return object;
      }
      throw ErrorCode.INVALID_REQUEST.exception(
          file.name() + " must hold a JSON object, in braces.");
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw ErrorCode.INVALID_REQUEST.exception(
          "%s is not valid JSON%s: %s."
              .formatted(
                  file.name(),
                  at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr(),
                  causeOf(e)));
    }
  }

  /** The rest of the parser's message is for programmers. */
  private static String causeOf(JsonProcessingException e) {
    String cause = Text.oneLine(e.getOriginalMessage().split(": | \\(", 2)[0], 200);
    return cause.equals("Unexpected character")
        ? cause + ". JSON has no comments, trailing commas, single quotes or code fences"
        : cause;
  }
}
