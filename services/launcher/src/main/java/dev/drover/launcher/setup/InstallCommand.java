package dev.drover.launcher.setup;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Installs an agent. */
@Command(
    name = "install",
    description = "Install an agent's CLI into Drover's own directory on the workers.")
final class InstallCommand implements Callable<Integer> {
  @Mixin private InstallOptions options = new InstallOptions();

  @Override
  public Integer call() {
    return options.run(false);
  }
}
