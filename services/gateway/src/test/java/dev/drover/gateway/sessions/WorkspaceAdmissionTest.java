package dev.drover.gateway.sessions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.log.TestLoop;
import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.WorkerRequest.Reply;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredTeam;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Each worker's id is its answer: {@code yes}, {@code empty}, {@code silent}, or the code that it
 * fails with.
 */
class WorkspaceAdmissionTest {
  private static final Workspace DIRECTORY = Workspace.directory("/code");
  private static final Workspace CLONE = Workspace.cloneOf("https://example.com/app.git");
  private static final String COMMIT = "a".repeat(40);
  private static final String MISSING = "directory_not_found";

  @AutoClose private final TestLoop loop = new TestLoop();
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final WorkerMessenger messenger =
      new WorkerMessenger(loop.context(), this::answer, Duration.ofHours(1));
  private StoredSettings stored = StoredSettings.EMPTY;
  private Duration patience = Duration.ofHours(1);

  @Test
  void aPathIsRefusedOnlyIfEveryWorkerThatCouldRunTheSessionLacksIt() {
    assertThat(verdict(DIRECTORY, live(MISSING))).isEqualTo(MISSING);
    assertThat(verdict(DIRECTORY, live(MISSING), live("silent"), live("yes"))).isEqualTo("ok");
    assertThat(verdict(DIRECTORY, live(MISSING), worker("yes", Presence.LIVE, "other", true)))
        .isEqualTo(MISSING);
  }

  @Test
  void itIsAcceptedIfAWorkerCannotSay() {
    assertThat(verdict(DIRECTORY)).isEqualTo("ok");
    assertThat(verdict(DIRECTORY, live("overloaded"))).isEqualTo("ok");
    assertThat(verdict(DIRECTORY, live(MISSING), worker("away", Presence.LOST, "bot", true)))
        .isEqualTo("ok");
    assertThat(verdict(DIRECTORY, live(MISSING), worker("earlier", Presence.LIVE, "bot", false)))
        .isEqualTo("ok");
    patience = Duration.ofMillis(50);
    assertThat(verdict(DIRECTORY, live(MISSING), live("silent"))).isEqualTo("ok");
    assertThat(asked).doesNotContain("away", "earlier");
  }

  @Test
  void aRemoteIsAskedByOneWorkerUnlessThatOneFails() {
    assertThat(verdict(CLONE, live("yes"), live("git_failed"))).isEqualTo("ok");
    assertThat(asked).containsExactly("yes");
    assertThat(verdict(CLONE, live("git_failed"), live("yes"))).isEqualTo("ok");
    assertThat(verdict(CLONE, live("ref_not_found"), worker("away", Presence.LOST, "bot", true)))
        .isEqualTo("ref_not_found");
  }

  @Test
  void aCredentialIsRefusedIfALiveWorkerLacksItAndNoKnownOneHasIt() {
    Member away = worker("away", Presence.LOST, "bot", true, "hub");
    assertThat(verdict(CLONE.withCredential("hob"), live("yes"), away))
        .isEqualTo("unknown_credential");
    assertThat(verdict(CLONE.withCredential("hub"), live("yes"), away)).isEqualTo("ok");
    assertThat(verdict(CLONE.withCredential("hob"), away)).isEqualTo("ok");
  }

  @Test
  void aStoredCredentialServesItsOwnerOnAWorkerThatKnowsOfSuch() {
    storeCredentialOf("bob");
    assertThat(verdict(CLONE.withCredential("mine"), live("yes"))).isEqualTo("unknown_credential");
    storeCredentialOf("ann");
    assertThat(verdict(CLONE.withCredential("mine"), live("git_failed"))).isEqualTo("git_failed");
    assertThat(verdict(CLONE, worker("earlier", Presence.LIVE, "bot", false), live("git_failed")))
        .isEqualTo("git_failed");
  }

  @Test
  void aTeamThatForbidsTheClustersCredentialsForbidsAWorkersToo() {
    put(
        new StoredTeam(
            Setting.FORMAT,
            Team.of("strict", "ann").requiring(Requirements.NONE.withOwnCredentials(true))));
    assertThat(
            verdict(CLONE.withCredential("hub"), worker("yes", Presence.LIVE, "bot", true, "hub")))
        .isEqualTo("credential_not_allowed");
  }

  @Test
  void aForkKeepsTheNameOfACredentialOnlyIfWhoeverForksHasOne() {
    storeCredentialOf("ann");
    WorkspaceAdmission admission = admissionOf(worker("yes", Presence.LIVE, "bot", true, "hub"));
    BiFunction<String, String, String> kept =
        (name, user) -> {
          Lineage original =
              new Lineage(SessionId.random(), PromptId.random(), new CheckpointId(1, 1), null);
          Settings fork = settingsOf(CLONE).asFork(original, CLONE.withCredential(name));
          return admission.withOwnCredential(fork, user).workspace().credential();
        };
    assertThat(kept.apply("mine", "ann")).isEqualTo("mine");
    assertThat(kept.apply("mine", "bob")).isNull();
    assertThat(kept.apply("hub", "bob")).isEqualTo("hub");
  }

