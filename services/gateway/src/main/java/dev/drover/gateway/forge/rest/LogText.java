package dev.drover.gateway.forge.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Text;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes the end of a CI job's log fit to read. */
final class LogText {
  private static final int FEWEST_BYTES = 256 << 10;
  private static final int MOST_BYTES = 4 << 20;

  /** GitLab follows the time with the stream's number and kind. */
  private static final Pattern TIME =
      Pattern.compile("^\\x{feff}?\\d{4}-\\d\\d-\\d\\dT[\\d:.]++Z (?:[0-9a-f]{2}[OE][ +])?");

  private static final Pattern SECTION =
      Pattern.compile("section_(?:start|end):\\d++:[^\\r]{0,200}+(?:\\r|$)");

  /** After a step's error, GitHub's log goes on with a long clean-up. */
  private static final String ERROR = "##[error]";

  private LogText() {}

  /** How much to read for so many characters, as much of a log is times and colours. */
  static int bytesFor(int maxChars) {
    return (int) Math.min(MOST_BYTES, Math.max(FEWEST_BYTES, 8L * maxChars));
  }

  static String end(byte[] log, int maxChars) {
    String text = Text.ESCAPE.matcher(new String(log, UTF_8)).replaceAll("");
    List<String> lines = Stream.of(text.split("\n", -1)).map(LogText::asShown).toList();
    int end = lines.size();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).startsWith(ERROR)) {
        end = i + 1;
      }
    }
    return Text.tail(Text.printable(String.join("\n", lines.subList(0, end))).strip(), maxChars);
  }

  /** A progress bar writes its line again after each carriage return. */
  private static String asShown(String line) {
    String bare =
        SECTION.matcher(TIME.matcher(line).replaceFirst("")).replaceAll("").stripTrailing();
    return bare.substring(bare.lastIndexOf('\r') + 1);
  }
}
