package dev.drover.gateway.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.NewSession;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InheritanceTest {
  private static final NewSession CHILD = NewSession.of("bot");
  private static final Settings PARENT =
      Settings.of("boss", true).withDelegation(new Delegation(3, 5));

  private static Inheritance from(String field, Object value) {
    return new Inheritance(Json.with(PARENT, field, value), "host", false);
  }

  private static void assertRefused(Inheritance inheritance, NewSession asked, String why) {
    assertThatThrownBy(() -> inheritance.confine(asked)).hasMessageContaining(why);
  }

  @Test
  void aChildStaysInTheSandboxThatItsParentGotFromItsWorker() {
    Inheritance confined = new Inheritance(PARENT, "bubblewrap", false);

    assertThat(confined.confine(CHILD).sandbox()).isEqualTo("bubblewrap");
    assertRefused(confined, CHILD.withSandbox("host"), "'sandbox'");
    assertThat(from("sandbox", "host").confine(CHILD.withSandbox("container")).sandbox())
        .isEqualTo("container");
  }

  @Test
  void aDirectorysChildMayTakeAWorktreeButAWorktreesChildNeverTheDirectory() {
    Workspace directory = Workspace.directory("/code/app").withSetup("make");
    Workspace worktree = Workspace.worktree("/code/app").withRef("main");

    assertThat(from("workspace", directory).confine(CHILD).workspace()).isEqualTo(directory);
    assertThat(from("workspace", directory).confine(CHILD.withWorkspace(worktree)).workspace())
        .isEqualTo(worktree.withSetup("make"));
    assertRefused(
        from("workspace", worktree),
        CHILD.withWorkspace(Workspace.directory("/code/app")),
        "like its parent's");
    assertRefused(
        from("workspace", directory),
        CHILD.withWorkspace(Workspace.worktree("/code/app/..")),
        "like its parent's");
  }

  @Test
  void aChildClonesOnlyWhatItsParentDidAndWithItsCredential() {
    Workspace clone = Workspace.cloneOf("https://example.com/app.git");
    Inheritance inheritance = from("workspace", clone.withCredential("reader"));

    assertThat(inheritance.confine(CHILD.withWorkspace(clone)).workspace().credential())
        .isEqualTo("reader");
    assertRefused(inheritance, CHILD.withWorkspace(clone.withCredential("writer")), "'credential'");
    assertRefused(
        inheritance,
        CHILD.withWorkspace(Workspace.cloneOf("https://example.com/other.git")),
        "like its parent's");
  }

  @Test
  void aChildAtAnotherRefKeepsItsParentsSubmodulesAndLfs() {
    Workspace clone = Workspace.cloneOf("https://example.com/app.git");
    Workspace parents = clone.withSubmodules(true).withLfs(true);

    assertThat(
            from("workspace", parents)
                .confine(CHILD.withWorkspace(clone.withRef("dev")))
                .workspace())
        .isEqualTo(parents.withRef("dev"));
  }

  @Test
  void approvalsOnlyTighten() {
    assertThat(from("approvals", "edits").confine(CHILD).approvals()).isEqualTo("edits");
    assertThat(from("approvals", "edits").confine(CHILD.withApprovals("deny")).approvals())
        .isEqualTo("deny");
    assertThat(from("approvals", "allow").confine(CHILD.withApprovals("edits")).approvals())
        .isEqualTo("edits");
    assertRefused(
        from("approvals", "read-only"), CHILD.withApprovals("edits"), "'read-only', or 'deny'");
  }

  @Test
  void aBudgetAndASelectorAreHandedDown() {
    Budget budget = new Budget(1000L, null, null);
    Inheritance placed = from("workerSelector", Map.of("zone", "a"));

    assertThat(from("budget", budget).confine(CHILD).budget()).isEqualTo(budget);
    assertRefused(from("budget", budget), CHILD.withBudget(Budget.NONE), "'budget'");
    assertThat(placed.confine(CHILD.withWorkerSelector(Map.of("gpu", "yes"))).workerSelector())
        .isEqualTo(Map.of("zone", "a", "gpu", "yes"));
    assertRefused(placed, CHILD.withWorkerSelector(Map.of("zone", "b")), "'workerSelector.zone'");
  }

  @Test
  void eachGenerationHasLessDepthAndNoMoreChildren() {
    Inheritance inheritance = new Inheritance(PARENT, "host", false);

    assertThat(inheritance.confine(CHILD).delegation()).isNull();
    assertThat(inheritance.confine(CHILD.withDelegation(Delegation.USUAL)).delegation())
        .isEqualTo(new Delegation(2, 5));
    assertRefused(inheritance, CHILD.withDelegation(new Delegation(3, null)), "2 at most");
    assertRefused(inheritance, CHILD.withDelegation(new Delegation(null, 6)), "as its parent, 5");
  }
}
