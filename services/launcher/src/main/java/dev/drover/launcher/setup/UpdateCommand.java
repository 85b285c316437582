package dev.drover.launcher.setup;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Updates an agent. */
@Command(
    name = "update",
    description = "Install an agent's CLI again: the latest version, unless another is given.")
final class UpdateCommand implements Callable<Integer> {
  @Mixin private InstallOptions options = new InstallOptions();

  @Override
  public Integer call() {
    return options.run(true);
  }
}
