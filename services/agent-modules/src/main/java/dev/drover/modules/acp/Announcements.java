package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Payload.ContextCompacted;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes what a CLI itself says in the place of its model's text. Each is one whole chunk,
 * where a model streams a few words, and counts only for the agents that are known to send it.
 */
final class Announcements {
  private static final Pattern STATUS = Pattern.compile("(?s)(?:Info|Warning): (.{20,})");
  private static final Pattern ERROR = Pattern.compile("(?s)Error: ([45]\\d\\d .*|.{20,})");
  private static final Pattern APOLOGY =
      Pattern.compile(
          "(?s)(?:Ran into this error(?: trying to compact)?: |(?=Network error: ))(.+)\n\nPlease (?:retry if you think"
              + " this is a transient or recoverable error|resend your message to try again|try again or create a new session)\\.?");
  private static final Pattern RETRY = Pattern.compile("(?s)\\[Retry \\d+/\\d+] (.+)");
  private static final Pattern MODE = Pattern.compile("\\[MODE_UPDATE] (\\w+)");
  private static final Pattern COMPACTED =
      Pattern.compile("Compaction complete|Compacted conversation history and removed .{1,60}");
  private static final Pattern COMPRESSED =
      Pattern.compile(
          "IMPORTANT: This conversation .{1,300}\\(compressed from: ~?(\\d{1,12}) to ~?(\\d{1,12}) tokens\\)(?s:.*)");

  private final Set<Quirk> quirks;

  Announcements(Set<Quirk> quirks) {
    this.quirks = quirks;
  }

  Optional<String> status(String message) {
    return find(Quirk.STATUS_AS_TEXT, STATUS, message);
  }

  Optional<String> failure(String message) {
    return find(Quirk.STATUS_AS_TEXT, ERROR, message)
        .or(() -> find(Quirk.APOLOGIES_AS_TEXT, APOLOGY, message));
  }

  Optional<String> retry(String thought) {
    return find(Quirk.EVENTS_AS_TEXT, RETRY, thought);
  }

  Optional<String> mode(String message) {
    return find(Quirk.EVENTS_AS_TEXT, MODE, message);
  }

  Optional<ContextCompacted> compaction(String message, JsonNode meta) {
    JsonNode asked = meta.path("contextCompression");
    if (asked.path("phase").asText().equals("done")) {
      return Optional.of(
          new ContextCompacted(
              false, count(asked.path("originalTokenCount")), count(asked.path("newTokenCount"))));
    }
    if (!quirks.contains(Quirk.COMPACTION_AS_TEXT)) {
      return Optional.empty();
    }
    Matcher full = COMPRESSED.matcher(message);
    if (full.matches()) {
      return Optional.of(
          new ContextCompacted(true, Long.valueOf(full.group(1)), Long.valueOf(full.group(2))));
    }
    return COMPACTED.matcher(message).matches()
        ? Optional.of(new ContextCompacted(null, null, null))
        : Optional.empty();
  }

  private Optional<String> find(Quirk quirk, Pattern pattern, String text) {
    return quirks.contains(quirk)
        ? Optional.of(pattern.matcher(text)).filter(Matcher::matches).map(found -> found.group(1))
        : Optional.empty();
  }

  private static @Nullable Long count(JsonNode tokens) {
    return tokens.isIntegralNumber() && tokens.asLong() >= 0 ? tokens.asLong() : null;
  }
}
