package dev.drover.launcher.commands;

import dev.drover.client.SessionChannel;
import dev.drover.launcher.shell.RemoteCommand;
import dev.drover.launcher.shell.ShellWords;
import dev.drover.model.api.ChannelRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs a command where the agent works. */
@Command(name = "exec", description = "Run a command in a session's workspace.")
public final class ExecCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COMMAND",
      description =
          "After --. One word is a script for sh, such as 'make | tail'. Several are a program and its arguments.")
  private List<String> words = List.of();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "End it after this long, such as 10m, and exit with 124.")
  private @Nullable Duration timeout;

  @Override
  public Integer call() {
    try (SessionChannel command =
        session.open(new ChannelRequest.Exec(ShellWords.command(words), timeout))) {
      return RemoteCommand.run(command);
    }
  }
}
