package dev.drover.launcher.commands;

import dev.drover.model.SessionId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Resumes a parked session. */
@Command(name = "resume", description = "Let a parked session go on, or end its wait for a limit.")
public final class ResumeCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      paramLabel = "NOTE",
      description = "A prompt that runs before any that are queued; - reads it from stdin.")
  private List<String> words = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    SessionId id = session.id();
    session.client().resume(id, words.isEmpty() ? null : PromptArgument.read(words));
    System.err.println("Resumed. To watch: drover attach " + id);
    return 0;
  }
}
