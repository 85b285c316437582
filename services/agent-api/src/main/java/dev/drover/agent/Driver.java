package dev.drover.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.protocol.Narrator;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Prompt;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One process's side of a JSON-lines protocol, as a state machine with no I/O: commands and
 * messages go in, events and writes come out. A recorded transcript is therefore a unit test.
 * {@link DrivenAgent} connects a driver to a process.
 */
public interface Driver {
  /** What to append to the descriptor's command. */
  List<String> arguments();

  /** Variables for the process. Those that the operator has set take precedence. */
  default Map<String, String> environment() {
    return Map.of();
  }

  /** Begins a turn, which the driver ends by emitting {@link TurnCompleted}. */
  void prompt(Prompt prompt);

  /**
   * Takes a message from the process. One that has no neutral form is emitted as {@link Native}.
   */
  void onMessage(ObjectNode message);

  /** See {@link Agent#answer}. */
  default void answer(InteractionResolved answer) {}

  /** See {@link Agent#steer}. */
  default boolean steer(Prompt prompt) {
    return false;
  }

  /** Sends the protocol's own cancel for the running turn. */
  void interrupt();

  /** What a driver may do. The methods without a comment are those of {@link AgentContext}. */
  interface Port {
    AgentDescriptor descriptor();

    Settings settings();

    Path directory();

    Optional<String> conversation();

    SessionStore store();

    void emit(Payload event);

    default void emitFor(@Nullable String call, Payload event) {
      emit(event);
    }

    void fail(DroverException why);

    /** Writes one message to the process. */
    void send(JsonNode message);

    /**
     * Gives the running prompt to a new process and a new driver. Call it only if the agent has
     * certainly not begun on the prompt.
     */
    void startOver();

    /** Says that the conversation cannot be resumed, and forgets its id. */
    default void forgetConversation() {
      Narrator.forgetConversation(this::emit);
    }
  }
}
