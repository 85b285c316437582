package dev.drover.launcher.commands;

import dev.drover.model.Durations;
import dev.drover.model.SessionId;
import dev.drover.model.api.RunningRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows and cancels slow work on a workspace. */
@Command(
    name = "requests",
    description = "List the diffs, reads and publishes that are running for a session.")
public final class RequestsCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--cancel",
      paramLabel = "REQUEST",
      description = "Cancel this request, instead of listing.")
  private @Nullable String cancel;

  @Override
  public Integer call() {
    SessionId id = session.id();
    if (cancel != null) {
      session.client().cancelRequest(id, cancel);
      System.err.println("The request is being cancelled.");
      return 0;
    }
    List<RunningRequest> running = session.client().requests(id);
    Table table = new Table("REQUEST", "KIND", "BY", "FOR", "DOING");
    for (RunningRequest request : running) {
      table.add(
          request.id(),
          request.kind(),
          request.by(),
          Durations.format(Duration.ofSeconds(request.seconds())),
          request.doing());
    }
    table.print();
    return 0;
  }
}
