package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.PreparedCopy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Git objects in the blob store, for a copy of the workspace that may lack them. */
public final class StoredPack {
  private final PreparedCopy workspace;
  private final String key;

  public StoredPack(PreparedCopy workspace, String key) {
    this.workspace = workspace;
    this.key = key;
  }

  /** Stores the objects and all that they need, but for what the session's base has. */
  public void put(Collection<String> objects) {
    Stream<String> known =
        Stream.ofNullable(workspace.metadata().base())
            .flatMap(base -> Stream.of("^" + base, "^" + base + "^{tree}"));
    String revisions =
        Stream.concat(objects.stream(), known).collect(Collectors.joining("\n", "", "\n"));
    Path pack = workspace.copy().emptyTemporary().resolve("pack");
    workspace
        .git()
        .withInput(revisions.getBytes(UTF_8))
        .runInto(pack, "pack-objects", "--quiet", "--revs", "--stdout");
    Path draft = workspace.store().newDraft();
    try (InputStream in = Files.newInputStream(pack, LinkOption.NOFOLLOW_LINKS)) {
      Files.copy(in, draft);
      workspace.store().put(key, draft);
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
      Disk.delete(pack);
    }
  }

  /** Gives the workspace the objects. False if the store has none under this key. */
  public boolean unpack() {
    Optional<ObjectStore.Fetched> found = workspace.store().fetch(key);
    if (found.isEmpty()) {
      return false;
    }
    Path pack = workspace.copy().emptyTemporary().resolve("pack");
    try (ObjectStore.Fetched fetched = found.get()) {
      Files.copy(fetched.file(), pack);
      workspace.git().runFrom(pack, "index-pack", "--stdin");
      return true;
    } catch (IOException e) {
      throw Disk.failure("write", pack, e);
    } finally {
      Disk.delete(pack);
    }
  }
}
