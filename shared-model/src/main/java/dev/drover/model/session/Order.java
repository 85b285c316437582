package dev.drover.model.session;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Verify;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that the log says a worker must do. Orders are numbered 1, 2, 3 in each epoch and a
 * worker takes only the next one, so they can be lost, repeated or sent by two gateways at once.
 *
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public record Order(int number, Task task) {

  /** What to do. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "do")
  @JsonSubTypes({
    @JsonSubTypes.Type(name = "open", value = Open.class),
    @JsonSubTypes.Type(name = "confirm", value = Confirm.class),
    @JsonSubTypes.Type(name = "run", value = Run.class),
    @JsonSubTypes.Type(name = "steer", value = Steer.class),
    @JsonSubTypes.Type(name = "resolve", value = Resolve.class),
    @JsonSubTypes.Type(name = "interrupt", value = Interrupt.class),
    @JsonSubTypes.Type(name = "recover", value = Recover.class),
    @JsonSubTypes.Type(name = "tell", value = Tell.class),
    @JsonSubTypes.Type(name = "startChannel", value = StartChannel.class),
    @JsonSubTypes.Type(name = "endChannel", value = EndChannel.class),
    @JsonSubTypes.Type(name = "stop", value = Stop.class)
  })
  public sealed interface Task {}

  /**
   * Take the session on. Always order 1. {@code firstSeq} is where its log begins.
   *
   * @param settings for the agent of this epoch
   * @param resting the conversations of the session's other agents
   * @param changed what the agent has chosen for itself
   * @param grants what a person has allowed for the rest of the session
   * @param secretAnswers those of earlier epochs, which its agents may still repeat
   * @param owner whose credentials the session uses. A gateway of an earlier release names nobody.
   */
  public record Open(
      Settings settings,
      @Nullable String conversation,
      long firstSeq,
      @Nullable CheckpointId checkpoint,
      List<Edit> edits,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Roster.Memory> resting,
      @Nullable AgentChanged changed,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> grants,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InteractionResolved> secretAnswers,
      @Nullable String owner)
      implements Task {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public Open(
        Settings settings,
        @Nullable String conversation,
        long firstSeq,
        @Nullable CheckpointId checkpoint,
        List<Edit> edits) {
      this(
          settings,
          conversation,
          firstSeq,
          checkpoint,
          edits,
          List.of(),
          null,
          List.of(),
          List.of(),
          null);
    }

    public Open(
        Settings settings,
        @Nullable String conversation,
        long firstSeq,
        @Nullable CheckpointId checkpoint) {
      this(settings, conversation, firstSeq, checkpoint, List.of());
    }
  }

  /** Write {@code session.confirmed}. */
  public record Confirm() implements Task {}

  /**
   * Run a turn, or write a line agent's input. With {@code briefing}, a digest of the earlier turns
   * goes in front.
   *
   * @param toldUpTo the seq up to which the agent's conversation needs no briefing
   * @param recovery what is left of the session's for this turn
   * @param finishes the prompt whose work a limit has cut short
   * @param attempt present if the turn has a check or a schema to meet
   */
  public record Run(
      Prompt prompt,
      boolean briefing,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) long toldUpTo,
      @Nullable Recovery recovery,
      @Nullable PromptId finishes,
      @Nullable Attempt attempt)
      implements Task {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public Run(Prompt prompt, boolean briefing) {
      this(prompt, briefing, 0, null, null, null);
    }

    public Run(Prompt prompt) {
      this(prompt, false);
    }

    /** For an agent that has lost its conversation. */
    public Run withWholeBriefing() {
      return new Run(prompt, true, 0, recovery, finishes, attempt);
    }
  }

  /**
   * What follows a turn whose agent succeeds.
   *
   * @param first the person's prompt that the turn works on
   * @param verify the session's, as it is at the turn's start
   * @param number of this attempt at the check, from 1
   * @param repairs an answer that does not fit the task's schema gets a follow-up
   */
  public record Attempt(PromptId first, @Nullable Verify verify, int number, boolean repairs) {}

  /**
   * Offer a queued prompt to this turn. If it is taken, it completes with the turn; if not, it
   * stays queued.
   */
  public record Steer(PromptId turn, Prompt prompt) implements Task {}

  /** Pass an answer to the agent. */
  public record Resolve(InteractionResolved answer) implements Task {}

  /** Interrupt this turn, and no other. It ends with the cause as its error. */
  public record Interrupt(PromptId turn, @Nullable Failure cause) implements Task {
    public Interrupt(PromptId turn) {
      this(turn, null);
    }
  }

  /** The running turn has this much of a recovery, in place of what its {@link Run} gave. */
  public record Recover(@Nullable Recovery recovery) implements Task {}

  /** The next turn's prompt also tells the agent these sentences. */
  public record Tell(List<String> news) implements Task {}

  /** Start this command, terminal or port. */
  public record StartChannel(Payload.ChannelOpened channel) implements Task {}

  /** End that channel, save what it has changed, and write {@code channel.closed}. */
  public record EndChannel(String channel, Failure reason) implements Task {}

  /** End the agent, then release the session. */
  public record Stop() implements Task {}
}
