package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.drover.launcher.local.Scratch;
import dev.drover.model.Text;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.LfsPointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The repository's LFS content. Git-lfs itself is never run, as a pulled file can name its server.
 */
final class LfsStore {
  private static final Pattern SHA_256 = Pattern.compile("[0-9a-f]{64}");

  private final Path storage;
  private final Map<String, Path> received = new HashMap<>();

  LfsStore(Checkout checkout) {
    this.storage =
        checkout
            .commonDirectory()
            .resolve(checkout.git().ask("config", "lfs.storage").orElse("lfs"));
  }

  /** Unpacks the archive into the scratch directory, and checks each file against its name. */
  void receive(Blob archive, WorkSource source, Scratch scratch) {
    Path zip = scratch.newPath();
    source.download(archive, zip);
    Archives.unpack(zip, SessionWork.MAX_BYTES, Archives.MAX_ENTRIES, scratch)
        .forEach(
            (name, file) -> {
              if (!SHA_256.matcher(name).matches() || !name.equals(sha256Of(file))) {
                throw Intake.refusal(
                    "its LFS content is damaged: " + Text.abbreviate(Names.of(name), 100));
              }
              received.put(name, file);
            });
    Disk.delete(zip);
  }

  Optional<Path> contentOf(LfsPointer pointer) {
    return Optional.of(received.getOrDefault(pointer.sha256(), placeOf(pointer.sha256())))
        .filter(file -> Files.isRegularFile(file) && file.toFile().length() == pointer.bytes());
  }

  /** Moves what was received into the repository. */
  void accept() {
    received.forEach(
        (sha256, file) -> {
          Path place = placeOf(sha256);
          try {
            Files.createDirectories(requireNonNull(place.getParent()));
            Files.move(file, place, StandardCopyOption.REPLACE_EXISTING);
          } catch (IOException e) {
            throw Disk.failure("write", place, e);
          }
        });
    received.clear();
  }

  private Path placeOf(String sha256) {
    return storage.resolve(LfsPointer.pathOf(sha256).substring("lfs/".length()));
  }

  private static String sha256Of(Path file) {
    try {
      return MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString();
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }
}
