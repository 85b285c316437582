package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsersGitSettingsTest {
  @ParameterizedTest
  @CsvSource({"HOME, .gitconfig", "XDG_CONFIG_HOME, git/config"})
  void areShutOutEvenByAGitThatLacksTheVariableForIt(
      String variable, String file, @TempDir Path home, @TempDir Path directory)
      throws IOException {
    Files.createDirectories(home.resolve("git"));
    Files.writeString(home.resolve(file), "[mine]\nlogin = secret\n");
    List<String> unknownBefore232 = List.of("GIT_CONFIG_GLOBAL");

    try (WorkerDisk disk = new WorkerDisk(directory, "w:1", 1 << 20)) {
      Git git = Git.in(home, disk.commands()).with(variable, home);

      assertThat(git.without(unknownBefore232).ask("config", "mine.login")).contains("secret");
      assertThat(git.withoutUsersSettings().without(unknownBefore232).ask("config", "mine.login"))
          .isEmpty();
    }
  }
}
