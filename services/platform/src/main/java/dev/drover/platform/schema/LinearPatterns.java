package dev.drover.platform.schema;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressionFactory;
import com.networknt.schema.regex.RegularExpressions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;

/** Runs a schema's patterns on RE2, which never backtracks, and so has no lookaround. */
final class LinearPatterns implements RegularExpressionFactory {
  /** With every counted repeat written out, which is how RE2 compiles it. */
  private static final int MAX_SIZE = 10_000;

  /** How many instructions, each run on one character at worst, count as a step. */
  private static final int WORK_PER_STEP = 200;

  private static final java.util.regex.Pattern TOKEN =
      java.util.regex.Pattern.compile(
          "\\\\Q.*?(?:\\\\E|\\z)|\\\\[xpP]\\{[^}]*+}|\\\\."
              + "|\\[\\^?+]?+(?:\\[:\\^?\\w++:]|\\\\.|[^]])*+]"
              + "|\\{(?<least>\\d{1,9})(?:,(?<most>\\d{1,9})?)?}|\\(\\?[-a-zA-Z]*+\\)|.",
          java.util.regex.Pattern.DOTALL);

  private static final java.util.regex.Pattern ESCAPE =
      java.util.regex.Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|.)");

  private final Effort effort;
  private final Map<String, Pattern> compiled = new HashMap<>();

  LinearPatterns(Effort effort) {
    this.effort = effort;
  }

  /** Throws {@link PatternSyntaxException} for one that cannot be run. */
  @Override
  public RegularExpression getRegularExpression(String source) {
    Pattern pattern = compiled.computeIfAbsent(source, this::compile);
    return text -> {
      effort.spend(1 + (long) text.length() * pattern.programSize() / WORK_PER_STEP);
      return pattern.matcher(text).find();
    };
  }

  private Pattern compile(String source) {
    String translated =
        ESCAPE
            .matcher(RegularExpressions.replaceLongformCharacterProperties(source))
            .replaceAll(escape -> escape.group(1) == null ? "$0" : "\\\\x{$1}");
    effort.spend(10 * sizeOf(translated));
    return Pattern.compile(translated);
  }

  /** RE2/J has no such limit of its own, and nested counts multiply. */
  private static long sizeOf(String pattern) {
    Deque<Long> groupStarts = new ArrayDeque<>();
    long size = 0;
    long last = 0;
    for (Matcher token = TOKEN.matcher(pattern); token.find(); ) {
      String text = token.group();
      if (token.group("least") != null) {
        long times = Long.parseLong(token.group(token.group("most") == null ? "least" : "most"));
        size += last * times;
        last += last * times;
      } else if (text.equals("(")) {
        groupStarts.push(size++);
      } else if (text.equals(")") && !groupStarts.isEmpty()) {
        last = size - groupStarts.pop();
      } else {
        boolean modifies = "*+?".contains(text) || text.startsWith("(?") || text.startsWith("\\Q");
        last = modifies ? last + text.length() : 1;
        size += modifies ? text.length() : 1;
      }
      if (size > MAX_SIZE) {
        throw new PatternSyntaxException("it is too large once its repeats are written out");
      }
    }
    return size;
  }
}
