package dev.drover.worker.workspace.git;

import dev.drover.worker.redact.Secrets;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The variables and the sandbox of the commands that work on a session's workspace. A workspace's
 * own git settings can run programs, so the commands get no more than the agent does.
 *
 * @param environment its HOME is where the agent's conversations are kept
 * @param formerHome a home that the session has had to leave, and that its sandbox no longer holds
 */
public record CommandEnvironment(
    Map<String, String> environment,
    Secrets secrets,
    @Nullable Confinement confinement,
    GitIdentity identity,
    @Nullable Path formerHome) {
  /** For work that is nobody's. */
  public CommandEnvironment(
      Map<String, String> environment, Secrets secrets, @Nullable Confinement confinement) {
    this(environment, secrets, confinement, GitIdentity.NONE, null);
  }

  public CommandEnvironment as(GitIdentity whose) {
    return new CommandEnvironment(
        whose.addTo(environment), secrets, confinement, whose, formerHome);
  }

  /** Leaves out the variables, which hold secrets. */
  @Override
  public String toString() {
    return String.valueOf(confinement);
  }
}
