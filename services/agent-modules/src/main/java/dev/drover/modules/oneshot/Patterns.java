package dev.drover.modules.oneshot;

import dev.drover.model.Text;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Matches the regular expressions of an agent's settings. That happens on a loop which sessions
 * share, so a search that backtracks too much is given up, with a warning.
 */
final class Patterns {
  private static final long BASE_STEPS = 20_000_000;
  private static final long STEPS_PER_CHAR = 20;

  private final Consumer<Payload> out;

  Patterns(Consumer<Payload> out) {
    this.out = out;
  }

  static Pattern compile(String regex) {
    try {
      return Pattern.compile(regex, Pattern.MULTILINE);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "the pattern '%s' is no regular expression (%s)"
              .formatted(Text.oneLine(regex, 60), e.getDescription()),
          e);
    }
  }

  /** The first match of a pattern that may not be set. */
  Optional<Matcher> first(@Nullable String regex, String text) {
    return regex == null ? Optional.empty() : find(regex, text, false);
  }

  Optional<Matcher> last(String regex, String text) {
    return find(regex, text, true);
  }

  private Optional<Matcher> find(String regex, String text, boolean last) {
    Matcher matcher = compile(regex).matcher(new MeteredText(text));
    try {
      if (!matcher.find()) {
        return Optional.empty();
      }
      if (last) {
        int start = matcher.start();
        while (matcher.find()) {
          start = matcher.start();
        }
        matcher.find(start);
      }
      return Optional.of(matcher);
    } catch (TooManySteps | StackOverflowError e) {
      out.accept(
          Notice.warning(
              "The pattern '%s' takes too long on this output, and counts as no match. Simplify it."
                  .formatted(Text.oneLine(regex, 60))));
      return Optional.empty();
    }
  }

  private static final class TooManySteps extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Counts the characters that a matcher reads. */
  private static final class MeteredText implements CharSequence {
    private final String text;
    private long stepsLeft;

    MeteredText(String text) {
      this.text = text;
      this.stepsLeft = BASE_STEPS + STEPS_PER_CHAR * text.length();
    }

    @Override
    public char charAt(int index) {
      if (--stepsLeft < 0) {
        throw new TooManySteps();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
