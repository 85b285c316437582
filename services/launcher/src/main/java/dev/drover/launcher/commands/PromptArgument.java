package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;

/** A prompt as the command line gives it. */
public final class PromptArgument {
  public static final String HELP =
      "The prompt, or - to read it from stdin. Put -- before a prompt that starts with a dash.";

  /** Past any limit that a gateway is likely to have, which then gives the refusal. */
  private static final int MAX_BYTES = 64 << 20;

  private PromptArgument() {}

  public static String read(List<String> words) throws IOException {
    if (!words.equals(List.of("-"))) {
      return String.join(" ", words);
    }
    byte[] bytes = System.in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception("The prompt on stdin is over 64 MiB. Shorten it.");
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "The prompt on stdin is not UTF-8 text. Convert it first.");
    }
  }

  static PromptId id(String text) {
    if (!Ids.isWellFormed(text)) {
      throw new UsageException("A prompt's id is what 'drover send' printed, such as p_4c….");
    }
    return new PromptId(text);
  }
}
