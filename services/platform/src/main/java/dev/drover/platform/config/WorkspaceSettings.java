package dev.drover.platform.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What a worker allows its sessions' workspaces.
 *
 * @param roots the directories that sessions may work under; with none, any directory
 * @param credentials by the name that sessions give
 * @param timeout for a clone, a set-up command or a push
 * @param checkpointBytes the most that one checkpoint may restore
 */
public record WorkspaceSettings(
    List<Path> roots, Map<String, Credential> credentials, Duration timeout, int checkpointBytes) {
  public static final WorkspaceSettings DEFAULT = StorageKeys.workspaces(YamlSection.emptyFile());

  /** A git login, which is sent only to repositories under {@code url}. */
  public record Credential(String url, String username, String password) {
    /** Leaves out the password. */
    @Override
    public String toString() {
      return url;
    }
  }

  /** No checkpoint then holds more than a session may have on the disk. */
  public WorkspaceSettings within(SessionLimits limits) {
    Long disk = limits.diskBytes();
    return disk == null || disk >= checkpointBytes
        ? this
        : new WorkspaceSettings(roots, credentials, timeout, disk.intValue());
  }
}
