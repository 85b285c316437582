package dev.drover.worker.workspace.git;

import dev.drover.agent.AgentDescriptor;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.GitAuthor;
import dev.drover.platform.settings.GitCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who a session is to git.
 *
 * @param keys open the credentials
 * @param author absent if commits keep the machine's identity
 * @param agent the co-author of the commits that Drover makes
 */
public record GitIdentity(
    GitCredentials credentials,
    Keyring keys,
    @Nullable GitAuthor author,
    @Nullable GitAuthor agent) {
  /** Of work that is nobody's. */
  public static final GitIdentity NONE =
      new GitIdentity(new GitCredentials(List.of(), null), Keyring.NONE, null, null);

  public static GitIdentity of(
      StoredSettings stored,
      Keyring keys,
      @Nullable SessionOwner owner,
      @Nullable String project,
      @Nullable AgentDescriptor agent) {
    return new GitIdentity(
        GitCredentials.of(stored, owner, project),
        keys,
        owner == null ? null : GitAuthor.ofCommitsBy(owner.user(), stored).orElse(null),
        agent == null ? null : new GitAuthor(agent.label(), agent.id() + "@agents.drover.invalid"));
  }

  /**
   * These win over the {@code user.name} of a repository, which is that of whoever checked it out.
   */
  public Map<String, String> variables() {
    return author == null
        ? Map.of()
        : Map.of(
            "GIT_AUTHOR_NAME", author.name(),
            "GIT_AUTHOR_EMAIL", author.email(),
            "GIT_COMMITTER_NAME", author.name(),
            "GIT_COMMITTER_EMAIL", author.email());
  }

  /** The environment, with {@link #variables} in place of any that the worker has. */
  public Map<String, String> addTo(Map<String, String> environment) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(variables());
    return all;
  }
}
