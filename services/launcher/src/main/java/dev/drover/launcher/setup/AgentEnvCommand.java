package dev.drover.launcher.setup;

import dev.drover.launcher.program.UsageException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sets an agent's variables. */
@Command(
    name = "env",
    description = "List or change an agent's variables, which are stored encrypted.")
final class AgentEnvCommand implements Callable<Integer> {

  @Mixin private EnvOptions options = new EnvOptions();

  @Option(names = "--personal", description = "Your own keys, which only your sessions get.")
  private boolean personal;

  @Option(
      names = "--project",
      paramLabel = "ID",
      description = "The keys that this project's sessions get.")
  private @Nullable String project;

  @Override
  public Integer call() {
    if (personal && project != null) {
      throw new UsageException("Give --personal or --project, and not both.");
    }
    return options.run(options.owner, project, personal);
  }
}
