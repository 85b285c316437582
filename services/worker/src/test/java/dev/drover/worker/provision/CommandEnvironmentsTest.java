package dev.drover.worker.provision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.SessionId;
import dev.drover.model.event.Settings;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Personal variables never reach a command that the worker runs outside a sandbox. */
class CommandEnvironmentsTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final SessionOwner ANN = new SessionOwner("ann", null);

  @AutoClose private SessionWorker worker;

  @BeforeEach
  void start(@TempDir Path directory) {
    worker = new SessionWorker(directory, "w");
    for (String name : List.of("BOT_KEY", "GH_TOKEN")) {
      worker.bot.store(
          new StoredSecret.Name("bot", null, false, name, "ann", false), "personal-" + name);
    }
  }

  @Test
  void besideASandboxOnlyTheCommandsInItGetThem() {
    CommandRunner commands =
        worker.workspaces.newCommandRunner(
            () ->
                worker.sessions.commandEnvironmentOf(
                    SESSION,
                    ANN,
                    SessionWorker.settings("{'sandbox':'bubblewrap'}"),
                    Secrets.NONE));

    assertThat(commands.environment())
        .containsEntry("BOT_KEY", "personal-BOT_KEY")
        .containsEntry("GH_TOKEN", "personal-GH_TOKEN");
    assertImpersonal(commands.unconfined().environment());
  }

  @Test
  void withNoSandboxOnlyTheAgentGetsThem() {
    Settings onHost = SessionWorker.settings("{}");

    assertThat(worker.sessions.provide(SESSION, ANN, onHost).environment())
        .containsEntry("GH_TOKEN", "personal-GH_TOKEN");
    assertImpersonal(
        worker.sessions.commandEnvironmentOf(SESSION, ANN, onHost, Secrets.NONE).environment());
  }

  private static void assertImpersonal(Map<String, String> environment) {
    assertThat(environment).containsEntry("BOT_KEY", "the-clusters-key");
    assertThat(environment.values()).noneMatch(value -> value.contains("personal-"));
  }
}
