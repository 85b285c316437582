package dev.drover.launcher.setup;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Sets a project's secrets. */
@Command(name = "env", description = "List or change the secrets of a project's MCP servers.")
final class ProjectEnvCommand implements Callable<Integer> {

  @Mixin private EnvOptions options = new EnvOptions();

  @Override
  public Integer call() {
    return options.run(null, options.owner, false);
  }
}
