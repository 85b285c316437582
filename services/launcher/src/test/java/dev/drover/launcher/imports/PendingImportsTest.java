package dev.drover.launcher.imports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.pull.UserMachine;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PendingImportsTest {
  private static final SessionId SESSION = SessionId.derivedFrom("imported");
  private static final CheckpointId FIRST = new CheckpointId(0, 1);
  private static final CheckpointId REPEAT = new CheckpointId(0, 2);

  @TempDir Path directory;

  @Test
  void aRepeatNotesWhatTheFirstArchiveHeld() throws Exception {
    pending().keep(FIRST, archiveOf("first"));
    pending().keep(REPEAT, archiveOf("repeat"));

    pending().settle(SESSION, FIRST, false);
    pending().drop(REPEAT);

    assertThat(noted()).isEqualTo("first");
    assertThat(directory.resolve("data/importing")).isEmptyDirectory();
  }

  @Test
  void whatIsAlreadyNotedGivesWayOnlyToANewSession() throws Exception {
    pending().keep(REPEAT, archiveOf("noted"));
    pending().settle(SESSION, REPEAT, true);

    pending().keep(FIRST, archiveOf("other"));
    pending().settle(SESSION, FIRST, false);
    assertThat(noted()).isEqualTo("noted");

    pending().keep(FIRST, archiveOf("other"));
    pending().settle(SESSION, FIRST, true);
    assertThat(noted()).isEqualTo("other");
  }

  @Test
  void onlyAFewUnansweredArchivesAreKept() throws IOException {
    for (int number = 1; number <= 7; number++) {
      pending().keep(new CheckpointId(0, number), archiveOf("lost"));
    }

    assertThat(Disk.children(directory.resolve("data/importing"))).hasSize(5);
  }

  /** A new one each time, as in another run of the command. */
  private PendingImports pending() {
    return new PendingImports(
        new UserMachine(
            Disk.privateDirectory(directory.resolve("project")),
            Map.of("PATH", System.getenv("PATH"), "HOME", directory.toString()),
            directory.resolve("data")),
        "conversation");
  }

  private Path archiveOf(String content) throws IOException {
    Path archive = directory.resolve("import.zip");
    List<ImportManifest.File> files = List.of(new ImportManifest.File("a", false, null));
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry(ImportManifest.WORK + "a"));
      zip.write(content.getBytes(UTF_8));
      zip.putNextEntry(new ZipEntry(ImportManifest.ENTRY));
      zip.write(
          Json.bytes(
              new ImportManifest(1, "/", null, null, files, List.of(), List.of(), List.of())));
    }
    return archive;
  }

  private String noted() throws IOException {
    Path repository = Disk.children(directory.resolve("data/imported")).get(0);
    Process git =
        new ProcessBuilder(
                "git",
                "--git-dir=" + repository,
                "show",
                "refs/drover/" + SESSION + "/main/files:a")
            .redirectErrorStream(true)
            .start();
    return new String(git.getInputStream().readAllBytes(), UTF_8);
  }
}
