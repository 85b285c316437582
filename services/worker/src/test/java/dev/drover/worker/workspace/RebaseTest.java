package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static dev.drover.model.event.Workspace.Kind.WORKTREE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.model.api.RebaseResult;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rebase that meets no conflict, and those that are refused. */
@Tag("slow")
class RebaseTest extends RebaseFixture {
  private static final String COMMIT = "echo work >work; git add .; git commit -qm work";

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void commitsAndUncommittedWorkArriveAsTheyWereOnAnyWorker(Workspace.Kind kind) {
    start(kind);
    turn(
        COMMIT
            + """
             --author 'Zoë <z@example.com>' --date '@1000000000 +0200'
            git commit -q --allow-empty -m marker
            echo staged >staged; git add staged; echo edit >>a.txt; rm b.txt; echo new >new""");
    String own = "git status -s; git log -2 --format='%an %ad %s'";
    String before = asAgent(own);
    upstream("echo theirs >theirs");
    String users = asUser(STATE);

    assertThat(rebase())
        .isEqualTo(
            new RebaseResult(
                kind == CLONE ? "origin/main" : "main",
                tipOf("main"),
                List.of(),
                true,
                null,
                null));
    assertThat(asAgent(own)).isEqualTo(before);
    assertThat(asUser(STATE)).isEqualTo(users);
    assertThat(ownChanges()).containsExactly("a.txt", "b.txt", "new", "staged", "work");
    assertThat(rebase().changed()).isFalse();

    moveTo("second", checkpoint);
    assertThat(asAgent(LOG + "; cat theirs")).isEqualTo("marker\nwork\nupstream\nfirst\ntheirs\n");
    assertThat(asAgent(own)).isEqualTo(before);
    upstream("echo more >more");
    rebase();
    turn("git fsck");
    moveTo("third", checkpoint);
    assertThat(ownChanges()).containsExactly("a.txt", "b.txt", "new", "staged", "work");
    assertThat(asAgent(LOG)).isEqualTo("marker\nwork\nupstream\nupstream\nfirst\n");
    assertThat(worker.events).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo work >work", COMMIT})
  void whatWasPublishedBeforeNeedsReplacing(String work) {
    start(CLONE);
    turn(work);
    publish(PUSH);
    upstream("echo theirs >theirs");
    rebase();

    assertThat(refusal(PUSH)).contains("--replace");
    publish(REPLACE_AND_PUSH);
    assertThat(atOrigin("git rev-parse fix~").strip()).isEqualTo(tipOf("main"));
    assertThat(addedAtOrigin()).containsExactly("theirs", "work");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void whatARewriteOfTheBaseDroppedIsGone(Workspace.Kind kind) {
    upstream("echo key >leak");
    start(kind);
    turn(COMMIT);
    upstream("git reset -q --hard HEAD~; echo clean >clean");

    assertThat(rebase().conflicts()).isEmpty();
    assertThat(asAgent("test ! -e leak; " + LOG)).isEqualTo("work\nupstream\nfirst\n");
    assertThat(ownChanges()).containsExactly("work");

    asUser("git reset -q --hard HEAD~; git push -qf origin main");
    rebase();
    assertThat(asAgent(LOG)).isEqualTo("work\nfirst\n");
    assertThat(ownChanges()).containsExactly("work");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void ontoNamesABranchATagOrACommit(Workspace.Kind kind) {
    start(kind);
    turn(COMMIT);
    asUser(
        """
        git checkout -qb release; echo r >r; git add .; git commit -qm release
        git checkout -q --detach; echo t >t; git add .; git commit -qm tagged; git tag -am v1 v1
        git checkout -q main; git push -q origin release v1""");
    upstream("echo theirs >theirs");

    rebase("origin/release");
    assertThat(asAgent(LOG)).isEqualTo("work\nrelease\nfirst\n");
    assertThat(ownChanges()).containsExactly("work");
    rebase("v1");
    assertThat(asAgent(LOG)).isEqualTo("work\ntagged\nrelease\nfirst\n");
    rebase(tipOf("main").substring(0, 12));
    assertThat(asAgent(LOG)).isEqualTo("work\nupstream\nfirst\n");

    assertThat(refusalOf(() -> rebase("nope"))).startsWith("ref_not_found").contains("'nope'");
    assertThat(refusalOf(() -> rebase("main~1"))).startsWith("invalid_request");
    asUser("echo private >a.txt; git stash -q");
    assertThat(refusalOf(() -> rebase("stash"))).startsWith("ref_not_found");
  }

  @Test
  void workThatTheBaseHasTakenUpAndChangedIsNoConflict() {
    start(CLONE);
    turn(COMMIT + "; echo loose >loose");
    publish(PUSH);
    upstream("git pull -q origin fix; echo better >work; echo tight >loose");
    turn("echo more >more");

    assertThat(rebase().conflicts()).isEmpty();
    assertThat(asAgent("git status -s; cat work loose")).isEqualTo("?? more\nbetter\ntight\n");
  }

  @Test
  void pickedCommitsAndMergesAreLeftOut() {
    start(WORKTREE);
    turn(COMMIT);
    upstream("echo theirs >theirs");
    turn("git merge -q --no-edit main; echo own >own; git add .; git commit -qm own");
    upstream("echo changed >theirs");
    upstream("echo work >work");

    assertThat(rebase().conflicts()).isEmpty();
    assertThat(asAgent("git status -s; git log --format=%s main..; cat theirs"))
        .isEqualTo("own\nchanged\n");
  }

  @Test
  void aShallowRepositoryIsRebasedAcrossItsGap() {
    upstream("echo old >old");
    Path full = user;
    user = full.resolveSibling("shallow");
    worker.sh(full, "git clone -q --depth 1 \"file://$(dirname \"$PWD\")/origin.git\" ../shallow");
    start(WORKTREE);
    turn(COMMIT);
    moveTo("second", checkpoint);
    asColleague("main", THEIRS + "; echo more >more; git add .; git commit -qm more");
    asUser("git fetch -q --depth 1");

    assertThat(rebase("origin/main").conflicts()).isEmpty();
    assertThat(asAgent("git fsck 2>/dev/null >&2; cat theirs; " + LOG))
        .isEqualTo("theirs\nwork\nmore\n");
    moveTo("third", checkpoint);
    assertThat(asAgent("git fsck 2>/dev/null >&2; cat theirs; " + LOG))
        .isEqualTo("theirs\nwork\nmore\n");
    assertThat(ownChanges()).containsExactly("work");
  }

  @Test
  void ignoredFilesInTheWayAndAnAgentsOwnRebaseAreRefused() {
    start(CLONE);
    turn(COMMIT + "; echo secret >ignored");
    upstream("echo theirs >ignored; git add -f ignored; echo theirs >work");
    assertThat(refusalOf(this::rebase)).startsWith("conflict").contains("'ignored'", "be lost");

    asAgent("rm ignored; git rebase -q origin/main || true");
    assertThat(refusalOf(this::rebase)).contains("a rebase");

    asAgent("git rebase --abort");
    assertThat(refusalOf(this::abort)).contains("none to give up");
    activity = AgentActivity.WORKING;
    assertThat(refusalOf(this::rebase)).contains("A turn is running");
  }

  @Test
  void aMoveOfASubmoduleThatIsCheckedOutIsRefused() {
    start(CLONE);
    turn(
        "git -c protocol.file.allow=always submodule -q add '%s' lib; git commit -qm lib; git push -q"
            .formatted(origin));
    asColleague(
        "main",
        "git update-index --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm bump");

    assertThat(refusalOf(this::rebase)).contains("moves the submodule 'lib'");
  }

  @Test
  void aRebaseThatCannotBeSavedIsTakenBack() {
    start(CLONE);
    turn(COMMIT + "; echo mine >a.txt");
    upstream("echo theirs >a.txt; echo theirs >theirs");
    worker.sh(directory, "touch blobs/sessions/s_1/merges");

    assertThat(refusalOf(this::rebase)).isNotEqualTo("done");
    assertThat(ownChanges()).containsExactly("a.txt", "work");
  }

  @Test
  void aCancelEitherChangesNothingOrComesTooLate() {
    start(CLONE);
    turn(COMMIT);
    upstream("echo theirs >theirs");

    assertThat(refusalOf(() -> rebaseCancelledAt("hash-object -t commit")))
        .startsWith("interrupted");
    assertThat(rebaseCancelledAt("drover rebase (start)").changed()).isTrue();
    assertThat(asAgent("git status -s; " + LOG)).isEqualTo("work\nupstream\nfirst\n");
  }

  /** A git in front of the real one waits at those arguments until the request is cancelled. */
  private RebaseResult rebaseCancelledAt(String arguments) {
    Path bin = Disk.emptyDirectory(directory.resolve("bin"));
    worker.sh(
        bin,
        """
        real=$(which git)
        cat >git <<EOF
        #!/bin/sh
        case "\\$*" in *'%s'*) touch '$PWD/reached'; until test -e '$PWD/go'; do sleep 0.05; done;; esac
        exec $real "\\$@"
        EOF
        chmod +x git"""
            .formatted(arguments));
    String path = worker.variables.get("PATH");
    worker.variables.put("PATH", bin + ":" + path);
    CommandRunner commands = worker.commands();
    CompletableFuture<Object> result =
        worker.workspaces.submit(
            WorkerDisk.SESSION,
            commands,
            requests ->
                requests.answer(
                    new WorkerRequest.Rebase(
                        WorkerDisk.siteOf(workspace, checkpoint), null, false)));
    await().until(() -> Files.exists(bin.resolve("reached")));
    worker.variables.put("PATH", path);
    commands.cancel();
    worker.sh(bin, "touch go");
    try {
      return (RebaseResult) result.join();
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }
}
