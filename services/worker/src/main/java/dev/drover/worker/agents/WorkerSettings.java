package dev.drover.worker.agents;

import dev.drover.platform.config.Retention;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SetupSettings;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.secrets.Keyring;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an operator chooses for a worker.
 *
 * @param slots how many sessions it holds at once
 * @param environment what its agents' environments are made from
 * @param sessionOutputBytes what an agent may put out for one prompt; absent for no limit
 * @param hidden what no sandbox shows, such as the data directory
 * @param standalone it is part of {@code drover serve}
 */
public record WorkerSettings(
    String id,
    Map<String, String> labels,
    int slots,
    WorkspaceSettings workspaces,
    Retention retention,
    Map<String, String> environment,
    int maxMessageBytes,
    @Nullable Long sessionOutputBytes,
    SessionLimits sessionLimits,
    SetupSettings setup,
    Keyring keys,
    List<Path> hidden,
    boolean standalone) {
  /** Without a sandbox, any session could read them. A standalone server is trusted with that. */
  public boolean takesPersonalCredentials() {
    return standalone || !setup.sandbox().kind().equals("host");
  }

  /** Leaves out the environment, which holds secrets. */
  @Override
  public String toString() {
    return id;
  }
}
