package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest {
  private static final String WORK =
      """
      echo two >>a.txt; git commit -qam second; echo three >>a.txt
      rm b.txt; chmod +x run.sh; rm -r dir; echo outside >~/c.txt; ln -s ~ dir
      head -c 300000 /dev/urandom >'new "é".bin'; mkdir -p deep/er; : >deep/er/empty""";

  @TempDir Path directory;
  @AutoClose private WorkerDisk a;
  @AutoClose private WorkerDisk b;

  @BeforeEach
  void start() {
    a = new WorkerDisk(directory, "a", 8 << 20);
    b = new WorkerDisk(directory, "b", 8 << 20);
  }

  private List<String> stored() {
    return Disk.children(directory.resolve("blobs/sessions/s_1/checkpoints")).stream()
        .map(file -> file.getFileName().toString())
        .toList();
  }

  @Test
  void scratchComesBackWithItsModesLinksEmptyDirectoriesAndInnerRepositories() {
    a.sh(
        a.prepare(Workspace.SCRATCH, null),
        """
        head -c 700000 /dev/urandom >data; chmod 640 data; ln -s /nowhere link; mkdir empty locked; echo x >locked/x; chmod 555 locked
        mkfifo pipe; git init -q inner; cd inner; git commit -q --allow-empty -m inner""");
    a.save("1-1");
    a.sh(a.work, "rm -f pipe inner/.git/hooks/*");

    assertThat(b.fingerprint(b.prepare(Workspace.SCRATCH, "1-1"))).isEqualTo(a.fingerprint(a.work));
    assertThat(b.sh(b.work, "git -C inner log --format=%s")).isEqualTo("inner\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRepositoryComesBackWithItsCommitsAndChangesAndTheUsersOwnIsUntouched(boolean worktree) {
    Path repository = a.repository(directory);
    Workspace workspace =
        worktree
            ? Workspace.worktree(repository.toString())
            : Workspace.cloneOf(repository.toString());
    a.sh(repository, "echo staged >staged; git add staged");
    String users = "git for-each-ref; cksum .git/index; git status -s";
    String before = a.sh(repository, "git status -s >/dev/null;" + users);

    a.sh(a.prepare(workspace, null), WORK + "; echo x >ignored");
    a.save("1-1");
    a.sh(a.work, "rm ignored");
    String expected =
        a.fingerprint(a.work) + a.sh(a.work, "git log --format=%H; git branch --show-current");
    Disk.delete(directory.resolve("a"));
    a.sh(repository, "git worktree prune; git prune");

    b.prepare(workspace, "1-1");
    assertThat(
            b.fingerprint(b.work) + b.sh(b.work, "git log --format=%H; git branch --show-current"))
        .isEqualTo(expected);
    assertThat(a.sh(repository, users)).isEqualTo(before);
    assertThat(a.home.resolve("c.txt")).as("What is behind the link").exists();
  }

  @Test
  void theDiffAppliesToTheBaseAndGivesTheSameTree() throws IOException {
    Path repository = a.repository(directory);
    Workspace workspace = Workspace.worktree(repository.toString());
    a.sh(repository, "git config diff.noprefix true; git config color.ui always");
    a.sh(a.prepare(workspace, null), WORK);

    Path patch =
        Files.write(
            directory.resolve("patch"),
            a.blobs.read(a.ask(workspace, WorkerRequest.Diff::new, Blob.class)));
    a.sh(repository, "git apply '" + patch + "'");
    assertThat(a.fingerprint(repository).replaceFirst("^\\. \\S+", ""))
        .isEqualTo(a.fingerprint(a.work).replaceFirst("^\\. \\S+", ""));
  }

  @Test
  void onlyWhatIsNewIsStoredAndGarbageGoesWithoutHarm() {
    a.sh(
        a.prepare(Workspace.cloneOf(a.repository(directory).toString()), null),
        "head -c 2000000 /dev/urandom >z.bin; echo 1 >a.txt");
    assertThat(a.save("1-1").bytes()).isGreaterThan(2_000_000);
    a.sh(a.work, "echo 22 >a.txt");
    assertThat(a.save("1-2").bytes()).isLessThan(10_000);
    assertThat(a.save("1-3")).isEqualTo(new CheckpointSaved(CheckpointId.parse("1-2"), 0));
    a.sh(a.work, "echo 33 >a.txt");
    a.save("1-4");
    a.sh(a.work, "echo unaccepted >more");
    a.save("1-5");

    new Checkpoints(a.blobs.store(), WorkerDisk.SESSION).collectGarbage(CheckpointId.parse("1-4"));
    assertThat(stored())
        .filteredOn(name -> name.endsWith(".json.gz"))
        .containsExactly("1-4.json.gz", "1-5.json.gz");
    b.prepare(Workspace.cloneOf(directory.resolve("code/my repo").toString()), "1-5");
    assertThat(b.fingerprint(b.work)).isEqualTo(a.fingerprint(a.work));
  }

  @Test
  void onlyTheSessionsOwnConversationMovesAndFollowsTheWorkspacesName() {
    ConversationFiles mine = new ConversationFiles(List.of(".bot/chats"), "0123456789abcdef");
    String folder = a.prepare(Workspace.SCRATCH, null).toString().replaceAll("[^A-Za-z0-9]", "-");
    a.sh(
        a.home,
        "mkdir -p .bot/chats/%1$s; cd .bot; echo k >key; cd chats/%1$s; printf '{\"cwd\":\"%%s\",\"text\":\"in %%s\"}' '%2$s' '%2$s' >0123456789abcdef.jsonl; echo other >other.jsonl"
            .formatted("./" + folder, a.work));
    a.at(requests -> requests.save(CheckpointId.parse("1-1"), mine, event -> {}));

    assertThat(
            b.at(
                    requests ->
                        requests.prepare(
                            new RestorePoint(
                                Workspace.SCRATCH, CheckpointId.parse("1-1"), List.of()),
                            mine,
                            event -> {}))
                .forgotten())
        .isFalse();
    assertThat(b.sh(b.home, "find . -type f"))
        .isEqualTo(
            "./.bot/chats/"
                + b.work.toString().replaceAll("[^A-Za-z0-9]", "-")
                + "/0123456789abcdef.jsonl\n");
    assertThat(b.sh(b.home, "cat .bot/chats/*/*"))
        .isEqualTo("{\"cwd\":\"%s\",\"text\":\"in %s\"}", b.work, a.work);
    b.at(
        requests -> {
          requests.erase();
          return null;
        });
    assertThat(b.sh(b.home, "find . -type f")).isEmpty();
    assertThat(b.work.getParent()).doesNotExist();
  }

  @Test
  void aUsersDirectoryIsNeverRestoredOverOrErased() {
    Path repository = a.repository(directory);
    Workspace workspace = Workspace.directory(repository.toString());
    a.sh(a.prepare(workspace, null), "echo agent >a.txt");
    a.save("1-1");
    a.sh(repository, "echo user >a.txt");
    b.prepare(workspace, "1-1");
    b.at(
        requests -> {
          requests.erase();
          return null;
        });
    assertThat(repository.resolve("a.txt")).hasContent("user");
  }

  @Test
  void workThatNoCheckpointHoldsIsMovedAsideAndNeverCleanedUp() {
    a.sh(a.prepare(Workspace.SCRATCH, null), "echo 1 >saved");
    a.save("1-1");
    a.sh(a.work, "echo lost turn >unsaved");
    Consumer<String> discard =
        id ->
            a.at(
                requests -> {
                  requests.discardIfSavedAs(CheckpointId.parse(id));
                  return null;
                });
    discard.accept("1-1");
    assertThat(a.prepare(Workspace.SCRATCH, "1-1").resolve("unsaved")).exists();

    b.sh(b.prepare(Workspace.SCRATCH, "1-1"), "echo 2 >saved");
    b.save("2-1");
    assertThat(a.sh(a.prepare(Workspace.SCRATCH, "2-1"), "cat *")).isEqualTo("2\n");
    assertThat(a.events).singleElement().asString().contains("unsaved-");
    discard.accept("2-1");
    assertThat(a.sh(a.work.getParent(), "ls | wc -l; cat unsaved-*/unsaved"))
        .isEqualTo("1\nlost turn\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo x >>a.txt; git stash -q",
        "git checkout -qb side; git commit -q --allow-empty -m side; git checkout -q main"
      })
  void aCloneWithAStashOrABranchThatNoCheckpointHoldsIsNotCleanedUp(String work) {
    a.prepare(Workspace.cloneOf(a.repository(directory).toString()), null);
    a.save("1-1");
    a.sh(a.work, work);
    a.at(
        requests -> {
          requests.discardIfSavedAs(CheckpointId.parse("1-1"));
          return null;
        });
    assertThat(a.work).isNotEmptyDirectory();
  }

  @Test
  void whatCannotBeRestoredSaysWhy() throws IOException {
    a.sh(a.prepare(Workspace.SCRATCH, null), "echo 1 >one");
    a.save("1-1");

    assertThatThrownBy(() -> b.prepare(Workspace.SCRATCH, "1-2"))
        .hasMessageContaining("one shared blob store");
    Files.writeString(
        directory.resolve("blobs/sessions/s_1/checkpoints").resolve(stored().get(0)), "junk");
    assertThatThrownBy(() -> b.prepare(Workspace.SCRATCH, "1-1")).hasMessageContaining("damaged");
    assertThatThrownBy(() -> b.prepare(Workspace.SCRATCH, "1-1")).hasMessageContaining("damaged");
  }

  @Test
  void aDataDirectoryThatWasMovedKeepsItsUnsavedWork() throws IOException {
    a.sh(a.prepare(Workspace.SCRATCH, null), "echo 1 >unsaved");
    Files.move(directory.resolve("a"), directory.resolve("b"));
    assertThat(b.prepare(Workspace.SCRATCH, null).resolve("unsaved")).hasContent("1");
  }
}
