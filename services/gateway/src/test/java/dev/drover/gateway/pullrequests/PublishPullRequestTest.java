package dev.drover.gateway.pullrequests;

import static dev.drover.gateway.pullrequests.PullRequestCluster.BRANCH;
import static dev.drover.gateway.pullrequests.PullRequestCluster.CLONE;
import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.OwnText;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.model.SessionId;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.event.Check;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishPullRequestTest {
  private static final PullRequestOptions PLAIN =
      new PullRequestOptions(null, null, null, false, false);
  private static final PullRequestOptions FOLLOW =
      new PullRequestOptions(null, null, null, false, true);

  @AutoClose private PullRequestCluster cluster;

  @BeforeEach
  void start(@TempDir Path directory) {
    cluster = new PullRequestCluster(directory, 2);
  }

  @Test
  void itHasTheSummaryTheCheckTheCostAndALink() {
    SessionId id = cluster.session(CLONE + ",'verify':{'command':'make test'}");
    cluster.api.run(ANN, "prompt", "{'session':'%s','text':'Once more.'}", id);
    cluster.settle();
    cluster.agentEnds(
        id,
        new TurnCompleted(
            TurnStatus.SUCCEEDED,
            "Tax is rounded.",
            null,
            null,
            null,
            false,
            null,
            Check.exited(0, "ok")));

    WorkspacePublished done =
        cluster.publish(id, new PullRequestOptions(null, null, null, true, false), "k");

    PullRequest opened = cluster.onForge();
    assertThat(done.pullRequest()).isEqualTo(new PullRequestLink(opened.url(), 1));
    assertThat(List.of(opened.title(), opened.base(), opened.head(), opened.draft()))
        .containsExactly("Fix the cart", "main", "c1", true);
    assertThat(opened.body())
        .contains(
            "> Tax is rounded.",
            "**Check:** passed",
            "$0.2500",
            "(https://drover.test/sessions/" + id + ")",
            "Closes #7")
        .doesNotContain("Latest change");
    assertThat(OwnText.keyOf(opened.body())).isPresent();
    assertThat(cluster.all(id, WorkspacePublished.class)).containsExactly(done);
    assertThat(cluster.view(id).followed()).isFalse();
  }

  @Test
  void itsBaseIsTheBranchThatTheSessionStartedFrom() {
    cluster.publish(
        cluster.session("'workspace':{'kind':'worktree','path':'/code','ref':'release'}"),
        PLAIN,
        null);

    assertThat(cluster.onForge().base()).isEqualTo("release");
  }

  @Test
  void aLaterPublishUpdatesItAndKeepsWhatPeopleHaveDone() {
    SessionId id = cluster.session(CLONE);
    PullRequestOptions titled = new PullRequestOptions("Add tax", null, null, false, false);
    cluster.publish(id, titled, "one");
    cluster.forge.update(
        1,
        "Add VAT",
        ("Read this first.\n\n" + cluster.onForge().body() + "\n\nTested on staging.")
            .replace("\n", "\r\n"));
    cluster.branches.personPushes(BRANCH, "ritas");
    cluster.api.run(ANN, "prompt", "{'session':'%s','text':'Round it.'}", id);
    cluster.settle();
    cluster.agentFixes(id, "It is rounded.");

    assertThat(cluster.publish(id, titled, "two").commit()).isEqualTo("c2");

    assertThat(cluster.onForge().title()).isEqualTo("Add VAT");
    assertThat(cluster.onForge().body())
        .containsSubsequence(
            "Read this first.",
            "The total now includes tax.",
            "It is rounded.",
            "$0.5000",
            "Tested on staging.");
    assertThat(OwnText.keyOf(cluster.onForge().body())).isPresent();

    cluster.publish(
        id, new PullRequestOptions("Round tax", "My own words.", null, false, false), "three");
    assertThat(cluster.onForge().title()).isEqualTo("Round tax");
    assertThat(cluster.onForge().body())
        .contains("My own words.", "Tested on staging.")
        .doesNotContain("includes tax", "It is rounded.");
  }

  @Test
  void nothingIsPushedToAnothersPullRequestOrToTheBase() {
    SessionId id = cluster.session(CLONE);
    assertThatThrownBy(
            () ->
                cluster.publish(id, new PullRequestOptions(null, null, BRANCH, false, false), null))
        .hasMessageContaining("would be merged into");
    cluster.forge.open(
        new PullRequest.Proposal(
            BRANCH, "main", "Theirs", OwnText.marked("", "session/other"), false));

    assertThatThrownBy(() -> cluster.publish(id, PLAIN, null))
        .hasMessageContaining("this session did not open");
    assertThat(cluster.branches.pushed).isEmpty();

    cluster.forge.close(1);
    assertThat(cluster.publish(id, PLAIN, null).pullRequest().number()).isEqualTo(2);
  }

  @Test
  void oneThatWasMergedOrClosedIsNotUsedAgain() {
    SessionId id = cluster.session(CLONE);
    WorkspacePublished first = cluster.publish(id, PLAIN, "one");
    cluster.branches.edit();

    cluster.forge.close(1);
    assertThatThrownBy(() -> cluster.publish(id, PLAIN, "two"))
        .hasMessageContaining("has been closed");
    cluster.forge.merge(1);
    assertThatThrownBy(() -> cluster.publish(id, PLAIN, "two"))
        .hasMessageContaining("has been merged");
    assertThat(cluster.publish(id, PLAIN, "one")).isEqualTo(first);
    assertThat(cluster.branches.pushed).containsExactly("c1");
  }

  @Test
  void aForgeThatRefusesTheCredentialIsFoundBeforeThePush() {
    SessionId id = cluster.session(CLONE);
    cluster.forge.failAll(ForgeException.refused("Bad credentials."));

    assertThatThrownBy(() -> cluster.publish(id, PLAIN, null)).hasMessage("Bad credentials.");
    assertThat(cluster.branches.pushed).isEmpty();
  }

  @Test
  void aRepeatFindsThePullRequestWhoseAnswerWasLost() {
    SessionId id = cluster.session(CLONE);
    cluster.forge.loseNextAnswer("open");

    assertThatThrownBy(() -> cluster.publish(id, PLAIN, "k"))
        .matches(ErrorCode.FORGE_UNAVAILABLE::matches)
        .hasMessageStartingWith("Pushed c1 to the branch 'fix'");

    assertThat(cluster.publish(id, PLAIN, "k").pullRequest().url())
        .isEqualTo(cluster.onForge().url());
    assertThat(cluster.forge.calls()).containsOnlyOnce("open");
  }

  @Test
  void ofTwoGatewaysAtOnceOneOpensIt() {
    SessionId id = cluster.session(CLONE);

    List<WorkspacePublished> results =
        cluster.rig.loop.await(
            () ->
                Future.all(
                        cluster.gateways.stream()
                            .map(gateway -> cluster.startPublish(gateway, id, FOLLOW, "k"))
                            .toList())
                    .map(all -> all.<WorkspacePublished>list()));

    assertThat(cluster.forge.calls()).containsOnlyOnce("open");
    assertThat(results).hasSize(2).containsOnly(cluster.all(id, WorkspacePublished.class).get(0));
    assertThat(cluster.all(id, WorkspacePublished.class)).hasSize(1);
  }

  @Test
  void aStoppedSessionOpensOneAndRemembersItsKeyButIsNotFollowed() {
    SessionId id = cluster.session(CLONE);
    cluster.api.run(ANN, "stop", "{'session':'%s'}", id);
    cluster.settle();
    assertThatThrownBy(() -> cluster.publish(id, FOLLOW, null)).hasMessageContaining("Fork it");

    WorkspacePublished done = cluster.publish(id, PLAIN, "k");
    cluster.forge.merge(1);
    cluster.restartGateways();

    assertThat(cluster.publish(id, PLAIN, "k")).isEqualTo(done);
    assertThatThrownBy(() -> cluster.publish(id, FOLLOW, "k"))
        .matches(ErrorCode.KEY_REUSED::matches);
    assertThat(cluster.view(id).url()).isEqualTo(done.pullRequest().url());
  }

  @Test
  void whatCannotWorkIsRefusedWithItsCause() {
    SessionId id = cluster.session(CLONE);
    assertThatThrownBy(
            () ->
                cluster.publish(
                    id, new PullRequestOptions("Two\nlines", null, null, false, false), null))
        .hasMessageContaining("'pullRequest.title' must be one line");
    assertThatThrownBy(
            () -> cluster.publish(cluster.session("'workspace':{'kind':'scratch'}"), PLAIN, null))
        .hasMessageContaining("scratch");
    assertThat(cluster.forge.calls()).isEmpty();
  }

  @Test
  void theRecordsGoSomeTimeAfterTheirSession() {
    SessionId kept = cluster.session(CLONE);
    cluster.publish(kept, PLAIN, null);
    cluster.forge.close(1);
    SessionId gone = cluster.session(CLONE);
    cluster.publish(gone, FOLLOW, null);
    cluster.poll();
    cluster.api.run(ANN, "stop", "{'session':'%s'}", gone);
    cluster.settle();
    cluster.api.run(ANN, "delete", "{'session':'%s'}", gone);
    cluster.poll();

    cluster.pass(PullRequestUpkeep.PERIOD);

    assertThat(cluster.storedKeys()).isNotEmpty().allMatch(key -> key.startsWith(kept + "/"));
  }
}
