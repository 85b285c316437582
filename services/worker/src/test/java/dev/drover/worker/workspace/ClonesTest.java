package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.platform.bases.BaseSweeper;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.CloneWorker.Clone;
import dev.drover.worker.workspace.copy.LocalCopy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clones of local repositories, with the cache and the stored base behind them. */
class ClonesTest {
  /** All that git shows of a repository. */
  private static final String DESCRIBE =
      """
      git for-each-ref --format='%(refname) %(objectname) %(symref) %(upstream)'
      git status --porcelain=v2 --branch; git ls-files --stage; git config --local --list | sort
      git cat-file --batch-all-objects --batch-check; git fsck 2>&1; git log --all --format=%H""";

  private static final String WITH_SUBMODULES =
      """
      git init -qb main ../inner; (cd ../inner; commit deep)
      git init -qb main ../lib; (cd ../lib; git submodule -q add ../inner 'in ner'; commit lib)
      git submodule -q add --name my/lib ../lib vendor/lib; commit uses; (cd ../lib; commit later)""";

  @TempDir Path directory;
  private CloneWorker a;
  private CloneWorker b;
  private Path origin;
  private Workspace workspace;

  @BeforeEach
  void makeRepository() {
    a = new CloneWorker(directory, "a");
    b = new CloneWorker(directory, "b");
    origin = Disk.privateDirectory(directory.resolve("code/my repo"));
    workspace = Workspace.cloneOf(origin.toString());
    a.sh(
        origin,
        """
        git init -qb main; head -c 300000 /dev/urandom >large; commit one; git tag -am v1 v1
        git checkout -qb feat; commit secret; git checkout -q main; commit two""");
  }

