package dev.drover.platform.blobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryStoreTest {
  private static final byte[] BYTES = {1};

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "a mount point", "a file"})
  void aDirectoryThatIsAwayTakesNothingAndLacksNothingUntilItIsBack(String inItsPlace)
      throws IOException {
    Path root = directory.resolve("blobs");
    DirectoryStore store = new DirectoryStore(root);
    BlobStoreId.watch(store).close();
    store.put("sessions/a/one", BYTES);
    Path away = Files.move(root, directory.resolve("away"));
    if (inItsPlace.equals("a mount point")) {
      Files.createDirectory(root);
    } else if (inItsPlace.equals("a file")) {
      Files.createFile(root);
    }

    for (Runnable use :
        List.<Runnable>of(
            () -> store.read("sessions/a/one"),
            () -> store.put("sessions/a/two", BYTES),
            () -> store.list("sessions/", object -> {}))) {
      assertThatThrownBy(use::run).matches(ErrorCode.BLOB_STORE_ERROR::matches);
    }

    Files.deleteIfExists(root);
    Files.move(away, root);
    assertThat(store.read("sessions/a/one")).hasValue(BYTES);
    assertThat(store.read("sessions/a/two")).isEmpty();
  }

  @Test
  void anObjectIsStoredThoughDeletingAnotherRemovesTheirFolder() {
    DirectoryStore store = new DirectoryStore(directory);
    Stream.of("one", "two")
        .map(name -> "sessions/a/blobs/" + name)
        .map(
            key ->
                CompletableFuture.runAsync(
                    () -> {
                      for (int round = 0; round < 100; round++) {
                        store.put(key, BYTES);
                        assertThat(store.read(key)).hasValue(BYTES);
                        store.delete(key);
                      }
                    },
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void aDirectoryThatHasLostOnlyItsIdGoesOn() {
    DirectoryStore store = new DirectoryStore(directory);
    BlobStoreId.watch(store).close();
    store.delete(BlobStoreId.KEY);

    store.put("sessions/a/one", BYTES);
    assertThat(store.read("sessions/a/one")).hasValue(BYTES);
  }

  @Test
  void aStartWhileTheDirectoryIsAwayBeginsNoNewStoreUnlessTheNoteIsDeleted() throws IOException {
    Path root = directory.resolve("blobs");
    Path note = directory.resolve("note");
    BlobStoreId.watch(new DirectoryStore(root, note)).close();
    Disk.emptyDirectory(root);

    DirectoryStore restarted = new DirectoryStore(root, note);
    BlobStoreId.watch(restarted).close();
    assertThatThrownBy(() -> restarted.put("sessions/a/one", BYTES))
        .hasMessageContaining("delete " + note);
    assertThat(root).isEmptyDirectory();

    new DirectoryStore(directory.resolve("other"), note).put("one", BYTES);
    assertThat(directory.resolve("other/one")).exists();
    Files.delete(note);
    BlobStoreId.watch(new DirectoryStore(root, note)).close();
    assertThat(root.resolve(BlobStoreId.KEY)).exists();
  }
}
