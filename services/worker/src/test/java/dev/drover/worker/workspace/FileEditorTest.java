package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.Workspace;
import dev.drover.model.session.Edit;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.FileEditor;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileEditorTest {
  @Test
  void anAttachmentsNameIsOnePlainFileName() {
    assertThat(
            Stream.of(
                    "../../etc/passwd", "C:\\a\\b.txt", "-rf *.png", ".git", "..", "a\nb\0.日本", "")
                .map(FileEditor::safeName))
        .containsExactly("passwd", "b.txt", "rf_.png", "git", "file", "a_b_.日本", "file");
    assertThat(FileEditor.safeName("𐐀".repeat(500) + ".pdf"))
        .endsWith("𐐀.pdf")
        .satisfies(name -> assertThat(name.getBytes(UTF_8).length).isLessThan(255));
  }

  @Test
  void aCopyIsBehindUntilItHasTheLatestCheckpointAndEditsAndAppliesEachEditOnce(
      @TempDir Path directory) {
    try (WorkerDisk site = new WorkerDisk(directory, "a", 1 << 20)) {
      Path work = site.prepare(Workspace.SCRATCH, null);
      CheckpointId saved = site.save("1-1").id();
      RestorePoint edited =
          new RestorePoint(
              Workspace.SCRATCH,
              saved,
              List.of(
                  new Edit(
                      7,
                      "note",
                      site.blobs.put(WorkerDisk.SESSION, "person".getBytes(UTF_8), ""))));
      Predicate<RestorePoint> isBehind =
          restorePoint -> site.at(requests -> requests.isBehind(restorePoint));
      assertThat(
              List.of(
                  edited, new RestorePoint(Workspace.SCRATCH, new CheckpointId(2, 1), List.of())))
          .allMatch(isBehind);

      site.at(requests -> requests.prepare(edited, ConversationFiles.NONE, site.events::add));
      site.sh(work, "printf ', agent' >>note");
      site.at(requests -> requests.prepare(edited, ConversationFiles.NONE, site.events::add));
      assertThat(work.resolve("note")).hasContent("person, agent");
      assertThat(isBehind.test(edited)).isFalse();
    }
  }
}
