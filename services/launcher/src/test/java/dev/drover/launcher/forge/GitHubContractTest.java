package dev.drover.launcher.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.ForgeLogin;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract on a mock of GitHub, and what only GitHub has. */
class GitHubContractTest extends ForgeContract<GitHubMock> {
  @Override
  GitHubMock newSite() {
    return new GitHubMock(vertx);
  }

  @Test
  void theStorageOfLogsNeverGetsTheToken() {
    String commit = site.failJob(List.of("boom", "##[error]Exit code 1.", "Post job cleanup."));

    assertThat(forge.endOfLog(forge.checks(commit).await().get(0), 100).await())
        .contains("boom\n##[error]Exit code 1.");
    assertThat(site.storageLogins).containsExactly("none");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWorkflowsNewRunReplacesItsOldOneButNotAnotherWorkflowsJobOfTheSameName(
      boolean fineGrainedToken) {
    site.hidesCheckRuns = fineGrainedToken;
    String commit = site.push(BRANCH);
    site.runWorkflow(commit, 1, "build", "failure");
    site.runWorkflow(commit, 2, "build", "timed_out");
    site.runWorkflow(commit, 1, "build", "success");
    site.runWorkflow(commit, 3, "docs", "skipped");
    site.runWorkflow(commit, 4, "e2e", null);
    site.status(commit, "jenkins", CheckRun.State.PASSED);

    assertThat(forge.checks(commit).await())
        .extracting(CheckRun::name, CheckRun::state)
        .containsExactlyInAnyOrder(
            tuple("build", CheckRun.State.FAILED),
            tuple("build", CheckRun.State.PASSED),
            tuple("docs", CheckRun.State.NEUTRAL),
            tuple("e2e", CheckRun.State.PENDING),
            tuple("jenkins", CheckRun.State.PASSED));
  }

  @Test
  void anAppIsItsBot() {
    ForgeLogin app =
        new ForgeLogin() {
          @Override
          public String id() {
            return "app";
          }

          @Override
          public Future<String> token() {
            return Future.succeededFuture(site.token());
          }

          @Override
          public Future<Optional<String>> botLogin() {
            return Future.succeededFuture(Optional.of("drover[bot]"));
          }
        };

    assertThat(open(site.repository(), app).self().await().login()).isEqualTo("drover[bot]");
  }
}
