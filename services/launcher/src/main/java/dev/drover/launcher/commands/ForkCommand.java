package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNull;

import dev.drover.client.Received;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Forks a session. */
@Command(
    name = "fork",
    description =
        "Make a new session with the conversation and the files of a finished turn, and print its id.")
public final class ForkCommand implements Callable<Integer> {
  private static final Map<String, String> LATEST_EVENTS = Map.of("tail", "200", "deltas", "false");

  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--turn",
      paramLabel = "ID",
      description = "Its prompt's id (default: the last turn that has a checkpoint).")
  private @Nullable String turn;

  @Option(names = "--agent", paramLabel = "ID", description = "Go on with another agent.")
  private @Nullable String agent;

  @Option(names = "--model", paramLabel = "NAME", description = "Go on with another model.")
  private @Nullable String model;

  @Option(names = "--title", paramLabel = "TEXT", description = "The fork's name in lists.")
  private @Nullable String title;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    SessionView fork =
        session
            .client()
            .fork(
                session.id(),
                new NewFork(turn == null ? null : PromptArgument.id(turn), agent, model, title));
    System.out.println(json ? Json.text(fork) : fork.id());
    if (turn == null) {
      tellOfLaterTurn(requireNonNull(fork.forkedFrom()).turn());
    }
    return 0;
  }

  private void tellOfLaterTurn(@Nullable PromptId forked) {
    try {
      PromptId lacking = null;
      for (Received each : session.client().events(session.id(), LATEST_EVENTS).events()) {
        Event event = each.event();
        if (event.data() instanceof TurnCompleted end) {
          if (Objects.equals(event.turn(), forked)) {
            lacking = null;
          } else if (end.status() != TurnStatus.INTERRUPTED) {
            // A prompt that was withdrawn also ends as interrupted.
            lacking = event.turn();
          }
        }
      }
      if (lacking != null) {
        System.err.println("The fork lacks turn " + lacking + ", which has no checkpoint.");
      }
    } catch (DroverException e) {
      // The fork is made, so the command must not fail.
    }
  }
}
