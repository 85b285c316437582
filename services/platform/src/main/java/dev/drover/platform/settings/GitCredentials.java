package dev.drover.platform.settings;

import static java.util.Objects.requireNonNull;

import dev.drover.model.api.Team;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored git credentials that one session may use.
 *
 * @param usable in the order in which they are tried: the owner's, the project's and the cluster's,
 *     and within each the longest URL first
 * @param forbiddingTeam forbids the session the cluster's credentials, those in {@code drover.yaml}
 *     and the machine's own
 */
public record GitCredentials(List<StoredSecret> usable, @Nullable String forbiddingTeam) {
  private static final Comparator<StoredSecret> PRECEDENCE =
      Comparator.comparing((StoredSecret secret) -> secret.name().owner() == null)
          .thenComparing(secret -> secret.name().project() == null)
          .thenComparing(secret -> -GitUrls.depthOf(urlOf(secret)))
          .thenComparing(secret -> secret.name().label());

  public static GitCredentials of(
      StoredSettings stored, @Nullable SessionOwner owner, @Nullable String project) {
    String user = owner == null ? null : owner.user();
    String team =
        Optional.ofNullable(owner)
            .flatMap(stored.teams()::forbiddingClusterCredentials)
            .map(Team::id)
            .orElse(null);
    return new GitCredentials(
        stored.gitCredentials().stream()
            .filter(secret -> secret.name().owner() == null || secret.name().owner().equals(user))
            .filter(
                secret ->
                    secret.name().project() == null || secret.name().project().equals(project))
            .filter(
                secret ->
                    team == null
                        || secret.name().owner() != null
                        || secret.name().project() != null)
            .sorted(PRECEDENCE)
            .toList(),
        team);
  }

  /** Only the owner's. */
  public GitCredentials personal() {
    return new GitCredentials(
        usable.stream().filter(secret -> secret.name().owner() != null).toList(), null);
  }

  /** Only those of GitHub Apps. */
  public GitCredentials apps() {
    return new GitCredentials(usable.stream().filter(StoredSecret::holdsAppKey).toList(), null);
  }

  public boolean has(@Nullable String name) {
    return usable.stream().anyMatch(secret -> secret.name().label().equals(name));
  }

  /** The workspace's credential, if only a worker's {@code drover.yaml} can supply it. */
  public @Nullable String neededFromWorker(Workspace workspace) {
    return forbiddingTeam != null || has(workspace.credential()) ? null : workspace.credential();
  }

  /**
   * Whether a worker that knows nothing of these might sign in to the workspace's remotes as
   * someone else.
   */
  public boolean bearOn(Workspace workspace) {
    if (workspace.kind() == Workspace.Kind.SCRATCH) {
      return false;
    }
    if (forbiddingTeam != null || workspace.credential() != null) {
      return forbiddingTeam != null || has(workspace.credential());
    }
    // Only a worker learns the URLs of a directory's origin, of submodules and of LFS servers.
    String url = workspace.submodules() || workspace.lfs() ? null : workspace.url();
    return usable.stream().anyMatch(secret -> url == null || GitUrls.covers(urlOf(secret), url));
  }

  /**
   * Throws if the workspace names a credential that is neither its owner's nor its project's, and
   * must be.
   */
  public void checkAllowed(@Nullable String name) {
    if (name != null && forbiddingTeam != null && !has(name)) {
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          "The team '%s' forbids the cluster's git credentials, and neither the session's owner nor its project has one named '%s'. %s"
              .formatted(forbiddingTeam, name, howToStore(name, "URL")));
    }
  }

  /** The sentence that ends a refusal. */
  public static String howToStore(String name, String url) {
    return "Store your own with: drover git-credentials set %s --personal --for %s"
        .formatted(name, url);
  }

  private static String urlOf(StoredSecret secret) {
    return requireNonNull(secret.git()).url();
  }
}
