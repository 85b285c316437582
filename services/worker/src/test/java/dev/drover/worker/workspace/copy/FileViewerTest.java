package dev.drover.worker.workspace.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.SessionId;
import dev.drover.model.api.FileView;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileViewerTest {
  @Test
  void eachNameThatIsListedCanBeOpened(@TempDir Path directory) throws IOException {
    Path root = Files.createDirectory(directory.resolve("work"));
    Path latin =
        Files.createDirectory(
            FileNames.resolve(
                root, FileNames.decode("café".getBytes(StandardCharsets.ISO_8859_1))));
    Files.writeString(latin.resolve("\"quoted\""), "Here");
    FileViewer viewer =
        new FileViewer(
            new SessionId("s_1"),
            root,
            new Blobs(new DirectoryStore(directory.resolve("blobs"))),
            Secrets.NONE);

    assertThat(viewer.show("").entries())
        .extracting(FileView::path)
        .containsExactly("\"caf\\351\"");
    assertThat(viewer.show("\"caf\\351\"/\"quoted\"").text()).isEqualTo("Here");
  }
}
