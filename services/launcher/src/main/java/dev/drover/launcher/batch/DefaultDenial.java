package dev.drover.launcher.batch;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.Addressing;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.AgentFeature;

/** Keeps a forgotten {@code --approvals} from paying for many agents that may change nothing. */
final class DefaultDenial {
  private DefaultDenial() {}

  /** Warns, and at a terminal asks whether to go on. */
  static void confirm(NewBatch batch, DroverClient client) {
    if (!leavesApprovalsOut(batch, client)
        || client.agents().stream().noneMatch(agent -> asks(agent, batch))) {
      return;
    }
    System.err.println(
        "Without --approvals, every edit and command that an agent asks for is denied.");
    System.err.println(
        "To let them work, pass --approvals allow, or one of 'drover policies'. If they only read, pass --approvals deny.");
    if (Terminals.isInteractive() && !UserInput.confirms("Start all the same?")) {
      throw new UsageException("Nothing was started. Pass --approvals.");
    }
  }

  /** A race from a session has that session's approvals, unless a person answers those. */
  private static boolean leavesApprovalsOut(NewBatch batch, DroverClient client) {
    return !batch.task().has("approvals")
        && (batch.items().isEmpty()
            || batch.items().stream().anyMatch(item -> !item.has("approvals")))
        && (batch.from() == null
            || client.session(batch.from().session()).approvals().equals(Settings.ASK));
  }

  /** An agent that never asks cannot be denied. */
  private static boolean asks(AgentView agent, NewBatch batch) {
    boolean takesPart =
        agent.capabilities().contains(batch.task().path("capability").asText())
            || batch.agents().stream()
                .anyMatch(name -> Addressing.choice(name).agent().equals(agent.id()));
    return takesPart
        && agent.ready()
        && agent.features().contains(AgentFeature.APPROVALS.toString());
  }
}
