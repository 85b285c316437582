package dev.drover.launcher.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.chat.text.StyledLine;
import java.util.List;
import org.junit.jupiter.api.Test;

class TypedLinesTest {
  private static List<String> shown(String patch) {
    return TypedLines.shown(patch.getBytes(UTF_8)).stream().map(StyledLine::text).toList();
  }

  @Test
  void aDiffLeavesOutBinaryDataAndSaysWhereItStops() {
    assertThat(
            shown("diff --git a/a b/a\nGIT binary patch\nliteral 4\nLcmZ\n\ndiff --git a/b b/b\n"))
        .containsExactly("diff --git a/a b/a", "GIT binary patch", "diff --git a/b b/b");
    assertThat(shown("+a\n".repeat(5000)))
        .hasSize(2001)
        .last()
        .asString()
        .contains("There is more");
    assertThat(shown("")).containsExactly("Nothing has changed.");
  }
}
