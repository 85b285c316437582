package dev.drover.worker.workspace.copy;

import dev.drover.platform.checkpoint.Base;
import org.jspecify.annotations.Nullable;

/** Where a workspace's repository comes from. Each method starts from an empty workspace. */
public interface RepositorySource {
  /** Makes a new workspace. */
  Base create();

  /**
   * Writes the base's objects into the git directories of its checkouts, and nothing else. A
   * checkpoint holds the rest.
   */
  void supplyObjects(Base base);

  /** Makes a whole repository that holds the commit, for a checkpoint with no git directory. */
  Base recreate(@Nullable String commit);
}
