package dev.drover.launcher.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.forge.CheckRun;
import org.junit.jupiter.api.Test;

/** The contract on a mock of GitLab, and what only GitLab has. */
class GitLabContractTest extends ForgeContract<GitLabMock> {
  @Override
  GitLabMock newSite() {
    return new GitLabMock(vertx);
  }

  @Test
  void aJobThatMayFailOrWaitsForAPersonGivesNoVerdict() {
    String commit = site.push(BRANCH);
    site.job(commit, "flaky", "failed", true);
    site.job(commit, "approve", "manual", false);
    site.job(commit, "deploy", "created", false);
    site.job(commit, "test", "running", false);
    assertThat(forge.checks(commit).await())
        .filteredOn(check -> check.state() == CheckRun.State.PENDING)
        .map(CheckRun::name)
        .containsExactly("deploy", "test");

    site.job(commit, "test", "success", false);

    assertThat(forge.checks(commit).await())
        .extracting(CheckRun::name, CheckRun::state)
        .containsExactly(
            tuple("flaky", CheckRun.State.NEUTRAL),
            tuple("approve", CheckRun.State.NEUTRAL),
            tuple("deploy", CheckRun.State.NEUTRAL),
            tuple("test", CheckRun.State.PASSED));
  }

  @Test
  void aPipelineForTheMergedResultCountsOnlyForTheCommitThatItMerged() {
    String commit = propose(BRANCH, false).head();
    site.job(site.tryMerge(commit), "test", "failed", false);

    assertThat(forge.checks(commit).await())
        .map(CheckRun::state)
        .containsExactly(CheckRun.State.FAILED);
    assertThat(forge.checks(site.push(BRANCH)).await()).isEmpty();
  }

  @Test
  void aPipelineWithAnInvalidFileIsAFailedCheck() {
    String commit = site.push(BRANCH);
    site.failPipelineWithNoJob(commit);

    assertThat(forge.checks(commit).await())
        .extracting(CheckRun::name, CheckRun::state)
        .containsExactly(tuple("pipeline", CheckRun.State.FAILED));
  }

  @Test
  void anInternalNoteIsNoFeedback() {
    long number = propose(BRANCH, false).number();
    site.note("merge_requests/" + number, ForgeSite.Person.WRITER, "Secret").put("internal", true);

    assertThat(forge.feedback(number).await()).isEmpty();
  }
}
