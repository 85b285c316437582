package dev.drover.launcher.chat;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jline.reader.Parser.ParseContext;
import org.junit.jupiter.api.Test;

class CompletionsTest {
  private static final Map<String, List<String>> WORKSPACE =
      Map.of(
          "",
          List.of(".env", "my docs/", "evil\033[2J", "two\nlines"),
          "my docs",
          List.of("a.md", "b.md"));

  private final CompletableFuture<Void> answered = new CompletableFuture<>();
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final Completions completions =
      new Completions(
          null,
          new WorkspacePaths(
              directory -> {
                asked.add(directory);
                answered.join();
                return List.copyOf(WORKSPACE.get(directory));
              }));

  @Test
  void aSlowWorkspaceIsAskedOnceAndHoldsNothingUp() {
    CompletableFuture<List<String>> first = completions.of("see ", "@my\\ docs/");
    CompletableFuture<List<String>> second = completions.of("/diff ", "my\\ docs/b");
    assertThat(first).isNotDone();

    answered.complete(null);
    assertThat(first.join()).containsExactly("@my\\ docs/a.md", "@my\\ docs/b.md");
    assertThat(second.join()).containsExactly("my\\ docs/b.md");
    assertThat(asked).containsExactly("my docs");
  }

  @Test
  void namesWithControlCharactersAreNotOfferedAndHiddenOnesOnlyOnRequest() {
    answered.complete(null);
    assertThat(completions.of("", "@").join()).containsExactly("@my\\ docs/");
    assertThat(completions.of("", "@.").join()).containsExactly("@.env");
    assertThat(completions.of("", "@unreadable/").join()).isEmpty();
  }

  @Test
  void aWordEndsAtTheCursorAndKnowsNoQuotes() {
    String line = "🚀 don't touch @my\\ docs/a now";
    int cursor = line.codePointCount(0, line.indexOf(" now"));
    assertThat(new WordParser().parse(line, cursor, ParseContext.COMPLETE).word())
        .isEqualTo("@my\\ docs/a");
  }
}
