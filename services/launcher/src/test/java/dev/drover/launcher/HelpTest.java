package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class HelpTest {
  private final CommandLine drover = Main.drover();

  @Test
  void everyCommandIsInExactlyOneGroup() {
    assertThat(CommandGroups.ALL.stream().flatMap(group -> group.commands().stream()))
        .as("Name each command in CommandGroups")
        .containsExactlyInAnyOrderElementsOf(drover.getSubcommands().keySet());
  }

  @Test
  void theHelpListsThemUnderTheirHeadings() {
    String help = drover.getUsageMessage(CommandLine.Help.Ansi.OFF);
    assertThat(help)
        .containsSubsequence(
            "Work with an agent:",
            "\n  run ",
            "Steer a session:",
            "\n  stop ",
            "Run a cluster:",
            "\n  workers ")
        .doesNotContain("Commands:");
    assertThat(help.lines()).allMatch(line -> line.length() <= 100);
  }

  @Test
  void aCommandListsOnlyItsOwnSubcommands() {
    assertThat(drover.getSubcommands().get("workers").getUsageMessage(CommandLine.Help.Ansi.OFF))
        .contains("Commands:", "undrain")
        .doesNotContain("Run a cluster");
  }
}
