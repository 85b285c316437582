package dev.drover.platform.checkpoint;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a gateway knows of the result of a rebase or a merge, which a worker stores beside the
 * checkpoint that it follows. Only workers read the rest of that record. Every call blocks.
 */
public final class StoredMerges {
  private final ObjectStore store;
  private final SessionId session;

  public StoredMerges(ObjectStore store, SessionId session) {
    this.store = store;
    this.session = session;
  }

  public static String keyOf(SessionId session) {
    return Blobs.folderOf(session) + "merges.json";
  }

  public static String packKeyOf(SessionId session, String state) {
    return Blobs.folderOf(session) + "merges/" + state + ".pack";
  }

  /** Whether the workspace has been rebased or merged into since that checkpoint. */
  public boolean hasAnyAfter(CheckpointId checkpoint) {
    return logAfter(checkpoint).isPresent();
  }

  /** Makes what follows that checkpoint, if anything does, follow the fork's first one too. */
  public void copyAfter(CheckpointId checkpoint, SessionId fork, CheckpointId first) {
    logAfter(checkpoint)
        .ifPresent(
            log -> {
              ObjectNode state = log.withObjectProperty("state");
              state.put("after", first.toString()).put("edited", 0);
              // Which of origin's commits were merged matters only to the original's branches.
              log.remove("conflicted");
              log.putArray("tips");
              copyPack(state.path("id").asText(), fork);
              store.put(keyOf(fork), Json.bytes(log));
            });
  }

  private void copyPack(String state, SessionId fork) {
    Path draft = store.newDraft();
    try (ObjectStore.Fetched pack =
        store
            .fetch(packKeyOf(session, state))
            .orElseThrow(
                () ->
                    ErrorCode.CONFLICT.exception(
                        "The session was rebased or merged into meanwhile. Fork it again, or name a turn."))) {
      Files.copy(pack.file(), draft);
      store.put(packKeyOf(fork, state), draft);
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
    }
  }

  private Optional<ObjectNode> logAfter(CheckpointId checkpoint) {
    return store
        .read(keyOf(session))
        .map(bytes -> Json.read(bytes, ObjectNode.class))
        .filter(log -> log.hasNonNull("state"))
        .filter(
            log -> checkpoint.compareTo(CheckpointId.parse(log.at("/state/after").asText())) <= 0);
  }
}
