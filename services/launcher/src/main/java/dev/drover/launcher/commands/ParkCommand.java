package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.Received;
import dev.drover.launcher.program.EachId;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.internal.ErrorCode;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Parks a session. */
@Command(
    name = "park",
    description = "Stop a session between turns or at its next approval, and free its process.")
public final class ParkCommand implements Callable<Integer> {
  @Mixin private SessionArguments sessions = new SessionArguments();

  @Option(names = "--reason", paramLabel = "TEXT", description = "A reason to record in the log.")
  private @Nullable String reason;

  @Option(names = "--detach", description = "Do not wait until it has parked.")
  private boolean detach;

  @Override
  public Integer call() {
    sessions.together(
        id -> {
          sessions.client().park(id, reason);
          return detach
              ? EachId.Wait.NONE
              : () -> {
                awaitParked(sessions.client(), id);
                System.err.println("Parked. To go on: drover resume " + id);
              };
        });
    return 0;
  }

  /** Returns once no worker runs the session, or only people's channels keep it there. */
  static void awaitParked(DroverClient client, SessionId id) {
    SessionView view = client.session(id);
    boolean inUse = !view.activity().channels().isEmpty();
    if (inUse) {
      System.err.println("It keeps its worker while a command, a terminal or a port is open.");
    }
    if (view.worker() == null || (inUse && view.turn() == null)) {
      return;
    }
    if (view.state() == SessionState.RUNNING) {
      System.err.println("Waiting for its turn to end, or to ask for something.");
    }

    try (EventFeed feed = client.follow(id, view.lastSeq())) {
      Payload end =
          Stream.generate(feed::next)
              .takeWhile(Optional::isPresent)
              .flatMap(Optional::stream)
              .map(Received::data)
              .filter(
                  data ->
                      data instanceof SessionReleased
                          || data instanceof SessionResumed
                          || (inUse && data instanceof Payload.TurnCompleted))
              .findFirst()
              .orElse(null);
      if (end == null || end instanceof SessionResumed) {
        throw ErrorCode.CONFLICT.exception(
            "Someone resumed or stopped the session before it had parked.");
      }
    }
  }
}
