package dev.drover.gateway.imports;

import dev.drover.model.api.ImportManifest;

/**
 * Says which files an import may put into an agent's home. Other sessions may share that home, and
 * only an agent's module knows which of its files belong to one conversation.
 */
@FunctionalInterface
public interface MemoryPaths {
  /**
   * Whether the path, from the home, is the log or a side file of that conversation in {@link
   * ImportManifest#WORKSPACE}. It does not block.
   */
  boolean allows(String path, String conversation);
}
