package dev.drover.modules.oneshot;

import dev.drover.model.Text;
import dev.drover.model.event.Failure;
import dev.drover.modules.common.ProviderErrors;
import dev.drover.modules.common.ResetValues;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives a failed run its kind, by what the program printed last.
 *
 * @param pattern may have a group named {@code reset}, which {@link ResetValues} reads
 * @param anyExitCode a match also fails a run that exits with 0
 */
record FailureRule(Failure.Kind kind, String pattern, boolean anyExitCode) {
  private static final String RESET = "reset";
  private static final Pattern GROUP_NAME = Pattern.compile("(?<!\\\\)\\(\\?<(\\p{Alnum}+)>");

  FailureRule {
    String shown = Text.oneLine(pattern, 60);
    if (Patterns.compile(pattern).matcher("").find()) {
      throw new IllegalArgumentException(
          "the pattern '%s' matches empty text, and so any output".formatted(shown));
    }
    Matcher group = GROUP_NAME.matcher(pattern);
    while (group.find()) {
      if (!group.group(1).equals(RESET)) {
        throw new IllegalArgumentException(
            "the pattern '%s' names a group '%s', but the only name is '%s'"
                .formatted(shown, group.group(1), RESET));
      }
    }
  }

  /**
   * The failure that {@code text} shows, if this rule fits it.
   *
   * @param known what the run has failed with; absent if it seems to have succeeded
   */
  Optional<Failure> apply(Patterns patterns, String text, @Nullable Failure known, Instant now) {
    if (known == null && !anyExitCode) {
      return Optional.empty();
    }
    return patterns
        .last(pattern, text)
        .map(
            found -> {
              Failure line = new Failure("agent_error", lineOf(found, text), kind, null);
              Instant reset =
                  resetIn(found)
                      .flatMap(value -> ResetValues.parse(value, now))
                      .orElse(ProviderErrors.classify(line, 0, now).retryAt());
              return (known == null ? line : withLine(known, line.message())).withKind(kind, reset);
            });
  }

  private Optional<String> resetIn(Matcher found) {
    return GROUP_NAME.matcher(pattern).find()
        ? Optional.ofNullable(found.group(RESET))
        : Optional.empty();
  }

  /** The message of an exit has only stderr, and the cause may be on stdout. */
  private static Failure withLine(Failure known, String line) {
    return Text.oneLine(known.message(), known.message().length() + 2).contains(line)
        ? known
        : known.withMessage(known.message() + " " + line);
  }

  private static String lineOf(Matcher found, String text) {
    int start = text.lastIndexOf('\n', found.start()) + 1;
    return Text.oneLine(text.substring(start).lines().findFirst().orElse(""), 1000);
  }
}
