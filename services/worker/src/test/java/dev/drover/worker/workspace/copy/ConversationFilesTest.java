package dev.drover.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.platform.checkpoint.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConversationFilesTest {
  private static final String BEFORE = "[\"/old\",\"/old/é\",\"/older\",\"\\\"/old/\",\"id-one\"]";
  private static final String AFTER = "[\"/n$1\",\"/n$1/é\",\"/older\",\"\\\"/old/\",\"id-2\"]";

  @TempDir Path directory;

  @Test
  void aLongLineIsChangedAlikeWhereverAPieceOfItEnds() throws IOException {
    for (int inFirst = 0; inFirst <= BEFORE.getBytes(UTF_8).length + 8; inFirst++) {
      String padding = "x".repeat(ConversationFiles.PIECE_BYTES - inFirst);

      assertThat(relocated(padding + BEFORE + "x".repeat(8)))
          .isEqualTo(padding + AFTER + "x".repeat(8));
    }
  }

  @Test
  void aFileKeepsItsLineEndsAndMayBeEmpty() throws IOException {
    assertThat(relocated(BEFORE + "\r\n\nid-one")).isEqualTo(AFTER + "\r\n\nid-2");
    assertThat(relocated("")).isEmpty();
  }

  private String relocated(String text) throws IOException {
    Path moved = directory.resolve("moved");
    ConversationFiles.relocate(
        Files.writeString(directory.resolve("saved"), text),
        moved,
        "/old",
        "/n$1",
        new Manifest.Rename("id-one", "id-2"));
    return Files.readString(moved);
  }
}
