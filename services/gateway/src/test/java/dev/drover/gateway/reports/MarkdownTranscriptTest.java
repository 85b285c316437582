package dev.drover.gateway.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.turns.RandomLog;
import dev.drover.model.session.Prompt;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MarkdownTranscriptTest {
  private static String export(RandomLog log, long bytesOfEach) {
    MarkdownTranscript transcript = new MarkdownTranscript(log.session());
    return log.entries.stream()
            .map(entry -> transcript.of(entry, bytesOfEach))
            .collect(Collectors.joining())
        + transcript.end();
  }

  private static long count(String text, String part) {
    return text.lines().filter(line -> line.contains(part)).count();
  }

  /** {@code ConversationPropertyTest} holds the live reading and a reload to the same story. */
  @Test
  void anExportTellsTheSameStoryAsTheLiveReading() {
    for (long seed = 0; seed < 200; seed++) {
      RandomLog log = new RandomLog(seed);
      String export = export(log, 1);
      List<String> queued =
          log.session().queue().stream()
              .filter(prompt -> !prompt.steering())
              .map(Prompt::text)
              .toList();
      List<String> story = log.story.stream().flatMap(turn -> turn.words().stream()).toList();

      assertThat(RandomLog.wordsIn(export))
          .as("seed %d", seed)
          .isEqualTo(Stream.concat(story.stream(), queued.stream()).toList());
      assertThat(count(export, "The turn ended before this text did."))
          .isEqualTo(log.story.stream().mapToLong(turn -> turn.cutTexts).sum());
      Map.of(
              "cancelled",
              "It was cancelled before it started.",
              "lost",
              "It went away.",
              "interrupted",
              "The turn was interrupted.")
          .forEach(
              (status, sentence) ->
                  assertThat(count(export, sentence))
                      .isEqualTo(
                          log.story.stream().filter(turn -> turn.status.equals(status)).count()));
      log.story.stream()
          .filter(turn -> turn.status.equals("cancelled"))
          .forEach(
              turn -> assertThat(export).contains("## ann (cancelled)\n\n> " + turn.prompt + "\n"));
    }
  }

  @Test
  void turnsThatAreTooLargeToHoldLoseNothing() {
    for (long seed = 0; seed < 50; seed++) {
      RandomLog log = new RandomLog(seed);

      assertThat(RandomLog.wordsIn(export(log, 1 << 20)))
          .hasSameElementsAs(RandomLog.wordsIn(export(log, 1)));
    }
  }
}
