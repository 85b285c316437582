package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * Asks for an agent's CLI in Drover's own directory.
 *
 * @param worker only this worker; by default every worker, including those that join later
 * @param version installs exactly this version
 * @param leastVersion installs this version or a later one. An install that is new enough stays.
 * @param approve for a {@code remote} entry of the registry, the approval that the entry lists.
 *     Show the user its {@code install} and {@code launch} commands first.
 */
public record InstallRequest(
    @Nullable String worker,
    @Nullable String version,
    @Nullable String leastVersion,
    @Nullable String approve) {
  public static final InstallRequest LATEST = new InstallRequest(null, null, null, null);
}
