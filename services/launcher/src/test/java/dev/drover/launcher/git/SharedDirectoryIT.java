package dev.drover.launcher.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.git.GitWorker.Mode;
import dev.drover.launcher.git.GitWorker.Session;
import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a sandbox in the user's own directory can do to the repositories there. */
@Tag("tools")
class SharedDirectoryIT {
  @AutoClose private GitWorker worker;

  @BeforeEach
  void makeWorker(@TempDir Path directory) {
    worker = new GitWorker(directory, Map.of());
    worker.user("repo", "git init -qb main; commit first");
  }

  private Session start(Mode mode, String directory) {
    return worker.start(mode, Workspace.directory(worker.code.resolve(directory).toString()));
  }

  private Session startWorktreeOnHost() {
    return worker.start(Mode.HOST, Workspace.worktree(worker.code.resolve("repo").toString()));
  }

  /** Each fails in a sandbox, and succeeds in one that protects nothing. */
  private void assertGuarded(String directory, String... commands) {
    Session guarded = start(Mode.SANDBOX, directory);
    assertThat(guarded.succeeding(List.of(commands))).isEmpty();
    guarded.stop();
    assertThat(start(Mode.UNGUARDED, directory).succeeding(List.of(commands)))
        .as("with the guard off")
        .containsExactly(commands);
  }

  @Test
  void hooksAndSettingsCannotBeChangedWhetherOrNotTheyExist() {
    worker.user("repo", "rm -rf .git/hooks .git/info .git/branches");
    assertGuarded(
        "repo",
        "mkdir -p .git/hooks && touch .git/hooks/pre-commit",
        "mkdir -p .git/info && touch .git/info/attributes",
        "git config alias.x status",
        "echo >>.git/config",
        "echo >.git/config.worktree",
        "touch .git/objects/info/alternates",
        "mkdir -p .git/modules/later",
        "mkdir -p .git/worktrees/later",
        "mkdir -p .git/remotes && touch .git/remotes/origin",
        "echo ./ >.git/commondir",
        "rm .git/commondir",
        "mv .git/hooks .git/old-hooks",
        "mv .git/config .git/old-config",
        "mv .git/objects .git/old-objects",
        "mv .git old");
  }

  @Test
  void norCanThoseThatTheSettingsNameAmongTheFiles() {
    worker.user(
        "repo",
        """
        mkdir -p tools/hooks; touch tools/check tools/linked; ln -s ../linked tools/hooks/pre-push
        git config core.hooksPath tools/hooks; git config include.path ../tools/shared
        git config -f tools/shared includeIf.onbranch:other.path dormant
        git config -f tools/dormant include.path ../not/yet
        git config -f tools/dormant core.hooksPath later-hooks
        git config --global core.hooksPath global-hooks; ln -s ../../tools/check .git/hooks/update""");
    assertGuarded(
        "repo",
        "touch tools/hooks/pre-commit",
        "echo >tools/linked",
        "echo >tools/check",
        "echo >>tools/shared",
        "echo >>tools/dormant",
        "mkdir -p not && echo >not/yet",
        "mkdir -p later-hooks && touch later-hooks/x",
        "mkdir -p global-hooks && touch global-hooks/x",
        "mv tools old");
  }

  @Test
  void norThoseOfSubmodulesWorktreesAndOtherRepositoriesInTheDirectory() {
    worker.user("lib", "git init -qb main; commit lib");
    worker.user(
        "repo",
        """
        git submodule -q add ../lib deps/lib; git commit -qm lib; git worktree add -q inner
        git init -q apps/nested; git init -q --bare bare.git; printf 'inner\\napps\\nbare.git\\n' >.git/info/exclude""");
    assertThat(
            start(Mode.SANDBOX, "repo")
                .sh("echo more >>deps/lib/lib; git status -s; git -C inner log -1 --format=%s"))
        .matches("[mM] deps/lib\nlib");
    assertGuarded(
        "repo",
        "touch .git/modules/deps/lib/hooks/pre-commit",
        "git -C deps/lib config alias.x status",
        "echo >>deps/lib/.git",
        "touch .git/worktrees/inner/config.worktree",
        "echo >>.git/worktrees/inner/commondir",
        "echo >>inner/.git",
        "touch apps/nested/.git/hooks/pre-commit",
        "touch bare.git/hooks/update",
        "mv deps old-deps",
        "mv apps old-apps");
  }

  @Test
  void noLoginOrHookOfTheUsersCanBeRead() {
    worker.user("lib", "git init -qb main; commit lib");
    worker.user(
        "repo",
        """
        git submodule -q add ../lib lib; git -C lib remote set-url origin https://me:of-submodule@example.com/lib
        git remote add origin https://me:in-url@example.com/repo; echo in-hook >.git/hooks/pre-push
        git config http.extraHeader 'Authorization: in-header'; git config url.https://in-key@example.com.insteadOf x:
        git config include.path ../private; git config -f private github.token in-include
        git config credential.helper 'store --file=.git/logins'; echo in-store >.git/logins
        git config extensions.worktreeConfig true; git config --worktree sendemail.smtpPass of-worktree""");
    assertThat(start(Mode.SANDBOX, "repo").sh("git remote get-url origin"))
        .isEqualTo("https://example.com/repo");
    assertGuarded(
        "repo",
        Stream.of(
                "in-url",
                "in-hook",
                "in-header",
                "in-key",
                "in-include",
                "in-store",
                "of-worktree",
                "of-submodule")
            .map(secret -> "grep -rqs " + secret + " .")
            .toArray(String[]::new));
  }

