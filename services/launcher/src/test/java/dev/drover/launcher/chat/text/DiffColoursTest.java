package dev.drover.launcher.chat.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DiffColoursTest {
  @Test
  void aLineOfAHunkIsNeverTakenForAHeader() {
    String patch =
        "diff --git a/a b/a\nindex 1..2\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n same\n--- sql\n+++ i\ndiff --git a/b b/b\n--- a/b\n";
    assertThat(DiffColours.of(patch))
        .extracting(StyledLine::style)
        .containsExactly(
            Style.BOLD,
            Style.DIM,
            Style.BOLD,
            Style.BOLD,
            Style.ACCENT,
            Style.PLAIN,
            Style.BAD,
            Style.GOOD,
            Style.BOLD,
            Style.BOLD);
  }

  @Test
  void aHeaderShowsANameInUtf8AsItIs() {
    assertThat(
            DiffColours.of(
                "--- \"a/caf\\351\"\n+++ \"b/caf\\303\\251\"\n@@ -1 +1 @@\n+\\303\\251\n"))
        .extracting(StyledLine::text)
        .containsExactly("--- \"a/caf\\351\"", "+++ \"b/café\"", "@@ -1 +1 @@", "+\\303\\251");
  }

  @Test
  void aFilesControlCharactersStayText() {
    assertThat(DiffColours.of("+a\r-b\033[2J$1\n"))
        .extracting(StyledLine::painted)
        .containsExactly("\033[32m+a␍-b␛[2J$1\033[0m");
  }

  @Test
  void onlyTheHunksOfARequestAreColouredAsADiff() {
    assertThat(DiffColours.ofRequest("? Allow rm\n  -rf\n  @@ -1 +1 @@\n  -a\n  +b\n  Warning: no"))
        .extracting(StyledLine::style)
        .containsExactly(
            Style.WARNING, Style.WARNING, Style.ACCENT, Style.BAD, Style.GOOD, Style.WARNING);
  }
}
