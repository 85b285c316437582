package dev.drover.worker.channel;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessListener;
import dev.drover.model.SessionId;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Where one channel of a session runs.
 *
 * @param commands starts programs in the session's sandbox
 * @param environment the agent's, without its keys
 */
public record Site(
    SessionId session, CommandRunner commands, Path directory, Map<String, String> environment) {
  /** A program in the workspace. */
  public Launch launch(List<String> command) {
    return Launch.of(command).in(directory).withEnvironment(environment);
  }

  /** Blocks. Starts it in the sandbox, under the session's limits. */
  public Child start(Launch launch, ProcessListener listener) {
    return commands.startLimited(launch, listener);
  }

  /** Leaves out the variables, which hold secrets. */
  @Override
  public String toString() {
    return session + " in " + directory;
  }
}
