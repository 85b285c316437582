package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.diff.WorkingTree;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a worker says of a workspace's changes, with real git. */
class WorkspaceDiffsTest {
  private static final String WITH_FILE_URLS = "git -c protocol.file.allow=always";

  @TempDir private Path directory;
  @AutoClose private WorkerDisk disk;
  private Path repository;
  private Workspace workspace;
  private Path work;

  @BeforeEach
  void makeRepository() {
    disk = new WorkerDisk(directory, "w:1", 1 << 20);
    repository = disk.repository(directory);
  }

  @Test
  void everyKindOfChangeIsListedAndThePatchMakesTheSameFiles() {
    disk.sh(repository, "seq 50 >long.txt; git add .; git commit -qm long");
    begin(worktree());
    sh(
        """
        echo two >>a.txt; git commit -qam edit; rm b.txt; chmod +x run.sh; echo x >ignored
        mv long.txt dir/moved.txt; echo 51 >>dir/moved.txt; printf 'a\\0b' >data; ln -s a.txt link""");

    assertThat(listed())
        .containsExactly(
            "modified a.txt +1 -0",
            "deleted b.txt +0 -1",
            "added data binary",
            "renamed long.txt > dir/moved.txt +1 -0",
            "added link +1 -0",
            "mode run.sh +0 -0");
    sh("rm ignored");
    assertThePatchMakesTheWorkspace();
  }

