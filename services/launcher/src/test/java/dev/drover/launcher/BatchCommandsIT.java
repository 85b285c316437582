package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of batches and races, as a user types them. */
class BatchCommandsIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure(
                Mock.configuration(
                    """
                    shell: {protocol: oneshot, command: [sh]}""",
                    ""));
    sh(
        "git init -q . && git -c user.name=t -c user.email=t@example.com commit -qm first --allow-empty");
    server = machine.serve();
  }

  private static String sh(String script) {
    return machine.exec("sh", "-c", script).succeeds().strip();
  }

  /** The words are split at spaces, and the prompt is one more. */
  private static Program drover(String words, String... prompt) {
    return machine.drover(
        Stream.concat(Stream.of(words.split(" ")), Stream.of(prompt)).toArray(String[]::new));
  }

  @Test
  void aTrialIsResumedCancelledAndRetriedAndOnlyItsOwnerSeesIt() {
    Path gate = machine.home.resolve("gate");
    Machine.write(
        machine.home.resolve("items"),
        """
        {"key": "=first", "prompt": "echo one >file"}\r
        {"key": "second", "prompt": "test -e %s || sleep 600"}\r
        """
            .formatted(gate));

    Program trial = drover("batch --items ~/items --agent shell --trial 1 --branch b");
    assertThat(trial.succeeds())
        .containsPattern("(?s)=first +shell +succeeded.*second +shell +held");
    String id = trial.awaitPrinted("drover batches resume (\\S+)");
    assertThat(sh("git show b--first:file")).isEqualTo("one");
    assertThat(drover("sessions").succeeds()).doesNotContain("echo one");
    assertThat(drover("sessions --batches").succeeds()).contains("echo one");
    assertThatThrownBy(() -> server.as("bob", UserRole.MEMBER).client.batches().cancel(id))
        .hasFieldOrPropertyWithValue("code", "batch_not_found");

    Program resumed = drover("batches resume --wait --csv " + id.substring(2, 8));
    resumed.awaitPrinted("1/2: ");
    drover("batches cancel " + id).succeeds();
    assertThat(resumed.exitCode()).isOne();
    assertThat(resumed.out())
        .containsSubsequence("key,", "\r\n\"'=first\",", "succeeded", "\r\nsecond,", "cancelled");

    Machine.write(gate, "");
    String report = drover("batches retry --wait --json " + id).succeeds();
    assertThat(Json.read(report.getBytes(UTF_8), BatchView.class).items())
        .extracting(BatchItem::status)
        .containsOnly(BatchItem.Status.SUCCEEDED);
  }

  @Test
  void aRefusalNamesTheFileAndTheLines() {
    Program batch = drover("batch --repos - --agent shell true").type("# ours\r\n.\r\n\r\n./\r\n");

    assertThat(batch.refusal(1)).containsSubsequence("drover: stdin, line 4: ", "stdin, line 2");
    Machine.write(machine.home.resolve("s.json"), "{\"type\": \"objec\"}");
    assertThat(drover("batch --repo . --agent shell --schema ../s.json true").refusal(1))
        .contains("s.json: The schema is wrong at");
  }

  @Test
  void theWinnerOfARaceIsKeptOnceAndADeniedAgentIsPlain() {
    Machine.write(machine.work.resolve("draft"), "not committed");

    Program race =
        drover(
            "race --agents mock,shell --attempts 1 --verify ./won",
            "echo true >won; chmod +x won # RUN: touch x");

    assertThat(race.succeeds())
        .containsPattern("(?s)DENIED.*\n1 +shell +succeeded +passed.*\n2 +mock +failed +failed");
    assertThat(race.err())
        .contains("has uncommitted changes", "Without --approvals", "1 task had requests denied");
    String keep = race.awaitPrinted("shell wins.*: drover (.*)");
    String commit = drover(keep).succeeds().strip();
    assertThat(sh("git ls-tree --name-only " + commit)).isEqualTo("won");
    assertThat(drover(keep).succeeds().strip()).isEqualTo(commit);
    assertThat(drover(keep + " --session").succeeds())
        .startsWith("s_")
        .isEqualTo(drover(keep + " --session").succeeds());
  }

  @Test
  void workWhoseBranchIsTakenIsPublishedToAnotherWithNoSecondRun() {
    sh("git branch taken");
    Program batch = drover("batch --repo . --agent shell --branch taken/x", "echo $$ >file");
    assertThat(batch.exitCode()).isOne();
    String id = batch.awaitPrinted("drover batches retry (\\S+) --branch");

    String report = drover("batches retry --wait --json --branch free " + id).succeeds();
    BatchItem item = Json.read(report.getBytes(UTF_8), BatchView.class).items().get(0);
    assertThat(item.runs()).isOne();
    assertThat(item.published().commit()).isEqualTo(sh("git rev-parse free"));
  }
}
