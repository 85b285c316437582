package dev.drover.gateway.forge;

import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Finds a repository's forge, with the stored git credential that a push there would use. */
public interface Forges {
  /**
   * Fails with an error that says what to store, if no credential covers the URL or the forge's
   * kind is not known. An ssh URL counts as the https URL of its host and path.
   *
   * @param credential the name of the only one that may be used
   */
  Future<Forge> of(
      String url, SessionOwner owner, @Nullable String project, @Nullable String credential);
}
