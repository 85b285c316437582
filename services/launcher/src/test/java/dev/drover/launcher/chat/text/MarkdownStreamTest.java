package dev.drover.launcher.chat.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.jline.utils.AttributedString;
import org.junit.jupiter.api.Test;

class MarkdownStreamTest {
  private static final List<String> LINES =
      List.of(
          "",
          "",
          "",
          "plain words",
          "**bold** and `code`",
          "# Head",
          "#tag",
          "- item",
          "  - nested",
          "  more",
          "1. one",
          "> quote",
          "```",
          "~~~",
          "| a | b |",
          "|---|---|",
          "---",
          "    code");

  private static List<AttributedString> streamed(String source, int pieceChars, int width) {
    MarkdownStream stream = new MarkdownStream();
    List<AttributedString> rows = new ArrayList<>();
    for (int start = 0; start < source.length(); start += pieceChars) {
      stream.add(source.substring(start, Math.min(source.length(), start + pieceChars)));
      rows.addAll(stream.takeSettled(width));
    }
    rows.addAll(stream.takeAll(width));
    return rows;
  }

  private static String textOf(List<AttributedString> rows) {
    return rows.stream().map(row -> row + "\n").collect(Collectors.joining());
  }

  private static String shown(String source, int width) {
    return textOf(streamed(source, source.length(), width));
  }

  @Test
  void blocksAreWrappedUnderTheirMarksAndCodeIsLeftAlone() {
    String source =
        """
        # Plan

        9. Read the **whole** file, and then think
           - about `it`
        10. Write

        > Said someone who had a lot to say

        ```sh
        cat __init__.py | grep '*a*' | sort | uniq -c
        ```
        """;
    assertThat(shown(source, 24))
        .isEqualTo(
            """
            Plan

            9. Read the whole file,
               and then think
               • about it
            10. Write

            │ Said someone who had a
            │ lot to say

            cat __init__.py | grep '*a*' | sort | uniq -c
            """);
  }

  @Test
  void aTableThatDoesNotFitBecomesAList() {
    String table = "| File | Why |\n|---|---|\n| 日本.md | It was too long |\n";
    assertThat(shown(table, 80))
        .isEqualTo("File     Why\n" + "─".repeat(24) + "\n日本.md  It was too long\n");
    assertThat(shown(table, 23)).isEqualTo("• File: 日本.md\n  Why: It was too long\n");
  }

  @Test
  void aTableThatIsOutOfShapeStaysAsWritten() {
    for (String table : List.of("| a |\n|---|\n| b | c |\n", "|\n|---|---|\n")) {
      assertThat(shown(table, 80)).isEqualTo(table);
    }
  }

  @Test
  void nothingIsHiddenAndNothingActsOnTheTerminal() {
    assertThat(
            shown(
                "[safe](http://evil) <b>x</b> __init__.py &#27;[2J \033]0;t\007\rz\n\n<!-- note -->\n\n[a]: /b",
                80))
        .isEqualTo(
            "safe (http://evil) <b>x</b> __init__.py ␛[2J ␛]0;t␇␍z\n\n<!-- note -->\n\n[a]: /b\n");
  }

  @Test
  void stylesReachTheTerminalAndDrawingsKeepTheirLines() {
    assertThat(streamed("**b** ├─\n```diff\n-a\n+b\n```", 1, 80).stream().map(Rows::ansi))
        .containsExactly("\033[1mb\033[0m ├─", "\033[31m-a\033[0m", "\033[32m+b\033[0m");
  }

  @Test
  void anOpenBlockIsShownAtOnceAndItsFinishedLinesAreSettled() {
    MarkdownStream stream = new MarkdownStream();
    stream.add("Intro\n```\none\ntw");
    assertThat(textOf(stream.takeSettled(80))).isEqualTo("Intro\none\n");
    assertThat(textOf(stream.open(80))).isEqualTo("tw\n");

    assertThat(textOf(stream.takeAll(80))).isEqualTo("tw\n");
    stream.add("# still code\n");
    assertThat(textOf(stream.takeSettled(80))).isEqualTo("# still code\n");
  }

  @Test
  void howTheTextIsCutIntoPiecesMakesNoDifference() {
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      List<String> lines = random.ints(8, 0, LINES.size()).mapToObj(LINES::get).toList();
      String source = String.join("\n", lines) + "\n";
      assertThat(textOf(streamed(source, 1 + random.nextInt(12), 40)))
          .as(source)
          .isEqualTo(textOf(new MarkdownBlocks(lines).rows(40, false, false)));
    }
  }

  @Test
  void whatIsOpenStaysSmallAndDeepNestingIsText() {
    MarkdownStream stream = new MarkdownStream();
    stream.add("word ".repeat(10_000));
    assertThat(stream.takeSettled(80)).isNotEmpty();
    assertThat(stream.open(80)).isEmpty();

    assertThat(shown(">".repeat(15_000) + " deep", 80)).contains("deep");
    assertThat(shown("*".repeat(7000) + "deep" + "*".repeat(7000), 80)).contains("deep");
    assertThat(shown("![".repeat(2000) + "deep" + "](a)".repeat(2000), 80)).contains("deep");
  }
}
