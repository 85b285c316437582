package dev.drover.launcher.commands;

import dev.drover.client.SessionChannel;
import dev.drover.launcher.shell.LocalTerminal;
import dev.drover.launcher.shell.RemoteShell;
import dev.drover.launcher.shell.ShellWords;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Opens a terminal where the agent works. */
@Command(
    name = "shell",
    description = {
      "Open a terminal in a session's workspace.",
      "To leave one that no longer answers, type Enter, ~ and a full stop."
    })
public final class ShellCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      description = "After --, what to run in place of a shell, written as for 'drover exec'.")
  private @Nullable List<String> words;

  @Override
  public Integer call() throws IOException {
    LocalTerminal local = LocalTerminal.open();
    String command = words == null ? null : ShellWords.command(words);
    try (SessionChannel remote = session.open(RemoteShell.request(local, command))) {
      return new RemoteShell(local, remote).run();
    }
  }
}