  @Test
  void aPathSelectsAFileOrADirectoryAndARenameByEitherName() {
    begin(worktree());
    sh("mv a.txt dir/a.txt; echo more >>dir/c.txt; echo x >dir2; echo y >'*'");

    assertThat(listed(DiffScope.ALL.withPath("dir")))
        .containsExactly("renamed a.txt > dir/a.txt +0 -0", "modified dir/c.txt +1 -0");
    assertThat(patch(DiffScope.ALL.withPath("a.txt")))
        .isEqualTo(
            "diff --git a/a.txt b/dir/a.txt\nsimilarity index 100%\nrename from a.txt\nrename to dir/a.txt\n");
    assertThat(listed(DiffScope.ALL.withPath("*"))).containsExactly("added * +1 -0");
    assertThat(patch(DiffScope.ALL.withPath("none"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "git -C app add .; git -C app commit -qm inner",
        "git -C app add .; git -C app commit -qm inner; git add -A 2>&1; git commit -qm outer",
        "git -C app add .; git -C app commit -qm inner; git add -A 2>&1; rm -rf app/.git",
        "echo damaged >app/.git/index"
      })
  void aNestedRepositorysFilesAreOrdinaryFiles(String then) {
    begin(worktree());
    sh("git init -q app; echo x >app/main.c; " + then);
    sh("git init -q app/deep; echo y >app/deep/y; git init -q empty; echo x >app/ignored");

    assertThat(listed()).containsExactly("added app/deep/y +1 -0", "added app/main.c +1 -0");
    assertThat(committed()).contains("100644 app/deep/y", "100644 app/main.c").hasSize(7);
  }

  @Test
  void aNestedRepositoryKeepsWhatItTracksAndCanTakeAFilesPlace() {
    begin(worktree());
    sh("rm a.txt; git init -q a.txt; cd a.txt; echo x >ignored; touch empty; git add -f .");

    assertThat(listed())
        .containsExactly(
            "deleted a.txt +0 -1", "added a.txt/empty +0 -0", "added a.txt/ignored +1 -0");
  }

  @Test
  void aSubmoduleShowsItsFilesAgainstItsCommitInTheBaseAndIsCommittedAsAGitlink() {
    addSubmodule();
    begin(worktree());
    assertThat(listed()).isEmpty();
    sh("echo stray >lib/stray");
    assertThat(listed()).containsExactly("added lib/stray +1 -0");
    sh("rm lib/stray; " + WITH_FILE_URLS + " submodule -q update --init");
    assertThat(listed()).isEmpty();

    sh(
        """
        git config submodule.lib.ignore all
        cd lib; echo 2 >>one; git commit -qam two; echo 3 >>one; echo n >new; git init -q in; echo i >in/i""");

    assertThat(listed())
        .containsExactly("added lib/in/i +1 -0", "added lib/new +1 -0", "modified lib/one +2 -0");
    assertThat(committed()).contains("160000 lib").noneMatch(line -> line.contains("lib/"));
    assertThat(sh("git rev-parse " + tree() + ":lib")).isEqualTo(sh("git -C lib rev-parse HEAD"));
    apply(repository);
    assertThat(disk.sh(repository, "cat lib/one")).isEqualTo("1\n2\n3\n");
  }

  @Test
  void noStateOfTheIndexHidesAnEditOrInventsOne() {
    begin(cloned());
    sh(
        """
        git checkout -qb other; echo theirs >a.txt; git commit -qam theirs
        git checkout -qb mine HEAD~; echo mine >a.txt; git commit -qam mine; ! git merge -q other
        git update-index --assume-unchanged b.txt; echo more >>b.txt
        git update-index --skip-worktree run.sh dir/c.txt; echo more >>run.sh; rm -r dir
        echo new >new; git add -N new; touch .git/index.lock""");

    assertThat(listed())
        .containsExactly(
            "modified a.txt +5 -1",
            "modified b.txt +1 -0",
            "added new +1 -0",
            "modified run.sh +1 -0");
  }

  @Test
  void aSparseCheckoutHasDeletedNothing() {
    begin(cloned());
    sh("git sparse-checkout init --cone --sparse-index; test ! -e dir; mkdir out; echo x >out/x");

    assertThat(listed()).containsExactly("added out/x +1 -0");
    assertThat(committed()).contains("100644 dir/c.txt", "100644 out/x");
  }

  @Test
  void anyNameIsTakenLiterally() {
    begin(worktree());
    sh(
        """
        for name in "$(printf 'caf\\351')" "$(printf 'a\\nb')" -n ':(top)x' 'é "q"'; do echo "$name" | cksum >"./$name"; done""");

    assertThat(changes(DiffScope.ALL).files())
        .extracting(ChangedFile::path)
        .containsExactly("\"caf\\351\"", "-n", ":(top)x", "a\nb", "é \"q\"");
    assertThat(patch(DiffScope.ALL.withPath("\"caf\\351\""))).containsOnlyOnce("diff --git");
    assertThePatchMakesTheWorkspace();
    sh("git init -q \"$(printf 'r\\351po')\"; echo x >\"$(printf 'r\\351po')/x\"");
    assertThat(listed()).contains("added \"r\\351po/x\" +1 -0");
  }

  @Test
  void aPathMayChangeItsKind() {
    begin(worktree());
    sh(
        "rm -r a.txt b.txt dir run.sh; mkdir a.txt; echo x >a.txt/c.txt; ln -s a.txt dir; ln -s x b.txt");

    assertThePatchMakesTheWorkspace();
    sh("mkfifo run.sh");
    assertThat(listed()).contains("deleted run.sh +0 -1", "modified b.txt +1 -1");
  }

  @Test
  void noSettingOrAttributeCostsMoreThanItsOwnFileAndTheRepositoryIsUntouched() {
    begin(cloned());
    sh(
        """
        git config core.splitIndex true; git update-index --split-index
        printf 'b.txt filter=broken\\nwide working-tree-encoding=UTF-16\\n*.txt text\\n' >.git/info/attributes
        for setting in 'filter.broken.clean false' 'filter.broken.required true' 'core.safecrlf true' \\
          'diff.noprefix true' 'diff.external false' 'color.ui always' 'core.ignoreStat true' 'core.bare true'
        do git config $setting; done
        printf 'two\\r\\n' >>a.txt; echo more >>b.txt; echo odd >wide""");
    String before = sh("find .git -type f -exec cksum {} + | sort");

    assertThat(listed())
        .containsExactly(
            "modified a.txt +1 -0", "modified b.txt +1 -0", "added wide git refuses to add it");
    assertThat(patch(DiffScope.ALL)).contains("--- a/a.txt\n", "+two\n");
    assertThat(sh("find .git -type f -exec cksum {} + | sort")).isEqualTo(before);
    assertThatThrownBy(this::tree).hasMessageContaining("broken");
  }

  @Test
  void aHugeFileIsNamedAndNotRead() {
    begin(worktree());
    sh("git update-index --assume-unchanged b.txt; truncate -s 300G huge b.txt; echo two >>a.txt");

    assertThat(listed())
        .containsExactly(
            "modified a.txt +1 -0",
            "modified b.txt it is larger than 100 MiB",
            "added huge it is larger than 100 MiB");
    assertThat(patch(DiffScope.ALL)).contains("# Left out, as it is larger than 100 MiB: huge\n");
    apply(repository);
    assertThat(disk.sh(repository, "git status --short")).isEqualTo(" M a.txt\n");
  }

  @Test
  @Tag("slow")
  void aLargeFileInTheBaseIsNamedOnlyOnceItHasChanged() {
    disk.sh(repository, "truncate -s 101M large; git add large; git commit -qm large");
    begin(Workspace.directory(repository.toString()));
    sh("touch -d yesterday large");
    assertThat(listed()).isEmpty();

    sh("rm large");
    assertThat(listed()).containsExactly("deleted large it is larger than 100 MiB");
  }

  @Test
  void anUnreadableFileIsNamedInADiffAndRefusedInACommit() {
    begin(worktree());
    sh("echo two >>a.txt; echo x >locked; chmod 0 locked");
    assumeFalse(Files.isReadable(work.resolve("locked")), "root reads every file");

    assertThat(listed()).containsExactly("modified a.txt +1 -0", "added locked it cannot be read");
    assertThatThrownBy(this::tree).hasMessageContaining("'locked' cannot be committed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rm -rf .git", "rm -rf .git; git init -q", "echo damaged >.git/index"})
  void theDiffOutlivesTheRepository(String loss) {
    begin(cloned());
    sh("echo two >>a.txt; " + loss);

    assertThat(listed()).containsExactly("modified a.txt +1 -0");
  }

  @Test
  void aDirectoryBelowTheTopShowsOnlyItsOwnFiles() {
    begin(Workspace.directory(repository.resolve("dir").toString()));
    sh("echo more | tee -a c.txt ../a.txt ../new >new; git init -q app; echo x >app/x");

    assertThat(listed())
        .containsExactly(
            "added dir/app/x +1 -0", "modified dir/c.txt +1 -0", "added dir/new +1 -0");
    assertThat(committed()).contains("100644 a.txt", "100644 dir/new").doesNotContain("100644 new");
  }

  @Test
  void scratchShowsAllButWhatIsIgnoredOrAttached() {
    begin(Workspace.SCRATCH);
    sh(
        """
        git init -q .; git init -q app; echo out >.gitignore; mkdir .drover-attachments
        echo x | tee app/out .drover-attachments/a >app/main.c""");

    assertThat(listed()).containsExactly("added .gitignore +1 -0", "added app/main.c +1 -0");
    assertThat(changes(DiffScope.ALL).base()).isNull();
  }

  @Test
  @Tag("slow")
  void twentyThousandFilesAreAllListed() {
    begin(Workspace.SCRATCH);
    sh("mkdir many; cd many; seq 20000 | split -l1 -a5 - a-name-of-the-usual-length-");

    assertThat(changes(DiffScope.ALL).files()).hasSize(20_000);
  }

  @Test
  void onePathIsPairedAsInTheWholeDiff() {
    disk.sh(repository, "seq 50 >long; git add .; git commit -qm long");
    begin(worktree());
    sh("rm long; seq 51 >moved; seq 60 >alike; echo more >>a.txt");

    assertThat(listed(DiffScope.ALL.withPath("long")))
        .containsExactly("renamed long > moved +1 -0");
    assertThat(patch(DiffScope.ALL.withPath("moved"))).contains("rename from long");
    assertThat(patch(DiffScope.ALL.withPath("alike"))).contains("new file mode");
    assertThat(patch(DiffScope.ALL.withPath("a.txt"))).containsOnlyOnce("diff --git");
  }

  @Test
  void aFingerprintChangesWithItsFileThoughTheCountsDoNot() {
    begin(worktree());
    sh("echo 1 >one; echo 2 >two; chmod +x two");
    List<ChangedFile> before = changes(DiffScope.ALL).files();
    sh("echo 3 >one");
    List<ChangedFile> after = changes(DiffScope.ALL).files();

    assertThat(after.get(0).fingerprint()).isNotEqualTo(before.get(0).fingerprint());
    assertThat(after.get(1)).isEqualTo(before.get(1));
    assertThat(after).extracting(ChangedFile::mode).containsExactly(null, "100755");
  }

  @Test
  void aListTellsLargeFilesApartAndFollowsOneThatMoved() {
    disk.sh(
        repository,
        "truncate -s 17M was; truncate -s 18M edited; truncate -s 19M run; git add .; git commit -qm large");
    begin(worktree());
    sh("mv was is; echo 1 >>edited; chmod +x run");

    assertThat(listed())
        .containsExactly("modified edited binary", "renamed was > is binary", "mode run binary");

    sh("git add -A; git commit -qm moved; mv is there; truncate -s 20M fresh");
    assertThat(listed())
        .containsExactly(
            "modified edited binary",
            "added fresh binary",
            "mode run binary",
            "renamed was > there binary");
    String before = changes(DiffScope.ALL).files().get(1).fingerprint();
    sh("echo 1 >>fresh");
    assertThat(changes(DiffScope.ALL).files().get(1).fingerprint()).isNotEqualTo(before);
  }

  private void addSubmodule() {
    disk.sh(
        repository,
        """
        git init -q ../lib; echo 1 >../lib/one; git -C ../lib add .; git -C ../lib commit -qm one
        %s submodule -q add "$PWD/../lib" lib; git commit -qm lib"""
            .formatted(WITH_FILE_URLS));
  }

  private void assertThePatchMakesTheWorkspace() {
    apply(repository);
    assertThat(disk.fingerprint(repository).lines().filter(line -> !line.startsWith(". ")))
        .containsExactlyElementsOf(
            disk.fingerprint(work).lines().filter(line -> !line.startsWith(". ")).toList());
  }

  private void apply(Path checkout) {
    Path patch = directory.resolve("patch");
    Blob blob = disk.ask(workspace, WorkerRequest.Diff::new, Blob.class);
    Disk.writeAtomically(patch, disk.blobs.read(blob), false);
    disk.sh(checkout, "git apply '" + patch + "'");
  }

  private Workspace worktree() {
    return Workspace.worktree(repository.toString());
  }

  private Workspace cloned() {
    return Workspace.cloneOf(repository.toString());
  }

  private void begin(Workspace kind) {
    workspace = kind;
    work = disk.prepare(kind, null);
  }

  private String sh(String script) {
    return disk.sh(work, script);
  }

  private String tree() {
    Path temporary = Disk.emptyDirectory(directory.resolve("temporary"));
    return WorkingTree.toCommit(Git.in(work, disk.commands()), temporary).write();
  }

  private List<String> committed() {
    return sh("git ls-tree -r --full-tree " + tree())
        .lines()
        .map(line -> line.replaceFirst(" .*\t", " "))
        .toList();
  }

  private String patch(DiffScope scope) {
    return new String(answer(scope, false), UTF_8);
  }

  private WorkspaceChanges changes(DiffScope scope) {
    return Json.read(answer(scope, true), WorkspaceChanges.class);
  }

  private byte[] answer(DiffScope scope, boolean listed) {
    return disk.blobs.read(
        disk.ask(workspace, site -> new WorkerRequest.Compare(site, scope, listed), Blob.class));
  }

  private List<String> listed() {
    return listed(DiffScope.ALL);
  }

  private List<String> listed(DiffScope scope) {
    return changes(scope).files().stream().map(WorkspaceDiffsTest::describe).toList();
  }

  private static String describe(ChangedFile file) {
    String size = file.binary() ? "binary" : "+" + file.added() + " -" + file.removed();
    return String.join(
        " ",
        file.status().name().toLowerCase(Locale.ROOT),
        file.oldPath() == null ? file.path() : file.oldPath() + " > " + file.path(),
        file.omitted() == null ? size : file.omitted());
  }
}
