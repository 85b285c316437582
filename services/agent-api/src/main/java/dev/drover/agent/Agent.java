package dev.drover.agent;

import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.session.Prompt;

/**
 * The agent of one session. It reports through its {@link AgentContext}. If a method throws, the
 * turn fails and the agent is closed.
 */
public interface Agent {
  /**
   * With {@link Feature#TURNS}: runs a turn, which the agent ends by emitting {@link
   * TurnCompleted}. No other prompt comes until then. Without: takes a line of input, and emits
   * {@link PromptDelivered} or {@link PromptDropped} for it.
   */
  void prompt(Prompt prompt);

  /**
   * Offers a prompt to the running turn. An agent that takes it must not end the turn before it has
   * acted on it.
   *
   * @return whether it took the prompt. If not, the prompt gets a turn of its own.
   */
  default boolean steer(Prompt prompt) {
    return false;
  }

  /**
   * Answers an {@link InteractionRequested} that is still open, during its turn or after. If the
   * turn was cut short, the decision is {@code CANCELLED}.
   */
  default void answer(InteractionResolved answer) {}

  /** Asks for the running turn to end. An agent that takes more than a few seconds is closed. */
  default void interrupt() {}

  /** Frees what the agent holds. Its processes have already been ended. */
  default void close() {}
}
