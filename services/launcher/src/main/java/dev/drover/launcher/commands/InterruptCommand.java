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
  @Mixin private SessionArguments sessions = new SessionArguments();

  @Override
  public Integer call() {
    sessions.forEach(
        id -> {
          SessionView view = sessions.client().session(id);
          Optional<PromptId> turn = view.currentTurn().filter(prompt -> view.turns());
          turn.ifPresent(prompt -> sessions.client().interrupt(id, prompt));
          System.err.println(
              (sessions.areSeveral() ? id + ": " : "")
                  + turn.map(prompt -> "Interrupting " + prompt + ".")
                      .orElse("No turn is running."));
        });
    return 0;
  }
}
