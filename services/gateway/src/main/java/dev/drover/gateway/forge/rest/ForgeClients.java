package dev.drover.gateway.forge.rest;

import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.forge.Repository;
import dev.drover.model.api.ForgeKind;
import dev.drover.platform.forge.ForgeSite;
import io.vertx.core.Context;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Opens repositories on forges. They share connections, and each login's cache and rate limit. */
public final class ForgeClients implements AutoCloseable {
  private final Transport transport;
  private final Throttle throttle;
  private final AnswerCache cache = new AnswerCache();
  private final GiteaConflicts conflicts;

  /** Blocks, to read the trusted certificates. */
  public ForgeClients(Context context, InstantSource clock) {
    transport = new Transport(context);
    throttle = new Throttle(context, clock);
    conflicts = new GiteaConflicts(clock);
  }

  /**
   * Makes no request.
   *
   * @param apiUrl if it is not the {@linkplain ForgeSite#usualApi usual one}
   */
  public Forge open(
      ForgeKind kind, Repository repository, @Nullable String apiUrl, ForgeLogin login) {
    String root =
        apiUrl == null
            ? ForgeSite.usualApi(kind, repository.server())
            : apiUrl.replaceAll("/+$", "");
    RestApi api =
        new RestApi(root, login, new Refusals(kind, repository), transport, throttle, cache);
    return switch (kind) {
      case GITHUB -> new GitHub(repository, api, login);
      case GITLAB -> new GitLab(repository, api);
      case GITEA -> new Gitea(repository, api, conflicts);
    };
  }

  /** Fails the requests that are under way, and all later ones. */
  @Override
  public void close() {
    transport.close();
  }
}
