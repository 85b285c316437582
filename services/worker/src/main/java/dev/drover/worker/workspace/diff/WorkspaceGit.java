package dev.drover.worker.workspace.diff;

import dev.drover.platform.diff.GitRunner;
import dev.drover.worker.workspace.git.Git;

/** The worker's git, as the code that it shares with the gateway runs it. */
record WorkspaceGit(Git git) implements GitRunner {
  @Override
  public byte[] run(byte[] input, String... arguments) {
    return git.withInput(input).bytes(arguments);
  }

  @Override
  public GitRunner with(String variable, Object value) {
    return new WorkspaceGit(git.with(variable, value));
  }
}
