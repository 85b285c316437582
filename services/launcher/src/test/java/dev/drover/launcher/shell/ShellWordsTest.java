package dev.drover.launcher.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class ShellWordsTest {
  @Test
  void oneWordIsAScript() throws IOException {
    assertThat(printedBy("echo a b | tr ab cd")).isEqualTo("c d\n");
  }

  @Test
  void severalWordsReachTheProgramUnchanged() throws IOException {
    assertThat(printedBy("printf", "[%s]", "a b", "", "it's", "$HOME", "*", "~", ";", "#\n\\"))
        .isEqualTo("[a b][][it's][$HOME][*][~][;][#\n\\]");
  }

  @Test
  void aLeadingAssignmentSetsAVariable() throws IOException {
    assertThat(printedBy("ONE=1", "TWO=a b", "printenv", "TWO")).isEqualTo("a b\n");
  }

  private static String printedBy(String... words) throws IOException {
    Process sh = new ProcessBuilder("sh", "-c", ShellWords.command(List.of(words))).start();
    return new String(sh.getInputStream().readAllBytes(), UTF_8);
  }
}
