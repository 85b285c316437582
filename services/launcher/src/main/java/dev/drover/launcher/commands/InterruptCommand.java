package dev.drover.launcher.commands;

import dev.drover.model.PromptId;
import dev.drover.model.api.SessionView;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Interrupts a session's turn. */
@Command(
    name = "interrupt",
    description =
        "Interrupt the running turn, or call off a wait for a limit. Queued prompts still run.")
public final class InterruptCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Override
  public Integer call() {
    SessionView view = session.view();
    Optional<PromptId> turn = view.currentTurn().filter(prompt -> view.turns());
    turn.ifPresent(prompt -> session.client().interrupt(view.id(), prompt));
    System.err.println(
        turn.map(prompt -> "Interrupting " + prompt + ".").orElse("No turn is running."));
    return 0;
  }
}
