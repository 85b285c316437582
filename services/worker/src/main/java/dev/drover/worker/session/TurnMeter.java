package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.worker.egress.ModelCall;
import java.util.function.Consumer;

/**
 * Counts the tokens of a session's calls to its model, as the egress proxy sees them. Used on the
 * session's loop.
 */
final class TurnMeter {
  /** {@code reports} gets what the running turn has spent so far, on the loop. */
  TurnMeter(Loop loop, Consumer<UsageUpdated> reports) {}

  void beginTurn() {}

  /** May be called on any thread. */
  ModelCall newCall(String path) {
    return ModelCall.IGNORED;
  }

  /** An event of the agent's, with the proxy's count where that is higher. */
  Payload merge(Payload event) {
    return event;
  }
}
