package dev.drover.platform.schema;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.drover.model.Text;
import dev.drover.model.internal.ForeignJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the JSON in an answer as models give it: bare, in a fenced block, or amid prose. */
final class AnswerValues {
  private static final int MAX_CHARS = 1 << 20;
  private static final int MAX_DEPTH = 100;
  private static final int MAX_VALUES = 1000;

  private static final ObjectReader READER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
                  .build())
          .build()
          .readerFor(JsonNode.class);

  private static final Pattern FENCE =
      Pattern.compile("^[ \\t]*+(?:`{3,}+|~{3,}+)[ \\t]*+([^`\\s]*+)[^`\\n]*+$", Pattern.MULTILINE);

  /** The start of what is meant as an object or a list, unlike a link's or a placeholder's. */
  private static final Pattern START =
      Pattern.compile(
          "\\{\\s*+(?:[\"'}/]|\\w++\\s*+:)"
              + "|\\[\\s*+(?:[\"'{\\[\\]/]|(?:-?\\d[\\d.eE+-]*+|true|false|null)\\s*+[,\\]])");

  /** The answer means to give JSON that cannot be read. */
  static final class Unreadable extends Exception {
    private final String problem;

    private Unreadable(String problem) {
      super(problem, null, false, false);
      this.problem = problem;
    }

    String problem() {
      return problem;
    }
  }

  private AnswerValues() {}

  /** The different values, in order. */
  static List<JsonNode> in(String answer) throws Unreadable {
    if (answer.length() > MAX_CHARS) {
      throw new Unreadable("The answer is longer than " + MAX_CHARS + " characters.");
    }
    String text = answer.replaceFirst("^\uFEFF", "");
    List<JsonNode> values = new ArrayList<>();
    for (String passage : whole(text).isPresent() ? List.of(text) : passagesOf(text)) {
      Optional<JsonNode> alone = whole(passage);
      if (alone.isPresent()) {
        values.add(alone.get());
      } else {
        scan(passage, values);
      }
    }
    if (values.size() > MAX_VALUES) {
      throw new Unreadable("The answer holds over " + MAX_VALUES + " JSON values. Give only one.");
    }
    if (values.stream().anyMatch(value -> ForeignJson.repair(value).isPresent())) {
      throw new Unreadable("The answer holds a number or a name that is too large to keep.");
    }
    return values.stream().distinct().toList();
  }

  /** The blocks that are marked as JSON. With none, all but the blocks of other languages. */
  private static List<String> passagesOf(String text) {
    List<String> marked = new ArrayList<>();
    List<String> plain = new ArrayList<>();
    Matcher fence = FENCE.matcher(text);
    String language = "";
    for (int from = 0; from >= 0; ) {
      boolean found = fence.find();
      String passage = text.substring(from, found ? fence.start() : text.length());
      if (language.regionMatches(true, 0, "json", 0, 4)) {
        marked.add(passage);
      } else if (language.isEmpty() && !passage.isBlank()) {
        plain.add(passage);
      }
      language = found && language.isEmpty() ? fence.group(1) : "";
      from = found ? fence.end() : -1;
    }
    return marked.isEmpty() ? plain : marked;
  }

  private static Optional<JsonNode> whole(String text) {
    try {
      return Optional.of(READER.with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(text))
          .filter(value -> !value.isMissingNode());
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  /** It stops at broken JSON, since a part of that must not pass for the answer. */
  private static void scan(String passage, List<JsonNode> values) throws Unreadable {
    char[] chars = passage.toCharArray();
    Matcher start = START.matcher(passage);
    for (int from = 0; values.size() <= MAX_VALUES && start.find(from); ) {
      try (JsonParser parser =
          READER.createParser(chars, start.start(), chars.length - start.start())) {
        values.add(READER.readTree(parser));
        from = start.start() + (int) parser.currentLocation().getCharOffset();
      } catch (JsonProcessingException e) {
        throw new Unreadable(
            "The JSON that begins with %s is not valid: %s."
                .formatted(
                    Text.oneLine(passage.substring(start.start()), 40),
                    Text.oneLine(
                        e.getOriginalMessage().split(" \\((?:start|for|\\d)", 2)[0], 200)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