  @AfterEach
  void close() {
    a.close();
    b.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "commit three; git tag light; git branch été; git tag tree HEAD^{tree}",
        "git branch -qD feat; git branch feat/new; git tag -d v1",
        "git reset -q --hard HEAD~; commit rewritten",
        "git tag -fam again v1 v1^{}",
        "git checkout -q feat",
        "git checkout -q --detach feat",
        "git checkout -q --detach; commit loose",
        "git symbolic-ref HEAD refs/heads/unborn",
        "git update-ref refs/pull/1/head feat; git branch -qD feat",
        "rm -rf .git; git init -qb trunk",
        "rm -rf .git; git init -qb other; commit unrelated",
        "rm -rf .git; git init -qb main --object-format=sha256; commit one",
        "git clone -q --depth 1 --no-single-branch \"file://$PWD\" ../s; rm -rf .git; mv ../s/.git ."
      })
  void aCloneFromTheCacheIsWhatAFreshCloneWouldBe(String change) {
    a.start(workspace);
    a.sh(origin, change);
    a.sh(directory, "git clone -q --no-local \"$PWD/code/my repo\" fresh");

    assertThat(a.sh(a.start(workspace).work(), DESCRIBE))
        .isEqualTo(a.sh(directory.resolve("fresh"), DESCRIBE));
  }

  @Test
  void aShallowRemoteThatGainsItsHistoryGivesIt() {
    a.sh(origin, "git clone -q --depth 1 --no-tags \"file://$PWD\" ../shallow");
    Path shallow = origin.resolveSibling("shallow");
    Workspace ofShallow = Workspace.cloneOf(shallow.toString());
    assertThat(a.sh(a.start(ofShallow).work(), "git log --format=%s")).isEqualTo("two");

    a.sh(shallow, "git fetch -q --unshallow --no-tags");
    assertThat(a.sh(a.start(ofShallow).work(), "git log --format=%s")).isEqualTo("two\none");
  }

  @ParameterizedTest
  @CsvSource({
    "feat, feat, feat, feat",
    "refs/heads/feat, feat, feat, feat",
    "origin/feat, feat, '', feat",
    "v1, v1^{}, '', main",
    "main~1, main~1, '', main",
    "HEAD, main, main, main"
  })
  void aCloneStartsAtItsRef(String ref, String commit, String branch, String target) {
    Clone clone = a.start(workspace.withRef(ref));

    assertThat(clone.base().commit())
        .isEqualTo(a.sh(origin, "git rev-parse " + commit))
        .isEqualTo(a.sh(clone.work(), "git rev-parse HEAD"));
    assertThat(clone.base().target()).isEqualTo(target);
    assertThat(a.sh(clone.work(), "git branch --show-current; git status -s")).isEqualTo(branch);
  }

  @Test
  void aCommitThatNoBranchReachesComesFromTheRemoteAndNeverFromTheCache() {
    String commit = a.sh(origin, "git rev-parse feat");
    a.sh(origin, "git update-ref refs/pull/1/head feat; git branch -qD feat");
    assertThat(a.start(workspace.withRef(commit)).work().resolve("secret")).exists();

    a.sh(
        origin,
        "git update-ref -d refs/pull/1/head; git reflog expire --expire=all --all; git prune");
    assertRefused(workspace.withRef(commit), "ref_not_found", commit);
  }

  @Test
  void aBareRepositorysSuffixMayBeLeftOut() {
    a.sh(origin, "git clone -q --bare . ../bare.git");

    assertThat(
            a.start(Workspace.cloneOf(origin.resolveSibling("bare").toString()))
                .work()
                .resolve("two"))
        .exists();
  }

  @Test
  void aWrongUrlOrRefSaysWhichItIs() {
    assertRefused(workspace.withRef("mian"), "ref_not_found", "no branch, tag or commit 'mian'");
    assertRefused(
        Workspace.cloneOf(directory.resolve("code").toString()), "git_failed", "Check the URL");
  }

  @Test
  void aBaseIsStoredOnceForAllWorkersAndANewCommitCostsOnlyItself() {
    Base first = a.start(workspace).base();
    String stored = storedFiles();

    assertThat(List.of(a.start(workspace).base(), b.start(workspace).base())).containsOnly(first);
    assertThat(storedFiles()).isEqualTo(stored);

    a.sh(origin, "commit three; git branch -qD feat");
    Base second = b.start(workspace).base();
    assertThat(second.stored()).isNotEqualTo(first.stored());
    assertThat(a.start(workspace).base()).isEqualTo(second);
    assertThat(a.sh(directory, "find blobs -size +100k")).hasLineCount(1);
  }

  @Test
  void manyCommitsLeaveFewPacks() {
    for (int i = 0; i < 17; i++) {
      a.sh(origin, "commit c" + i);
      a.start(workspace);
    }

    Path work = a.start(workspace).work();
    assertThat(a.sh(work, "git fsck; ls .git/objects/pack/*.pack").lines()).hasSizeLessThan(6);
    assertThat(a.sh(directory, "find blobs -size +100k")).hasLineCount(1);
  }

  @Test
  void theStoredBaseIsEveryObjectAndSharesNoFileWithTheWorkspace() {
    Clone clone = a.start(workspace);
    String objects = "find .git/objects -type f -links 1 -exec cksum {} + | sort";
    Disk.delete(origin);

    LocalCopy restored = b.supplyObjects(clone);

    assertThat(restored.baseFiles())
        .isEqualTo(clone.copy().baseFiles())
        .containsExactlyInAnyOrderElementsOf(
            a.sh(clone.work(), "find .git/objects ! -type d").lines().toList());
    assertThat(b.sh(restored.work(), objects))
        .isEqualTo(a.sh(clone.work(), objects))
        .hasLineCount(restored.baseFiles().size());
    a.sh(clone.work(), "git gc -q --prune=now");
    assertThat(restored.baseFiles()).allMatch(path -> clone.work().resolve(path).toFile().exists());
  }

  @Test
  void aDamagedStoredFileFailsARestoreAndIsStoredAgainForTheNextSession() {
    Clone clone = a.start(workspace);
    a.sh(directory, damage("blobs/bases"));

    assertThatThrownBy(() -> b.supplyObjects(clone)).hasMessageContaining("damaged or missing");
    assertThat(b.supplyObjects(a.start(workspace)).baseFiles()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"packs", "index", "crash"})
  void aDamagedCacheMendsItself(String what) {
    String expected = a.sh(a.start(workspace).work(), DESCRIBE);
    Disk.delete(directory.resolve("blobs"));
    a.sh(
        Disk.children(a.cache).get(0),
        switch (what) {
          case "packs" -> damage("packs");
          case "index" -> "echo '{\"layers\": [{' >index.json";
          default -> "rm packs/*; mkdir -p building/x; touch building/x/config.lock";
        });

    assertThat(a.sh(a.start(workspace).work(), DESCRIBE)).isEqualTo(expected);
  }

  @Test
  void clonesThatStartTogetherShareOneBase() {
    List<CompletableFuture<Clone>> starts =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(() -> a.start(workspace), a.workspaces.threads()))
            .limit(4)
            .toList();

    assertThat(starts.stream().map(start -> start.join().base().stored()).distinct())
        .singleElement()
        .isNotNull();
    assertThat(a.sh(directory, "find blobs -size +100k")).hasLineCount(1);
  }

  @Test
  void theCacheForgetsWhatIsNotUsed() {
    a.start(workspace);
    a.sh(a.cache, "find . -type f -exec touch -t 200001010000 {} +");
    a.start(workspace);
    String files = a.sh(a.cache, "find . | sort");

    a.workspaces.expireClones(Instant.now().minus(Duration.ofDays(1)));
    assertThat(a.sh(a.cache, "find . | sort")).isEqualTo(files);
    a.workspaces.expireClones(Instant.now().plusSeconds(1));
    assertThat(a.cache).isEmptyDirectory();
  }

  @Test
  void aSessionStartsWhileTheBlobStoreIsAway() {
    a.sh(directory, "touch blobs");

    Clone clone = a.start(workspace);

    assertThat(clone.work().resolve("two")).exists();
    assertThat(clone.base().stored()).isNull();
    assertThat(clone.copy().baseFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bases/*/*-*",
        "sessions/*/bases",
        "sessions/*/checkpoints/*.zip",
        "sessions/*/checkpoints/*.gz"
      })
  void aCopyStaysWhileTheBlobStoreLacksWhatWouldRestoreIt(String lost) {
    Clone clone = a.start(workspace);
    a.sh(clone.work(), "commit mine");
    CheckpointId saved = a.save(clone);
    a.sh(directory, "cp -a blobs backup; rm -r blobs/" + lost);

    a.discardIfSavedAs(clone, saved);
    assertThat(clone.work().resolve("mine")).exists();
    assertThatThrownBy(() -> fork(clone, saved, SessionId.random()))
        .hasMessageContaining("from a backup");

    a.sh(directory, "rm -rf blobs; mv backup blobs");
    a.discardIfSavedAs(clone, saved);
    assertThat(clone.work()).doesNotExist();
  }

  @Test
  void aCloneWhoseBaseIsLostIsSavedWholeAndNeedsNoRemote() {
    Clone clone = a.start(workspace);
    SessionId session = clone.copy().session;
    a.sh(clone.work(), "commit mine; echo edit >>two");
    CheckpointId first = a.save(clone);
    Disk.delete(directory.resolve("blobs/bases"));

    CheckpointId second = a.save(a.open(session, workspace, first), new CheckpointId(1, 2));
    Disk.emptyDirectory(directory.resolve("code"));

    Path restored = b.open(session, workspace, second).work();
    assertThat(b.sh(restored, DESCRIBE)).isEqualTo(a.sh(clone.work(), DESCRIBE));
    assertThat(restored.resolve("two")).hasContent("two\nedit");
  }

  @Test
  void aBlobStoreThatIsAwayHasNotLostTheBase() {
    Clone clone = a.start(workspace);
    CheckpointId saved = a.save(clone);
    a.sh(directory, "mv blobs away");

    assertThat(a.open(clone.copy().session, workspace, saved).base().stored()).isNotNull();
  }

  @Test
  void aSessionOutlivesItsBranchAndItsWorker() {
    Workspace onFeat = workspace.withRef("feat");
    Clone clone = a.start(onFeat);
    a.sh(clone.work(), "commit mine; echo more >>secret");
    CheckpointId saved = a.save(clone);
    a.sh(
        origin,
        """
        git merge -q --squash feat; git commit -qm squashed; git branch -qD feat
        git reflog expire --expire=all --all; git gc -q --prune=now""");
    b.start(workspace);
    sweep();

    Clone restored = b.open(clone.copy().session, onFeat, saved);

    assertThat(b.sh(restored.work(), DESCRIBE)).isEqualTo(a.sh(clone.work(), DESCRIBE));
    assertThat(restored.work().resolve("secret")).hasContent("secret\nmore");
  }

  @Test
  void submodulesAreWhatGitWouldCheckOutAndComeOnlyWhenAskedFor() {
    a.sh(origin, WITH_SUBMODULES);
    a.sh(
        directory,
        "git clone -q --no-local \"$PWD/code/my repo\" fresh; cd fresh; git submodule -q update --init --recursive");
    String describe =
        "git submodule status --recursive; git submodule foreach --recursive 'cat .git; ls; git config --local --list | sort; git show-ref'\n"
            + DESCRIBE;

    Clone clone = a.start(workspace.withSubmodules(true));

    assertThat(a.sh(clone.work(), describe)).isEqualTo(a.sh(directory.resolve("fresh"), describe));
    assertThat(clone.base().submodules())
        .containsExactly(
            new Base.Checkout(
                "vendor/lib", a.sh(origin, "git rev-parse HEAD:vendor/lib"), ".git/modules/my/lib"),
            new Base.Checkout(
                "vendor/lib/in ner",
                a.sh(origin, "git -C ../inner rev-parse HEAD"),
                ".git/modules/my/lib/modules/in ner"));
    assertThat(a.start(workspace).work().resolve("vendor/lib")).isEmptyDirectory();
  }

  @Test
  void aForkHasTheWorkInSubmodulesWithTheRemotesAndTheOriginalGone() {
    a.sh(origin, WITH_SUBMODULES);
    Workspace asked =
        workspace.withSubmodules(true).withSetup("git submodule update --init --merge");
    Clone clone = a.start(asked);
    a.sh(clone.work().resolve("vendor/lib"), "commit mine; echo edit >>'in ner/deep'");
    CheckpointId saved = a.save(clone);
    SessionId fork = SessionId.random();
    CheckpointId first = fork(clone, saved, fork);
    Disk.emptyDirectory(directory.resolve("code"));
    a.blobs.erase(clone.copy().session);
    Disk.delete(clone.copy().root);
    sweep();

    Path lib = b.open(fork, asked, first).work().resolve("vendor/lib");

    assertThat(b.sh(lib, "git fsck; git log --format=%s")).isEqualTo("mine\nlib");
    assertThat(lib.resolve("in ner/deep")).hasContent("deep\nedit");

    a.blobs.erase(fork);
    sweep();
    assertThat(storedFiles()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "lib, ../../outside, directory_not_allowed",
    "lib, ../link, directory_not_allowed",
    "lib, file://localhost/tmp, url_not_allowed",
    "lib, ext::sh -c id, url_not_allowed",
    "lib, --upload-pack=id, url_not_allowed",
    "lib, http://me:hunter2@127.0.0.1:1/lib, url_not_allowed",
    "lib, '', url_not_allowed",
    "../../escape, ./, git_failed"
  })
  void aSubmodulePassesTheChecksOfAClone(String name, String url, String code) {
    a.sh(
        origin,
        """
        git clone -q . ../../outside; ln -s ../outside ../link
        printf '[submodule "%s"]\\npath = lib\\nurl = %s\\n' >.gitmodules; git add .gitmodules
        git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),lib"; git commit -qm sub"""
            .formatted(name, url));

    assertRefused(workspace.withSubmodules(true), code, "submodule");
  }

  @Test
  @Tag("tools")
  void lfsFilesComeOnlyWhenAskedForAndArePartOfTheBase() {
    a.sh(
        origin,
        """
        git lfs install --skip-repo; git init -qb main ../lib
        (cd ../lib; git lfs track '*.bin'; commit inner.bin)
        git submodule -q add ../lib lib; git lfs track '*.bin'; commit outer.bin""");
    assertThat(a.start(workspace).work().resolve("outer.bin")).content().startsWith("version ");

    Workspace asked = workspace.withSubmodules(true).withLfs(true);
    Clone clone = b.start(asked);

    assertThat(b.sh(clone.work(), "cat outer.bin lib/inner.bin; touch outer.bin; git status -s"))
        .isEqualTo("outer.bin\ninner.bin");
    CheckpointId saved = b.save(clone);
    Disk.emptyDirectory(directory.resolve("code"));
    Path restored = a.open(clone.copy().session, asked, saved).work();
    assertThat(
            a.sh(
                restored,
                "rm *.bin lib/*.bin; git checkout -q .; git -C lib checkout -q .; cat *.bin lib/*.bin"))
        .isEqualTo("outer.bin\ninner.bin");
  }

  @Test
  @Tag("tools")
  void anLfsFileThatTheRepositoryExcludesStaysAPointer() {
    a.sh(
        origin,
        """
        git lfs install --skip-repo; git lfs track '*.bin'; git config -f .lfsconfig lfs.fetchexclude huge.bin
        commit small.bin; commit huge.bin""");

    Path work = b.start(workspace.withLfs(true)).work();

    assertThat(work.resolve("small.bin")).hasContent("small.bin");
    assertThat(work.resolve("huge.bin")).content().startsWith("version ");
  }

  @Test
  @Tag("tools")
  void anLfsUrlPassesTheChecksOfAClone() {
    a.sh(origin, "git config -f .lfsconfig lfs.url 'file://" + directory + "'; commit lfs");

    assertRefused(workspace.withLfs(true), "directory_not_allowed", "LFS");
  }

  @Test
  void aWorkerWithoutGitLfsSaysSo() {
    a.sh(directory, "mkdir bin; ln -s \"$(which git)\" bin/");
    a.environment.put("PATH", directory.resolve("bin").toString());

    assertRefused(workspace.withLfs(true), "git_failed", "git-lfs is not installed");
  }

  private CheckpointId fork(Clone original, CheckpointId saved, SessionId fork) {
    try (Checkpoint checkpoint =
        new Checkpoints(a.blobs.store(), original.copy().session).open(saved)) {
      return new Checkpoints(a.blobs.store(), fork)
          .adopt(checkpoint, Set.of(Manifest.Area.values()), null);
    }
  }

  private void assertRefused(Workspace asked, String code, String cause) {
    assertThatThrownBy(() -> a.start(asked))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2")
        .isInstanceOfSatisfying(DroverException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  /** Changes some bytes of the large pack, and not its size. */
  private static String damage(String directory) {
    return """
        f=$(find %s -size +100k); chmod u+w "$f"
        printf damage | dd of="$f" bs=1 seek=9000 conv=notrunc"""
        .formatted(directory);
  }

  private String storedFiles() {
    return a.sh(directory, "find blobs/bases -type f ! -name index.json | sort");
  }

  private void sweep() {
    BaseSweeper sweeper = new BaseSweeper(a.blobs.store(), Duration.ZERO);
    sweeper.sweep(Instant.MAX);
    sweeper.sweep(Instant.MAX);
  }
}
