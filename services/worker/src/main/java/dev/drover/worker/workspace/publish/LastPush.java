package dev.drover.worker.workspace.publish;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.worker.workspace.copy.PreparedCopy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a session last pushed to one branch. If someone then rewrites the branch, this alone tells
 * the work that they have seen, and may have dropped, from the work that is still unpublished.
 */
public final class LastPush {
  private static final Logger LOG = LoggerFactory.getLogger(LastPush.class);
  private static final int FORMAT = 1;

  /**
   * The content of its file in the blob store.
   *
   * @param head the workspace's HEAD at that time
   */
  public record Pushed(int v, String commit, String tree, @Nullable String head) {}

  private final PreparedCopy workspace;
  private final String key;
  private final StoredPack files;

  public LastPush(PreparedCopy workspace, String branch) {
    String name = Blobs.folderOf(workspace.copy().session) + "pushed/" + Ids.digest(branch);
    this.workspace = workspace;
    this.key = name + ".json";
    this.files = new StoredPack(workspace, name + ".pack");
  }

  public Optional<Pushed> read() {
    return workspace.store().read(key).map(bytes -> Json.read(bytes, Pushed.class));
  }

  /**
   * Gives the workspace the pushed tree. A push comes after the turn's checkpoint, so a restored
   * copy lacks it, and so does origin once the branch is rewritten.
   */
  public void bringTree() {
    files.unpack();
  }

  /** The push has succeeded, whether or not this does. */
  void note(String commit, String tree, @Nullable String head) {
    try {
      files.put(List.of(tree));
      workspace.store().put(key, Json.bytes(new Pushed(FORMAT, commit, tree, head)));
    } catch (DroverException e) {
      LOG.warn("A push of {} was not noted. {}", workspace.copy().session, e.getMessage());
    }
  }
}
