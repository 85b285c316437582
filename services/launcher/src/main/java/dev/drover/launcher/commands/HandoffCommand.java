package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Handoff;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Gives a session to someone else. */
@Command(name = "handoff", description = "Give a session to another agent, or to a person.")
public final class HandoffCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "AGENT",
      description =
          "The agent that takes over. It gets the same workspace, and a digest of the conversation.")
  private @Nullable String agent;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Park the session, and note that this person holds it.")
  private @Nullable String user;

  @Option(names = "--model", paramLabel = "NAME", description = "The new agent's model.")
  private @Nullable String model;

  @Option(names = "--mode", paramLabel = "NAME", description = "The new agent's mode.")
  private @Nullable String mode;

  @Option(names = "--reasoning", paramLabel = "LEVEL", description = "How hard its model thinks.")
  private @Nullable String reasoning;

  @Override
  public Integer call() {
    Handoff to;
    try {
      to = new Handoff(agent, user, model, mode, reasoning);
    } catch (IllegalArgumentException e) {
      throw new UsageException("Give an agent, or --user alone.");
    }
    SessionId id = session.id();
    Optional.ofNullable(session.client().handOff(id, to).warning())
        .map(Text::printable)
        .ifPresent(System.err::println);
    if (user != null) {
      ParkCommand.awaitParked(session.client(), id);
    }
    System.err.println(
        user != null
            ? "Parked for "
                + user
                + ". Change it with 'drover put' and 'drover queue', and then: drover resume "
                + id
            : agent + " takes over with the next turn.");
    return 0;
  }
}
