package dev.drover.launcher.forge;

import static dev.drover.launcher.forge.ForgeSite.Person.BOT;
import static dev.drover.launcher.forge.ForgeSite.Person.READER;
import static dev.drover.launcher.forge.ForgeSite.Person.STRANGER;
import static dev.drover.launcher.forge.ForgeSite.Person.WRITER;
import static dev.drover.launcher.forge.ForgeSite.Person.WRITER_BY_GROUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.forge.OwnText;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.PullRequest.Mergeability;
import dev.drover.gateway.forge.PullRequest.Proposal;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.gateway.forge.rest.ForgeClients;
import dev.drover.launcher.forge.ForgeSite.Person;
import dev.drover.launcher.rig.Eventually;
import dev.drover.model.Ids;
import dev.drover.model.api.ForgeKind;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What the client of every forge promises. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ForgeContract<S extends ForgeSite> {
  /** Has characters that mean something in a path and in a query. */
  static final String BRANCH = "drover/fix-#7+ü&x";

  /** More than a page of any forge. */
  private static final int MANY = 105;

  final Vertx vertx = Vertx.vertx();
  S site;
  Forge forge;
  private ForgeClients clients;
  private volatile Instant now = Instant.now();

  abstract S newSite();

  @BeforeAll
  void makeClients() {
    clients = new ForgeClients(vertx.getOrCreateContext(), () -> now);
  }

  @BeforeEach
  void makeRepository() {
    site = newSite();
    forge = open(site.token());
  }

  @AfterAll
  void closeClients() {
    clients.close();
    vertx.close().await();
  }

  Forge open(String token) {
    return open(site.repository(), ForgeLogin.ofToken(Ids.digest(token), token));
  }

  Forge open(Repository repository, ForgeLogin login) {
    return clients.open(site.kind(), repository, null, login);
  }

  PullRequest propose(String branch, boolean draft) {
    site.push(branch);
    return forge.open(new Proposal(branch, "main", "Fix it", "Why: 日本語 🚀", draft)).await();
  }

  List<String> texts(Future<List<Comment>> comments) {
    return comments.await().stream().map(Comment::text).toList();
  }

  @Test
  void itKnowsItsOwnAccountAndTheDefaultBranch() {
    assertThat(forge.self().await()).isEqualTo(site.account(BOT));
    assertThat(forge.defaultBranch().await()).isEqualTo("main");
  }

  @Test
  void onlyThoseWhoCanPushMayWrite() {
    assertThat(Person.values())
        .filteredOn(person -> forge.mayWrite(site.account(person)).await())
        .containsExactly(BOT, WRITER, WRITER_BY_GROUP);
    assertThat(forge.mayWrite(new Account(987_654, "nobody")).await()).isFalse();
    assertThat(forge.mayWrite(new Account(987_654, WRITER.login())).await())
        .as("The login's earlier owner")
        .isFalse();
  }

  @Test
  void aPullRequestIsOpenedOnceAndFoundByItsBranch() {
    String commit = site.push(BRANCH);
    site.proposeFromFork(BRANCH);
    assertThat(forge.pullRequestFrom(BRANCH).await()).isEmpty();

    Proposal proposal = new Proposal(BRANCH, "main", "Fix it", "Why: 日本語 🚀", false);
    PullRequest opened = forge.open(proposal).await();

    assertThat(opened)
        .usingRecursiveComparison()
        .ignoringFields("number", "url", "mergeability")
        .isEqualTo(
            new PullRequest(
                0,
                "",
                PullRequest.State.OPEN,
                false,
                site.account(BOT),
                "Fix it",
                "Why: 日本語 🚀",
                BRANCH,
                commit,
                "main",
                Mergeability.UNKNOWN));
    assertThat(opened.url()).startsWith(site.repository().url()).endsWith("/" + opened.number());
    assertThat(forge.open(proposal).await().number()).isEqualTo(opened.number());
    assertThat(forge.pullRequestFrom(BRANCH).await())
        .map(PullRequest::number)
        .contains(opened.number());
    String next = site.push(BRANCH);
    assertThat(forge.pullRequest(opened.number()).await().head()).isEqualTo(next);
  }

  @Test
  void opensAtTheSameMomentLeaveOnePullRequest() {
    site.push(BRANCH);
    Proposal proposal = new Proposal(BRANCH, "main", "Fix it", "", false);

    List<PullRequest> opened =
        Future.all(Stream.generate(() -> forge.open(proposal)).limit(4).toList()).await().list();

    long number = opened.get(0).number();
    assertThat(opened).map(PullRequest::number).containsOnly(number);
    site.merge(number);
    PullRequest last = forge.pullRequestFrom(BRANCH).await().orElseThrow();
    assertThat(last.number()).isEqualTo(number);
    assertThat(last.state()).isEqualTo(PullRequest.State.MERGED);
  }

  @Test
  void anOpenPullRequestGoesBeforeAClosedOne() {
    long first = propose(BRANCH, false).number();
    site.close(first);
    assertThat(forge.pullRequestFrom(BRANCH).await())
        .map(PullRequest::state)
        .contains(PullRequest.State.CLOSED);

    long second = propose(BRANCH, false).number();

    assertThat(second).isNotEqualTo(first);
    assertThat(forge.pullRequestFrom(BRANCH).await()).map(PullRequest::number).contains(second);
  }

  @Test
  void aDraftStaysADraftWhenItIsUpdated() {
    PullRequest draft = propose(BRANCH, true);
    assertThat(draft.draft()).isTrue();
    assertThat(draft.title()).isEqualTo("Fix it");

    forge.update(draft.number(), "Fix it well", "More").await();

    assertThat(forge.pullRequest(draft.number()).await())
        .returns(true, PullRequest::draft)
        .returns("Fix it well", PullRequest::title)
        .returns("More", PullRequest::body);
    now = now.plusSeconds(60);
    assertThat(forge.pullRequest(draft.number()).await().mergeability())
        .isNotEqualTo(Mergeability.CONFLICTING);
  }

  @Test
  void aLongTitleAndBodyAreCutAndKeepDroversMark() {
    site.push(BRANCH);
    String body = OwnText.marked("x".repeat(100_000), "summary");

    PullRequest opened =
        forge.open(new Proposal(BRANCH, "main", "Long\n".repeat(100), body, true)).await();

    assertThat(opened.title()).startsWith("Long Long").endsWith("…");
    assertThat(OwnText.keyOf(opened.body())).contains("summary");
  }

  @Test
  void aConflictWithTheBaseIsSeen() {
    long number = propose(BRANCH, false).number();
    awaitMergeability(number, Mergeability.CLEAN);

    site.conflictWith(number);

    awaitMergeability(number, Mergeability.CONFLICTING);
  }

  private void awaitMergeability(long number, Mergeability wanted) {
    Eventually.holds(
        () -> forge.pullRequest(number).await().toString(),
        () -> {
          now = now.plusSeconds(5);
          return forge.pullRequest(number).await().mergeability() == wanted;
        });
  }

  @Test
  void commentsArePostedListedAndDeleted() {
    Subject issue = Subject.issue(site.issue());
    Subject pull = Subject.pullRequest(propose(BRANCH, false).number());
    site.say(issue, STRANGER, "Me too");
    Comment posted = forge.comment(issue, "Done").await();
    forge.comment(pull, "Elsewhere").await();

    assertThat(forge.comments(issue).await())
        .extracting(Comment::author, Comment::text)
        .containsExactly(tuple(site.account(STRANGER), "Me too"), tuple(site.account(BOT), "Done"));
    assertThat(forge.comments(issue).await()).last().isEqualTo(posted);

    forge.delete(issue, posted).await();
    forge.delete(issue, posted).await();

    assertThat(texts(forge.comments(issue))).containsExactly("Me too");
    assertThat(texts(forge.comments(pull))).containsExactly("Elsewhere");
  }

  @Test
  void twoGatewaysThatCommentAtOnceLeaveOneComment() {
    Subject issue = Subject.issue(site.issue());

    Future.all(
            OwnText.commentOnce(forge, issue, "run/1", "Done"),
            OwnText.commentOnce(forge, issue, "run/1", "Done"))
        .await();

    assertThat(texts(forge.comments(issue))).containsExactly(OwnText.marked("Done", "run/1"));
  }

  @Test
  void whatDroverWritesIsNeverACommand() {
    String text = "/merge\n\nSee\n/usr/bin/env\n/close now";
    site.push(BRANCH);
    long number = forge.open(new Proposal(BRANCH, "main", "Fix it", text, false)).await().number();

    forge.update(number, "Fix it", text).await();
    forge.comment(Subject.pullRequest(number), text).await();
    forge.comment(Subject.pullRequest(number), "A\n\r/mer\rge\r\nB").await();

    assertThat(forge.pullRequest(number).await())
        .returns(PullRequest.State.OPEN, PullRequest::state)
        .returns(text, PullRequest::body);
    assertThat(texts(forge.feedback(number))).first().isEqualTo(text);
  }

  @Test
  void feedbackHasRemarksReviewsAndLineCommentsButNothingUnsent() {
    long number = propose(BRANCH, false).number();
    site.push(BRANCH);
    site.say(Subject.pullRequest(number), READER, "Nice");
    site.review(number, WRITER, "Not yet", "Rename this");
    site.beginReview(number, WRITER_BY_GROUP, "Unsent", "Unsent too");
    site.beginReview(number, BOT, "Unsent, by the token's owner", "Unsent too");

    List<Comment> feedback = forge.feedback(number).await();

    assertThat(feedback)
        .extracting(Comment::author, Comment::text)
        .containsExactlyInAnyOrder(
            tuple(site.account(READER), "Nice"),
            tuple(site.account(WRITER), "Not yet"),
            tuple(site.account(WRITER), "Rename this"));
    assertThat(feedback).map(Comment::id).doesNotHaveDuplicates();
    assertThat(feedback)
        .filteredOn(comment -> comment.place() != null)
        .extracting(Comment::text, each -> each.place().path(), each -> each.place().line())
        .containsExactly(tuple("Rename this", "notes.txt", 2));
    assertThat(feedback)
        .filteredOn(comment -> comment.text().equals("Not yet"))
        .map(Comment::kind)
        .containsExactly(
            site.kind() == ForgeKind.GITLAB ? Comment.Kind.REMARK : Comment.Kind.CHANGE_REQUEST);
    assertThat(texts(forge.comments(Subject.pullRequest(number)))).doesNotContain("Rename this");
    assertThat(forge.feedback(number).await()).isEqualTo(feedback);
  }

  @Test
  void listsAreWholeAlsoWhenTheyGrowPastAFullPage() {
    PullRequest pull = propose(BRANCH, false);
    Subject issue = Subject.issue(site.issue());
    List<String> names = IntStream.range(0, MANY).mapToObj(i -> "n" + i).toList();

    for (String name : names) {
      site.say(issue, WRITER, name);
      site.status(pull.head(), name, CheckRun.State.PASSED);
      if (names.indexOf(name) > 96) {
        assertThat(texts(forge.comments(issue))).last().isEqualTo(name);
      }
    }

    assertThat(texts(forge.comments(issue))).isEqualTo(names);
    assertThat(forge.checks(pull.head()).await())
        .map(CheckRun::name)
        .containsExactlyInAnyOrderElementsOf(names);
  }

  @Test
  void onlyTheLatestRunOfEachCheckCounts() {
    String commit = site.push(BRANCH);
    assertThat(forge.checks(commit).await()).isEmpty();
    site.status(commit, "lint", CheckRun.State.PENDING);
    site.status(commit, "test", CheckRun.State.FAILED);
    List<CheckRun> first = forge.checks(commit).await();

    site.status(commit, "lint", CheckRun.State.PASSED);
    site.status(commit, "test", CheckRun.State.FAILED);
    List<CheckRun> second = forge.checks(commit).await();

    assertThat(first)
        .extracting(CheckRun::name, CheckRun::state)
        .containsExactlyInAnyOrder(
            tuple("lint", CheckRun.State.PENDING), tuple("test", CheckRun.State.FAILED));
    assertThat(second)
        .extracting(CheckRun::name, CheckRun::state)
        .containsExactlyInAnyOrder(
            tuple("lint", CheckRun.State.PASSED), tuple("test", CheckRun.State.FAILED));
    assertThat(second)
        .map(CheckRun::id)
        .doesNotContainAnyElementsOf(first.stream().map(CheckRun::id).toList());
    assertThat(forge.endOfLog(second.get(0), 100).await()).isEmpty();
  }

  @Test
  void aFailedJobGivesTheEndOfItsLogAsPlainText() {
    List<String> log = new ArrayList<>(Collections.nCopies(2000, "noise ".repeat(100)));
    log.addAll(List.of("\033[31mFAIL\033[0m naïve.test", "expected 5"));
    String commit = site.failJob(log);
    Forge reader = open(site.tokenForLogs());

    List<CheckRun> checks = reader.checks(commit).await();

    assertThat(checks).map(CheckRun::state).containsExactly(CheckRun.State.FAILED);
    assertThat(checks.get(0).url()).startsWith(site.repository().url());
    assertThat(reader.endOfLog(checks.get(0), 32).await())
        .contains("noise\nFAIL naïve.test\nexpected 5");
  }

  @Test
  void aRenamedRepositoryIsReachedByItsOldName() {
    site.push(BRANCH);
    site.rename();

    long number = forge.open(new Proposal(BRANCH, "main", "Fix it", "", false)).await().number();
    forge.comment(Subject.pullRequest(number), "Moved").await();

    assertThat(forge.pullRequestFrom(BRANCH).await()).map(PullRequest::number).contains(number);
    assertThat(texts(forge.feedback(number))).containsExactly("Moved");
  }

  @Test
  void aRefusalNamesItsCauseAndNeverTheToken() {
    Forge elsewhere =
        open(
            new Repository(site.repository().server(), "acme/none"),
            ForgeLogin.ofToken("bot", site.token()));

    assertThatThrownBy(() -> open("wrong-token").self().await())
        .isInstanceOf(ForgeException.class)
        .hasMessageContaining("wrong or has expired")
        .hasMessageNotContaining("wrong-token");
    assertThatThrownBy(() -> elsewhere.mayWrite(site.account(WRITER)).await())
        .isInstanceOf(ForgeException.class)
        .hasMessageContaining("acme/none exists")
        .hasMessageNotContaining(site.token());
    assertThatThrownBy(() -> forge.open(new Proposal("unpushed", "main", "T", "", false)).await())
        .isInstanceOf(ForgeException.class)
        .hasMessageContaining("POST");
  }
}