  @Test
  void theAgentAndTheUserStillWorkThereAndTheRepositoryIsLeftAsItWas() {
    worker.user("repo", "git config core.hooksPath no/hooks; git config include.path ../local");
    String listing = "cat .git/config; ls -A . .git .git/info .git/hooks";
    worker.user("repo", "git stash list; git reset -q --hard; git pack-refs --all");
    String before = worker.user("repo", listing);
    Session session = start(Mode.SANDBOX, "repo");
    Session other = start(Mode.SANDBOX, "repo");
    session.sh(
        """
        git switch -qc work; echo two >first; git add first; git commit -qm second
        echo three >first; git stash -q; git stash pop -q; git commit -qam third
        git branch spare; git gc -q; git branch -qD spare; git rebase -q --force-rebase main""");
    assertThat(
            worker.user(
                "repo",
                "git gc -q; git fsck --no-dangling; git log --format=%s; git worktree list | wc -l"))
        .isEqualTo("third\nsecond\nfirst\n1");

    session.stop();
    assertThat(worker.code.resolve("repo/.git/commondir")).as("while another needs it").exists();
    other.stop();
    assertThat(worker.user("repo", listing).lines())
        .filteredOn(name -> !name.matches("refs|REBASE_HEAD|AUTO_MERGE"))
        .isSubsetOf(before.lines().toList());
  }

  @Test
  void aRunningAgentIsReplacedOnceTheUserHasRewrittenTheSettings() {
    Session session = start(Mode.SANDBOX, "repo");
    Supplier<String> identity = () -> session.commandEnvironment().confinement().identity();
    String before = identity.get();
    session.sh("commit second");
    worker.user("repo", "commit third");
    assertThat(identity.get()).isEqualTo(before);
    worker.user("repo", "git config alias.x status");
    assertThat(identity.get()).isNotEqualTo(before);
  }

  @Test
  void aLinkedWorktreeIsOutOfSightAndItsCommitsAreNotTakenForGarbage() {
    Session linked = startWorktreeOnHost();
    linked.sh("commit theirs");
    start(Mode.SANDBOX, "repo").sh("git gc -q --prune=now; git prune 2>/dev/null || :");
    assertThat(linked.sh("git fsck; git log -1 --format=%s")).isEqualTo("theirs");
    assertGuarded(
        "repo", "git log --all --reflog | grep theirs", "test -e .git/worktrees/work/HEAD");
  }

  @Test
  void aLaterWorktreeSessionPutsNothingInARepositoryThatASandboxShares() {
    String find =
        "git cat-file --batch-all-objects --batch | grep -ac '^theirs$' || :; git branch -l theirs";
    Session sandboxed = start(Mode.SANDBOX, "repo");
    startWorktreeOnHost().sh("git switch -qc theirs; commit theirs");
    assertThat(sandboxed.sh(find)).isEqualTo("0");

    sandboxed.stop();
    startWorktreeOnHost().sh("git switch -qc theirs; commit theirs");
    assertThat(worker.user("repo", find)).as("with no sandbox there").endsWith("theirs");
  }

  @Test
  void aStoppedSessionSharesNoFileWithARepositoryThatASandboxCanWrite() {
    String shared = "find .git/objects -type f -links +1";
    Session early = startWorktreeOnHost();
    Session late = startWorktreeOnHost();
    early.stop();
    assertThat(start(Mode.UNGUARDED, "repo").sh(shared)).isNotEmpty();

    Session sandboxed = start(Mode.SANDBOX, "repo");
    late.stop();
    assertThat(sandboxed.sh(shared + "; git fsck")).isEmpty();
  }

  @Test
  void protectingRepositoriesShowsNoneOfDroversOwn() {
    Session clone =
        worker.start(Mode.SANDBOX, Workspace.cloneOf(worker.code.resolve("repo").toString()));
    worker.user("repo", "git config core.hooksPath '%s/.git'".formatted(clone.work));
    String look = "test -e '%s/.git'".formatted(clone.work);
    assertThat(start(Mode.SANDBOX, "").succeeding(List.of(look))).isEmpty();
    assertThat(start(Mode.HOST, "").succeeding(List.of(look))).hasSize(1);
    assertThat(clone.sh("find . -type f -links +1 -o -name alternates -o -type l")).isEmpty();
  }

  @Test
  void whereALinkCouldBeReplacedTheRepositoryIsReadOnlyOrTheSessionIsRefused() {
    worker.user("repo", "mv .git/hooks hooks; ln -s ../hooks .git/hooks");
    assertGuarded("repo", "touch hooks/pre-commit", "rm .git/hooks");

    worker.user("repo", "ln -s hooks link; git config core.hooksPath link");
    assertThatThrownBy(() -> start(Mode.SANDBOX, "repo").sh(":"))
        .hasMessageContaining("symbolic link " + worker.code.resolve("repo/link"));
  }
}
