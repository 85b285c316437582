package dev.drover.worker.provision;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Settings;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandEnvironment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a session needs to know of this worker's agents, homes and sandboxes. Thread-safe. */
public interface AgentProvider {
  /**
   * Blocks. Readies the session's agent, or throws a {@link DroverException} with what it lacks.
   */
  ProvisionedAgent provide(SessionId session, @Nullable SessionOwner owner, Settings settings);

  /**
   * Blocks. What git and the set-up command run in. {@code earlier} are secrets that the session's
   * agent was given before, which its files may still hold.
   */
  CommandEnvironment commandEnvironmentOf(
      SessionId session, @Nullable SessionOwner owner, Settings settings, Secrets earlier);

  /** Blocks. These agents share the session, so its files may hold the secrets of any of them. */
  void share(SessionId session, List<String> agents);

  /** The paths in an agent's home under which it keeps its conversations. */
  List<String> statePathsOf(String agent);
}