  @Test
  void twoOwnersShareNoAnswer() {
    WorkspaceAdmission admission = admissionOf(live("yes"));
    loop.await(
        () ->
            Future.all(
                admission.check(settingsOf(CLONE), "ann"),
                admission.check(settingsOf(CLONE), "bob")));
    assertThat(asked).hasSize(2);
  }

  @Test
  void scratchAsksNobodyAndABatchAsksOnce() {
    assertThat(verdict(Workspace.SCRATCH, live(MISSING))).isEqualTo("ok");
    WorkspaceAdmission admission = admissionOf(live("yes"));
    loop.await(
        () ->
            Future.all(
                Stream.generate(() -> admission.check(settingsOf(DIRECTORY), "ann"))
                    .limit(100)
                    .toList()));
    assertThat(asked).containsExactly("yes");
  }

  @Test
  void theStartCommitComesFromTheFirstWorkerThatFindsIt() {
    assertThat(start(CLONE, live("git_failed"), live("yes"), live("overloaded"))).isEqualTo(COMMIT);
    assertThat(asked).containsExactly("git_failed", "yes");
    assertThat(start(CLONE, live("empty"))).isEqualTo("none");
    assertThat(start(DIRECTORY, live("yes"))).isEqualTo("none");
    assertThat(start(Workspace.SCRATCH)).isEqualTo("none");
  }

  @Test
  void aStartIsRefusedOnlyIfNoWorkerMayYetFindIt() {
    Workspace worktree = Workspace.worktree("/code");
    Member away = worker("away", Presence.LOST, "bot", true);
    assertThat(start(CLONE, live("ref_not_found"), away)).isEqualTo("ref_not_found");
    assertThat(start(CLONE.withCredential("hob"), live("yes"))).isEqualTo("unknown_credential");
    assertThat(start(CLONE, away)).isEqualTo("no_workers");
    assertThat(start(CLONE, live("timeout"), live("git_failed"))).isEqualTo("worker_unreachable");
    assertThat(start(worktree, live(MISSING), away)).isEqualTo("worker_unreachable");
    assertThat(start(worktree, worker("earlier", Presence.LIVE, "bot", false)))
        .isEqualTo("upgrade_required");
  }

  private String start(Workspace workspace, Member... workers) {
    return loop.await(
        () ->
            admissionOf(workers)
                .startCommitOf(settingsOf(workspace), "ann")
                .map(commit -> commit.orElse("none"))
                .otherwise(refusal -> Problem.of(refusal).code()));
  }

  private void storeCredentialOf(String owner) {
    StoredSecret.Name name = StoredSecret.Name.ofGitCredential("mine", owner, null);
    put(
        StoredSecret.of(name, false, new byte[1], Keyring.NONE.withNewKey(), stored)
            .withGit(new GitLogin("https://example.com", null)));
  }

  private void put(Setting setting) {
    stored = stored.with(Map.of(setting.key(), setting), stored.position() + 1);
  }

  private String verdict(Workspace workspace, Member... workers) {
    return loop.await(
        () ->
            admissionOf(workers)
                .check(settingsOf(workspace), "ann")
                .map("ok")
                .otherwise(refusal -> Problem.of(refusal).code()));
  }

  private WorkspaceAdmission admissionOf(Member... workers) {
    return new WorkspaceAdmission(
        loop.context().owner(),
        () -> new Fleet(List.of(workers), 1),
        () -> stored,
        messenger,
        patience);
  }

  private CompletableFuture<?> answer(String worker, String id, byte[] request) {
    asked.add(worker);
    Reply reply =
        switch (worker) {
          case "yes" -> Reply.of(id, COMMIT);
          case "empty" -> Reply.of(id, null);
          default -> Reply.failed(id, new DroverException(worker, "No."));
        };
    if (!worker.equals("silent")) {
      loop.context().runOnContext(later -> messenger.onReply(reply));
    }
    return CompletableFuture.completedFuture(0);
  }

  private static Settings settingsOf(Workspace workspace) {
    return Json.with(Settings.of("bot", true), "workspace", workspace);
  }

  private static Member live(String id) {
    return worker(id, Presence.LIVE, "bot", true);
  }

  private static Member worker(
      String id, Presence presence, String agent, boolean upgraded, String... credentials) {
    WorkerReport.AgentOffer offer =
        new WorkerReport.AgentOffer(
            agent,
            agent,
            "test",
            List.of(),
            List.of(),
            null,
            AgentAbout.PLAIN,
            WorkerReport.Cli.NONE);
    WorkerReport report =
        new WorkerReport(
            Map.of(),
            1,
            List.of(offer),
            List.of(),
            List.of(credentials),
            Map.of(),
            List.of(),
            Json.with(WorkerReport.WorkerSetup.BARE, "takesPersonal", upgraded));
    return new Member(
        Role.WORKER,
        new Incarnation(id, 1),
        presence,
        report,
        null,
        upgraded ? Set.of(Format.REQUESTS_2, Format.TEAMS_1, Format.FIND_START_1) : Set.of());
  }
}
