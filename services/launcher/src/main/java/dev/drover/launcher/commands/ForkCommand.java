package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNull;

import dev.drover.launcher.chat.TurnNames;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.json.Json;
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

  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--turn",
      paramLabel = "TURN",
      description =
          "The turn to fork from: a number from 1, or an id (default: the last turn that has a checkpoint).")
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
    PromptId start =
        turn == null ? null : TurnNames.find(session.client(), session.id(), turn, "--turn");
    SessionView fork = session.client().fork(session.id(), new NewFork(start, agent, model, title));
    System.out.println(json ? Json.text(fork) : fork.id());
    if (turn == null) {
      tellOfLaterTurn(requireNonNull(fork.forkedFrom()).turn());
    }
    return 0;
  }

  private void tellOfLaterTurn(@Nullable PromptId forked) {
    try {
      session.client().turns(session.id(), TurnQuery.LATEST.withoutItems()).turns().stream()
          .filter(each -> each.hasStarted() && each.endedAt() != null)
          .reduce((earlier, later) -> later)
          .filter(last -> !last.saved() && !last.id().equals(forked))
          .ifPresent(
              last ->
                  System.err.println(
                      "The fork lacks turn " + last.id() + ", which has no checkpoint."));
    } catch (DroverException e) {
      // The fork is made, so the command must not fail.
    }
  }
}
