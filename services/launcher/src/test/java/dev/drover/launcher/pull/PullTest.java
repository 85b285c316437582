package dev.drover.launcher.pull;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.git.GitWorker;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.redact.Secrets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a pull does to a checkout, with real git on both sides. */
@Tag("slow")
class PullTest extends PullFixture {
  @Test
  void commitsComeAsCommitsAndTheRestUncommittedEachTime() {
    start();
    agent(
        "commit one; echo edit >>a; rm b; mkdir new; echo x >'new/naïve file'; chmod +x dir/c; ln -s a link; echo out >x.log");
    String objects = agent("find .git -type f | sort");

    assertThat(pull())
        .contains("main is now at", "1 new commit", " one", "Wrote 5 files and deleted 1");
    assertSameAsSession("mine");
    assertThat(mine.resolve("x.log")).doesNotExist();
    assertThat(agent("find .git -type f | sort")).isEqualTo(objects);
    assertThat(pull()).startsWith("No file has changed");

    agent("commit two; rm -r new dir; echo file >dir; rm a; mkdir a; echo in >a/in; echo back >b");
    pull();
    assertSameAsSession("mine");
    assertThat(mine.resolve("new")).doesNotExist();
    user("git fsck --strict");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "echo mine >a | echo theirs >a | a",
        "rm a | echo theirs >a | a",
        "echo mine >a | rm a | a",
        "chmod +x a | echo theirs >a | a",
        "echo mine >new | commit new | new",
        "echo mine >x.log | echo theirs >x.log; git add -f x.log | x.log",
        "echo mine >dir/x.log | rm -r dir; echo file >dir | dir/x.log",
        "echo mine >new | mkdir new; echo theirs >new/file | new",
        "echo mine >a; git update-index --assume-unchanged a | echo theirs >a | a",
        "echo staged >a; git add a; echo a >a | echo theirs >a; git commit -qam a | a",
      })
  void theUsersOwnChangesAreNeverOverwritten(String users, String agents, String path) {
    start();
    agent("echo other >b; " + agents);
    user(users);

    assertThat(refusal()).contains("overwrite your own changes to:\n  " + path + "\n");
  }

  @Test
  void theUsersOtherChangesStayStagedOrNot() {
    start();
    agent("echo first >new");
    pull();
    user("echo mine >>new; echo staged >b; git add b; echo mine >dir/c");
    agent("echo theirs >a; git commit -qam a");

    assertThat(pull())
        .contains("Your own changes stay, as the session has nothing new there:\n  new");
    assertThat(user("git status --porcelain; cat a new"))
        .isEqualTo("M  b\n M dir/c\n?? new\ntheirs\nfirst\nmine");
  }

  @Test
  void whatWasImportedGivesWayUnlessTheUserHasChangedItSince() {
    start();
    String uploaded = "echo up >a; echo up >new; echo up >same; rm b; ln -s a link";
    agent(
        uploaded
            + "; git add -A; git commit -qm theirs; echo later >a; echo later >b; rm new; ln -sf b link");
    String head = user(uploaded + "; git add new; git rev-parse HEAD");
    assertThat(refusal()).contains("\n  a\n");

    imported(new ImportManifest.Git(head, head, "main"), List.of("b"));
    user("echo since >a; echo since >same");
    assertThat(refusal()).contains("changes to:\n  a\nMove");

    user("echo up >a");
    assertThat(pull()).contains("nothing new there:\n  same");
    user("echo up >same");
    assertSameAsSession("mine");
  }

  @Test
  void anImportedDirectoryWithNoRepositoryGetsTheFilesAndNoRepository() {
    cwd = "plain";
    start(GitWorker.Mode.HOST, Workspace.SCRATCH);
    String uploaded = "echo up >a; echo up >new; echo up >same; ln -s a link";
    agent(uploaded + "; echo later >a; rm new");
    user(uploaded + "; echo mine >private");
    assertThat(refusal()).contains("Git finds no checkout here");

    imported(null, List.of());
    pull();
    agent("git init -q; commit one");
    assertThat(pull()).contains("it has only the files");
    assertThat(user("ls -A; cat a")).isEqualTo("a\nlink\none\nprivate\nsame\nlater");
  }

  @Test
  void aFileThatTheUserHasTakenOutOfTheIndexIsTheirOwn() {
    start();
    String uploaded = "echo up >a; echo up >new; echo up >same; ln -s a link";
    agent(uploaded + "; rm b");
    String head =
        user(uploaded + "; git rm -q --cached b; echo b >.git/info/exclude; git rev-parse HEAD");
    imported(new ImportManifest.Git(head, head, "main"), List.of("b"));

    pull();
    assertThat(mine.resolve("b")).hasContent("b");

    agent("echo theirs >b");
    assertThat(refusal()).contains("changes to:\n  b\n");

    agent("rm b; git commit -qam gone");
    pull();
    assertThat(mine.resolve("b")).hasContent("b");
  }

  @Test
  void aFileThatTheSessionStillHasStaysHoweverItIsIgnored() {
    start();
    agent("mkdir notes own; for f in notes/a notes/gone own/a own/.gitignore; do echo x >$f; done");
    pull();
    agent(
        """
        printf '%s\\n' /notes /b >.git/info/exclude; echo '*' >own/.gitignore; rm notes/gone
        git rm -q --cached b; git commit -qm untrack""");

    assertThat(pull()).contains("deleted 1 ", "ignore them:\n  b\n  notes/a\n");
    assertThat(user("find b notes own -type f | sort"))
        .isEqualTo("b\nnotes/a\nown/.gitignore\nown/a");
  }

  @Test
  void anImportedDirectoryGetsItsFilesThoughARepositoryIsAroundIt() {
    cwd = "mine/ignored.log";
    start(GitWorker.Mode.HOST, Workspace.SCRATCH);
    String uploaded = "echo up >a; echo up >new; echo up >same; ln -s a link; mkdir sub";
    user(uploaded);
    imported(null, List.of());
    agent(uploaded + "; echo later >a");
    pull();
    assertThat(user("cat a")).isEqualTo("later");

    cwd = "mine/ignored.log/sub";
    agent("echo last >a");
    pull();
    assertThat(user("cat ../a ../../a; git status --porcelain")).isEqualTo("last\na");
  }

  /** As an import does once it has uploaded three files and a link. */
  private void imported(ImportManifest.Git git, List<String> deleted) {
    Map<String, String> entries = new HashMap<>();
    List<ImportManifest.File> files =
        new ArrayList<>(List.of(new ImportManifest.File("link", false, "a")));
    for (String path : List.of("a", "new", "same")) {
      files.add(new ImportManifest.File(path, false, null));
      entries.put(ImportManifest.WORK + path, "up\n");
    }
    entries.put(
        ImportManifest.ENTRY,
        Json.text(new ImportManifest(1, "/", null, git, files, deleted, List.of(), List.of())));
    Path archive = directory.resolve("import.zip");
    Disk.writeAtomically(archive, worker.blobs.read(zipOf(entries)), false);
    ImportedFiles.remember(machine(), session.id, archive, true);
  }

  @Test
  void aStashMakesWayAndACommitOfThePulledWorkIsKept() {
    start();
    agent("echo one >a; echo one >b");
    pull();
    user("echo mine >a");
    agent("echo two >a");
    refusal();
    user("git stash -q");
    pull();
    assertSameAsSession("mine");

    String own = user("git commit -qam mine; git rev-parse HEAD");
    agent("echo three >a");
    assertThat(pull()).contains("Your HEAD stays");
    assertThat(user("git rev-parse HEAD; git status --porcelain; cat a"))
        .isEqualTo(own + "\n M a\nthree");
  }

  @Test
  void aFileThatTheSessionComesToIgnoreStays() {
    start();
    agent("echo x >notes; echo x >junk");
    pull();
    agent("echo notes >>.gitignore; rm junk");

    assertThat(pull()).contains("come to ignore them:\n  notes");
    assertThat(mine.resolve("notes")).exists();
    assertThat(mine.resolve("junk")).doesNotExist();
  }

  @Test
  void aRebasedOrRewoundSessionReplacesItsOwnCommitsAndNoOthers() {
    start();
    agent("commit one; commit two; echo x >loose");
    pull();
    agent("git reset -q --hard HEAD~; rm loose");
    assertThat(pull()).contains("rewritten its history");
    assertSameAsSession("mine");

    agent("git checkout -qb moved HEAD~; commit upstream; git rebase -q moved main");
    pull();
    assertSameAsSession("mine");

    user("commit mine");
    agent("git commit -q --amend -m again");
    assertThat(refusal()).contains("each have commits that the other lacks (2 and 1)");

    branch = "theirs";
    assertThat(pull()).contains("theirs is now at");
    assertSameAsSession("mine");
    assertThat(user("git log -1 --format=%s main")).isEqualTo("mine");
    branch = "main";
    assertThat(refusal()).contains("There is a branch 'main' already");
  }

  @Test
  void aCommitOfTheUsersGoesOnlyIfTheSessionHasItsChange() {
    user("commit unpushed; git push -q ../origin.git main");
    start();
    pull();
    agent("git reset -q --hard HEAD~; commit other");
    assertThat(refusal()).contains("each have commits");

    agent("git cherry-pick origin/main");
    assertThat(pull()).contains("rewritten its history");
    assertSameAsSession("mine");
  }

  @Test
  void aCheckoutThatLacksTheBaseGetsItAndOneThatHasItGetsLittle() {
    worker.user(
        "other",
        "git clone -q ../origin.git .; head -c 200000 /dev/urandom >big; commit later; git push -q");
    start();
    agent("commit one");
    pull();
    assertSameAsSession("mine");
    assertThat(lastWork.pack().bytes()).isGreaterThan(200_000);

    agent("commit two");
    pull();
    assertThat(lastWork.pack().bytes()).isLessThan(2_000);
  }

  @Test
  void aShallowOrPartialCheckoutGetsWhatItsHistoryCanHold() {
    start();
    user(
        "commit second; commit third; git push -q ../origin.git main; git -C ../origin.git config uploadpack.allowFilter true");
    agent("commit one");
    String origin = "'file://" + worker.code.resolve("origin.git") + "' .";
    cwd = "partial";
    user("git clone -q --filter=blob:none " + origin);
    branch = "theirs";
    pull();
    assertSameAsSession(cwd);

    cwd = "shallow";
    user("git clone -q --depth 1 " + origin);
    agent("git fetch -q");
    assertThat(refusal()).contains("git fetch --unshallow");
    agent("git rebase -q origin/main");
    pull();
    assertSameAsSession(cwd);
  }

  @Test
  void aNewWorktreeLeavesTheCheckoutAloneAndCanBePulledIntoAgain() {
    start();
    agent("commit one; echo theirs >a");
    String before = user("commit mine; echo mine >a; git status --porcelain; git rev-parse HEAD");
    worktree = Path.of("../review");

    pull();
    assertSameAsSession("review");
    agent("commit two; echo more >b");
    pull();
    assertSameAsSession("review");
    assertThat(user("git status --porcelain; git rev-parse HEAD")).isEqualTo(before);
    assertThat(user("git worktree list")).contains("/review");

    worktree = Path.of("dir");
    assertThat(refusal()).contains("neither empty nor the top of a checkout");
    worktree = Path.of("../second");
    branch = "no..name";
    assertThat(refusal()).contains("no branch named");
    assertThat(worker.code.resolve("second")).doesNotExist();
  }

  @Test
  void aPullThatWasCutShortIsFinishedByTheNext() {
    start();
    agent("commit one; echo theirs >a");
    worktree = Path.of("../review");
    try (Pull first = prepare()) {
      worker.user("review", "echo in the way >b");
      assertThatThrownBy(first::apply).hasMessageContaining("stopped halfway");
    }
    worker.user("review", "rm b");

    pull();
    assertSameAsSession("review");
  }

  @Test
  void scratchGetsARepositoryOfItsOwn() {
    start(GitWorker.Mode.HOST, Workspace.SCRATCH);
    agent("echo x >a");
    assertThat(refusal()).contains("no commit in common");
    worktree = Path.of("../fresh");
    pull();
    assertThat(worker.user("fresh", "git status --porcelain")).isEqualTo("?? a");

    agent("git init -q; commit one; echo y >a");
    pull();
    assertSameAsSession("fresh");
    assertThat(worker.code.resolve("fresh/.git")).isDirectory();
  }

  @Test
  void anEmptyDirectoryGetsTheWholeHistoryOfASandboxedWorktree() {
    start(GitWorker.Mode.SANDBOX, Workspace.worktree(mine.toString()));
    agent("commit one; echo x >new");
    cwd = "empty";

    pull();
    assertSameAsSession("empty");
    assertThat(user("git fsck --strict --no-dangling; git log --format=%s"))
        .isEqualTo("one\nfirst");
  }

  @Test
  void aSessionInThisVeryDirectoryHasNothingToBring() {
    start(GitWorker.Mode.HOST, Workspace.directory(mine.resolve("dir").toString()));
    agent("commit one; echo x >new");
    user("echo mine >a");

    assertThat(pull()).startsWith("No file has changed");
    assertThat(lastWork.subdirectory()).isEqualTo("dir");
    assertThat(mine.resolve("a")).hasContent("mine");
  }

  @Test
  void unfinishedWorkIsRefusedHereAndNamedThere() {
    start();
    String conflict =
        "git checkout -qb side; echo 1 >a; git commit -qam 1; git checkout -q main; echo 2 >a; git commit -qam 2; git merge side || true";
    agent(conflict);
    assertThat(pull()).contains("unresolved conflicts in 'a'");
    assertThat(mine.resolve("a")).content().contains("<<<<<<<");

    user("git reset -q --hard HEAD~; " + conflict);
    assertThat(refusal()).contains("in the middle of a merge");
  }

  @Test
  void lineEndsFollowTheUsersSettings() {
    start();
    user("git config core.autocrlf true; rm a b; git checkout -q .; touch a");
    agent("echo one >a");
    pull();
    agent("echo two >a");
    pull();

    assertThat(mine.resolve("a")).hasBinaryContent("two\r\n".getBytes(UTF_8));
  }

  @Test
  void anUncommittedSecretStaysOnTheWorkerAndLeavesTheUsersFileAlone() {
    worker.secrets = Secrets.of(Map.of("KEY", "the-secret-value"));
    start();
    agent("echo the-secret-value >a; echo the-secret-value >env; echo fine >b");
    user("echo mine >env");

    assertThat(pull()).contains("hold a secret, and were not pulled:\n  a\n  env");
    assertThat(user("cat a env b")).isEqualTo("a\nmine\nfine");
    assertThat(user("git cat-file --batch-all-objects --batch")).doesNotContain("the-secret-value");
  }

  @Test
  void submodulesAreNamedAndLeftAlone() {
    worker.user("lib", "git init -q; commit lib");
    start();
    agent(
        "GIT_ALLOW_PROTOCOL=file git submodule -q add '"
            + worker.code.resolve("lib")
            + "' lib; git commit -qm lib; echo x >lib/loose");

    assertThat(pull())
        .contains(
            "Submodules are not pulled",
            "\n  lib at ",
            "Uncommitted work in a submodule is not pulled: 'lib'");
    assertThat(user("git status --porcelain; ls lib")).isEmpty();
  }

  @Test
  void lfsContentComesAlongAndIsChecked() {
    user("git lfs install >/dev/null");
    start();
    agent("git lfs track '*.bin' >/dev/null; echo one >kept.bin; commit lfs; echo two >loose.bin");
    tamper = work -> Json.with(work, "lfs", zipOf(Map.of("0".repeat(64), "other")));
    assertThat(refusal()).contains("LFS content is damaged");

    tamper =
        work ->
            new SessionWork(
                work.head(),
                work.files(),
                false,
                false,
                "",
                work.pack(),
                null,
                null,
                List.of(),
                List.of(),
                null);
    worktree = Path.of("../bare");
    assertThat(pull()).contains("These are LFS pointers", "kept.bin");

    tamper = UnaryOperator.identity();
    worktree = null;
    pull();
    assertSameAsSession("mine");
    agent("echo three >kept.bin; echo four >loose.bin");
    pull();
    assertSameAsSession("mine");
    assertThat(user("git checkout -q kept.bin; cat kept.bin")).isEqualTo("one");
  }
}
