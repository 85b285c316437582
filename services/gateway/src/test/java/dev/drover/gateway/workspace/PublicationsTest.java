package dev.drover.gateway.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.control.Scheduler;
import dev.drover.model.Incarnation;
import dev.drover.model.api.Publication;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Publishing beside the services of an earlier release. */
class PublicationsTest {
  private static final Publication PLAIN = new Publication("fix", "Why", true);
  private static final Publication REPLACE = new Publication("fix", "Why", true, true);

  private static Member worker(String id, Format... formats) {
    return new Member(
        Role.WORKER,
        new Incarnation(id, 1),
        Member.Presence.LIVE,
        WorkerReport.of(Map.of(), 1, List.of()),
        null,
        Set.of(formats));
  }

  @Test
  void aRequestWithNoPullRequestKeepsItsFingerprint() {
    assertThat(Json.text(PLAIN))
        .isEqualTo("{\"branch\":\"fix\",\"message\":\"Why\",\"push\":true}");
  }

  @Test
  void aWorkerThatWouldIgnoreReplaceIsNotAsked() {
    Member old = worker("old");
    Member current = worker("new", Format.PUBLISH_2);

    assertThat(Publications.ableWorkers(PLAIN, List.of(old, current)))
        .containsExactly(old, current);
    assertThat(Publications.ableWorkers(REPLACE, List.of(old, current))).containsExactly(current);
    assertThatThrownBy(() -> Publications.ableWorkers(REPLACE, List.of(old)))
        .hasMessageContaining("Worker old runs an earlier release");
  }

  @Test
  void aWorkerThatKnowsNoRebaseIsNotAskedForOne() {
    Member current = worker("new", Format.REBASE_1);
    assertThat(RebaseRules.ableWorkers(List.of(worker("old"), current))).containsExactly(current);
    assertThatThrownBy(() -> RebaseRules.ableWorkers(List.of(worker("old"))))
        .hasMessageContaining("Worker old runs an earlier release");
  }

  @Test
  void aWorkerThatWouldPushAsItselfOrExposeACredentialIsNotAsked() {
    Member old = worker("old");
    Member unsandboxed = worker("new", Format.TEAMS_1);
    Scheduler.Needs none = Scheduler.Needs.of("bot");
    Scheduler.Needs stored = Records.with(none, "formats", Set.of(Format.TEAMS_1));
    assertThat(Publications.ableToSignIn(none, List.of(old))).containsExactly(old);
    assertThat(Publications.ableToSignIn(stored, List.of(old, unsandboxed)))
        .containsExactly(unsandboxed);
    assertThatThrownBy(() -> Publications.ableToSignIn(stored, List.of(old)))
        .hasMessageContaining("Worker old runs an earlier release");
    assertThatThrownBy(
            () ->
                Publications.ableToSignIn(
                    Records.with(stored, "personalGit", true), List.of(unsandboxed)))
        .hasMessageContaining("Worker new has no sandbox");
  }

  /** The JSON is what an idempotency key is checked against, and what a strict gateway binds. */
  @Test
  void aRequestWithoutReplaceIsWrittenAsItWasReleased() {
    assertThat(Json.text(PLAIN))
        .isEqualTo("{\"branch\":\"fix\",\"message\":\"Why\",\"push\":true}");
    assertThat(Json.text(REPLACE)).contains("\"replace\":true");
  }
}
