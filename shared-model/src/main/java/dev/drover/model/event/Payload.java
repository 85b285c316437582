package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import dev.drover.model.internal.SinceFold;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code data} of an event. Each record's {@link JsonTypeName} is the event's {@code type}.
 * Later releases add types, so code that tests for them needs a default branch.
 */
public sealed interface Payload {

  /** Something that only a session's current worker can know. It needs that worker's epoch. */
  sealed interface Fact extends Payload {}

  /** The event's {@code type}, such as {@code message.delta}. */
  default String type() {
    return EventTypes.nameOf(getClass());
  }

  /** A type that this release does not know. It is informative: it changes no state. */
  record Unknown(String type, @JsonValue JsonNode data) implements Payload {}

  // ---- The session

  /**
   * The first event of every session. It holds the settings.
   *
   * @param prompt the first prompt, if one came with the request. It is in this event so that both
   *     are stored at once.
   * @param by who created the session
   */
  @JsonTypeName("session.created")
  record SessionCreated(
      @JsonUnwrapped Settings settings, @Nullable PromptSubmitted prompt, String by)
      implements Payload {}

  /**
   * A worker now has the session, for the {@code epoch} in the envelope.
   *
   * @param worker the worker's id
   * @param incarnation tells this run of the worker's process from its other runs
   * @param agent the agent that runs in this epoch, if the session changes agents
   * @param model the model, if a prompt has named one
   */
  @JsonTypeName("session.assigned")
  record SessionAssigned(
      String worker, long incarnation, @SinceFold(3) @Nullable String agent, @Nullable String model)
      implements Payload {
    public SessionAssigned(String worker, long incarnation) {
      this(worker, incarnation, null, null);
    }
  }

  /**
   * The session's worker has answered, so a turn may start. This keeps a turn from being given to a
   * worker that has just died.
   */
  @JsonTypeName("session.confirmed")
  record SessionConfirmed() implements Fact {}

  /**
   * The worker no longer has the session, and the {@code epoch} in the envelope has ended.
   *
   * @param lastHeard the time of a lost worker's last heartbeat, if the controller knows it
   */
  @JsonTypeName("session.released")
  record SessionReleased(String reason, @Nullable Instant lastHeard) implements Payload {
    public SessionReleased(String reason) {
      this(reason, null);
    }
  }

  /**
   * The session was parked, so no turn starts until it is resumed. If Drover parked it because of
   * {@code onFailure}, the envelope names the turn that failed.
   *
   * @param by who parked the session
   * @param user the user that the session is handed to
   */
  @JsonTypeName("session.parked")
  @SinceFold(2)
  record SessionParked(@Nullable String reason, @Nullable String by, @Nullable String user)
      implements Payload {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public SessionParked(@Nullable String reason) {
      this(reason, null, null);
    }
  }

  /**
   * The session's settings have changed. The event holds all of them.
   *
   * @param revision one more than the revision of the previous settings
   * @param by who changed the settings
   */
  @JsonTypeName("session.updated")
  @SinceFold(2)
  record SessionUpdated(@JsonUnwrapped Settings settings, int revision, String by)
      implements Payload {}

  /**
   * The session was resumed, so turns may start again.
   *
   * @param by who resumed the session
   * @param note a prompt that goes first in the queue
   */
  @JsonTypeName("session.resumed")
  @SinceFold(2)
  record SessionResumed(
      @Nullable String reason, @Nullable String by, @Nullable PromptSubmitted note)
      implements Payload {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public SessionResumed(@Nullable String reason) {
      this(reason, null, null);
    }
  }

  /** The session has stopped for good, and no worker has a process of it. */
  @JsonTypeName("session.stopped")
  record SessionStopped(String reason) implements Payload {}

  /**
   * Somebody asked for a rewind, so the session's worker is about to release it. Nothing is rewound
   * until {@code session.rewound}, which may never come.
   *
   * @param number one more than the number of the session's previous rewind
   * @param by who asked
   */
  @JsonTypeName("rewind.started")
  @SinceFold(3)
  record RewindStarted(int number, String by) implements Payload {}

  /**
   * The session is as it was at the end of a turn, or before an earlier rewind.
   *
   * @param number the {@code number} of its {@code rewind.started}
   * @param turn the turn whose end the session is back at; absent for an undo
   * @param undoes the number of the rewind that it undoes
   * @param checkpoint the checkpoint that is now the session's latest
   * @param before the checkpoint from just before the rewind, to which an undo returns
   * @param takenBack the ranges of the log whose turns are out of the conversation. They replace
   *     the ranges of earlier rewinds.
   * @param memories what each agent remembers now, if the conversation is rewound
   */
  @JsonTypeName("session.rewound")
  @SinceFold(3)
  record SessionRewound(
      int number,
      String by,
      RewindScope what,
      @Nullable PromptId turn,
      @Nullable Integer undoes,
      CheckpointId checkpoint,
      CheckpointId before,
      List<SeqRange> takenBack,
      List<RewoundMemory> memories)
      implements Payload {}

  /** The stopped session was deleted, and is no longer served. */
  @JsonTypeName("session.deleted")
  record SessionDeleted(@Nullable String reason, @Nullable String by) implements Payload {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public SessionDeleted(@Nullable String reason) {
      this(reason, null);
    }
  }

  /**
   * A user's access to the session has changed.
   *
   * @param user the user, or {@code *} for everyone
   * @param by who changed the access
   */
  @JsonTypeName("session.shared")
  @SinceFold(2)
  record SessionShared(String user, Access access, String by) implements Payload {}

  // ---- Requests

  /**
   * A prompt was stored. If the envelope names a {@code turn} and the prompt does not steer, the
   * prompt is the follow-up of that turn, which was lost, parked or ended by a limit, or failed its
   * check or its schema.
   *
   * @param id the prompt's id, which becomes the id of its turn
   * @param by who sent the prompt
   * @param last closes a line agent's stdin after this text
   * @param steer joins the turn that the envelope names, if that still runs
   * @param traceparent the W3C trace context of the request, which its turn's span continues
   * @param agent the agent that runs this turn, in place of the session's own
   * @param model the model of that agent
   * @param cause why Drover sent the prompt, if no person did
   * @param resumeAt when a follow-up's wait for a limit ends
   */
  @JsonTypeName("prompt.submitted")
  record PromptSubmitted(
      PromptId id,
      String text,
      String by,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean last,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean steer,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments,
      @Nullable String traceparent,
      @SinceFold(3) @Nullable String agent,
      @Nullable String model,
      @Nullable Cause cause,
      @Nullable Instant resumeAt)
      implements Payload {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public PromptSubmitted(
        PromptId id,
        String text,
        String by,
        boolean last,
        boolean steer,
        List<Blob> attachments,
        @Nullable String traceparent) {
      this(id, text, by, last, steer, attachments, traceparent, null, null, null, null);
    }

    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public PromptSubmitted(
        PromptId id, String text, String by, boolean last, boolean steer, List<Blob> attachments) {
      this(id, text, by, last, steer, attachments, null);
    }

    public static PromptSubmitted of(PromptId id, String text, String by) {
      return new PromptSubmitted(id, text, by, false, false, List.of());
    }

    /** With no choice, the session's own agent runs it. */
    public PromptSubmitted runOn(@Nullable AgentChoice choice) {
      return new PromptSubmitted(
          id,
          text,
          by,
          last,
          steer,
          attachments,
          traceparent,
          choice == null ? null : choice.agent(),
          choice == null ? null : choice.model(),
          cause,
          resumeAt);
    }

    public PromptSubmitted withAttachments(List<Blob> files) {
      return new PromptSubmitted(
          id, text, by, last, steer, files, traceparent, agent, model, cause, resumeAt);
    }

    public PromptSubmitted causedBy(Cause why, @Nullable Instant notBefore) {
      return new PromptSubmitted(
          id, text, by, last, steer, attachments, traceparent, agent, model, why, notBefore);
    }

    public @Nullable AgentChoice choice() {
      return agent == null ? null : new AgentChoice(agent, model);
    }
  }

  /**
   * A follow-up's wait for a provider's limit has moved or ended. The envelope's {@code turn} names
   * the follow-up.
   *
   * @param resumeAt the new end of the wait; absent if the wait is over
   */
  @JsonTypeName("prompt.rescheduled")
  @SinceFold(3)
  record PromptRescheduled(Reason reason, @Nullable Instant resumeAt, String by)
      implements Payload {
    /** Why the wait has changed. */
    public enum Reason {
      /** Another session with the same credential has found that the limit lasts. */
      SHARED,
      /** Its time has come. Others with the same credential wait to see how it goes. */
      PROBE,
      /** Another session with the same credential has got an answer. */
      CLEARED,
      /** A person has ended the wait. */
      REQUESTED
    }
  }

  /** A prompt was written to a line agent's stdin. */
  @JsonTypeName("prompt.delivered")
  record PromptDelivered(PromptId id) implements Fact {}

  /** These prompts may not have reached a line agent, and will not be sent again. */
  @JsonTypeName("prompt.dropped")
  record PromptDropped(List<PromptId> ids) implements Payload {}

  /**
   * Somebody asked to interrupt, stop or restart the session, or to cancel a prompt. The envelope's
   * {@code turn} names the prompt, if the request is about one.
   *
   * @param by who asked
   * @param cause the error that an interrupted turn ends with
   */
  @JsonTypeName("control.requested")
  record ControlRequested(
      Action action, String by, @Nullable String reason, @SinceFold(2) @Nullable Failure cause)
      implements Payload {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public ControlRequested(Action action, String by, @Nullable String reason) {
      this(action, by, reason, null);
    }

    /** What is asked for. */
    public enum Action {
      INTERRUPT,
      STOP,
      /** Interrupts the running turn, and ends the agent, so that a new process takes over. */
      @SinceFold(2)
      RESTART,
      /** Takes a prompt out of the queue. Unlike an interrupt, it fails once that has started. */
      @SinceFold(2)
      CANCEL
    }
  }

  // ---- The agent and its turns

  /**
   * The agent has started.
   *
   * @param pid the process id; absent for an agent that needs no process
   */
  @JsonTypeName("agent.started")
  record AgentStarted(@Nullable Long pid, @Nullable String version) implements Fact {}

  /**
   * The running agent reported its current model and mode, and what it offers.
   *
   * @param models the models that the agent offers
   * @param modes the modes that the agent offers
   * @param commands the agent's commands. A prompt that starts with a slash and a command's name
   *     runs that command.
   */
  @JsonTypeName("agent.updated")
  record AgentUpdated(
      @Nullable String version,
      @Nullable String model,
      @Nullable String mode,
      List<String> models,
      List<String> modes,
      List<String> commands)
      implements Fact {}

  /**
   * The agent switched to another model or mode, by itself or because of a command in a prompt. Its
   * next process starts with these values, until a person changes them. An absent field has not
   * changed.
   */
  @JsonTypeName("agent.changed")
  record AgentChanged(@Nullable String model, @Nullable String mode) implements Fact {
    public static final AgentChanged NOTHING = new AgentChanged(null, null);

    public AgentChanged then(AgentChanged later) {
      return new AgentChanged(
          later.model != null ? later.model : model, later.mode != null ? later.mode : mode);
    }
  }

  /** The agent's process ended, with an exit code or by a signal. */
  @JsonTypeName("agent.exited")
  record AgentExited(@Nullable Integer code, @Nullable String signal) implements Fact {}

  /**
   * The agent reported its own id for the conversation.
   *
   * @param id the id with which a new process resumes the conversation
   */
  @JsonTypeName("conversation.updated")
  record ConversationUpdated(@Nullable String id) implements Fact {}

  /**
   * The queued prompt that the envelope names begins to run.
   *
   * @param agent present if the prompt named another agent or model than the session's own
   * @param model the model of that agent, if the prompt named one
   */
  @JsonTypeName("turn.started")
  record TurnStarted(@Nullable String agent, @Nullable String model) implements Payload {
    public TurnStarted() {
      this(null, null);
    }
  }

  /**
   * The turn that the envelope names has ended. Each prompt gets exactly one such event.
   *
   * @param text the final answer
   * @param error why the turn did not succeed
   * @param usage what the turn spent
   * @param diff the turn's changes, if the agent reports them
   * @param continues a follow-up is due, so the work is not over
   * @param credential for a turn that continues after a limit, an opaque id of the credential that
   *     was limited. All turns under the same limit have the same id.
   * @param check the verdict of the session's check, if it has a {@code verify} and the turn got
   *     that far
   */
  @JsonTypeName("turn.completed")
  record TurnCompleted(
      TurnStatus status,
      @Nullable String text,
      @Nullable Failure error,
      @Nullable Usage usage,
      @Nullable Blob diff,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean continues,
      @Nullable String credential,
      @Nullable Check check)
      implements Payload {
    public TurnCompleted(
        TurnStatus status,
        @Nullable String text,
        @Nullable Failure error,
        @Nullable Usage usage,
        @Nullable Blob diff) {
      this(status, text, error, usage, diff, false, null, null);
    }

    public TurnCompleted(
        TurnStatus status, @Nullable String text, @Nullable Failure error, @Nullable Usage usage) {
      this(status, text, error, usage, null);
    }

    public static TurnCompleted succeeded(String text) {
      return new TurnCompleted(TurnStatus.SUCCEEDED, text, null, null);
    }

    public static TurnCompleted interrupted() {
      return new TurnCompleted(TurnStatus.INTERRUPTED, null, null, null);
    }

    public static TurnCompleted failed(String code, String message) {
      return new TurnCompleted(TurnStatus.FAILED, null, new Failure(code, message), null);
    }

    public static TurnCompleted failed(Failure why) {
      return new TurnCompleted(TurnStatus.FAILED, null, why, null);
    }

    public TurnCompleted withUsage(Usage spent) {
      return new TurnCompleted(status, text, error, spent, diff, continues, credential, check);
    }

    public TurnCompleted withDiff(Blob changes) {
      return new TurnCompleted(status, text, error, usage, changes, continues, credential, check);
    }

    public TurnCompleted withCheck(@Nullable Check verdict) {
      return new TurnCompleted(status, text, error, usage, diff, continues, credential, verdict);
    }

    /** With the same answer, usage and changes. */
    public TurnCompleted endedAs(TurnStatus other, @Nullable Failure why) {
      return new TurnCompleted(other, text, why, usage, diff, false, null, check);
    }

    public TurnCompleted continuing(@Nullable String limitedCredential) {
      return new TurnCompleted(status, text, error, usage, diff, true, limitedCredential, check);
    }

    /** Whether a limit or an outage has ended the turn, and a follow-up is due. */
    @SinceFold(3)
    public boolean continuesAfterLimit() {
      return continues && status == TurnStatus.FAILED && error != null && error.isTemporary();
    }

    /** Whether the turn has failed its check or its schema, and a follow-up is due. */
    @SinceFold(3)
    public boolean continuesAfterCheck() {
      return continues && status == TurnStatus.FAILED && error != null && error.rejectsTheWork();
    }
  }

  /**
   * A whole turn that was taken in an agent's plain CLI, before the session was imported.
   *
   * @param number the turn's place among the imported turns, from 1
   * @param by who imported the turn
   */
  @JsonTypeName("turn.imported")
  @SinceFold(3)
  record TurnImported(int number, @JsonUnwrapped ImportedTurn turn, String by) implements Payload {}

  /**
   * The agent has finished its turn, and the worker runs the session's check. The verdict is in
   * {@code turn.completed}.
   *
   * @param command the check's command
   * @param attempt 1 for the first attempt, and one more after each failed check of the same prompt
   * @param attempts the most attempts that one prompt may take
   */
  @JsonTypeName("check.started")
  record CheckStarted(String command, int attempt, int attempts) implements Fact {}

  /** More of what the check has printed, on stdout or stderr. */
  @JsonTypeName("check.output")
  record CheckOutput(String text) implements Fact {}

  /**
   * More text of one of the agent's messages.
   *
   * @param message the message's id
   * @param text the text to append
   */
  @JsonTypeName("message.delta")
  record MessageDelta(String message, String text) implements Fact {}

  /**
   * The whole text of a message, whether or not deltas came first.
   *
   * @param message the message's id
   */
  @JsonTypeName("message.completed")
  record MessageCompleted(String message, String text) implements Fact {}

  /**
   * More of the agent's reasoning.
   *
   * @param message the id of this piece of reasoning
   * @param text the text to append
   */
  @JsonTypeName("reasoning.delta")
  record ReasoningDelta(String message, String text) implements Fact {}

  /**
   * The whole text of a piece of reasoning.
   *
   * @param message the id of this piece of reasoning
   */
  @JsonTypeName("reasoning.completed")
  record ReasoningCompleted(String message, String text) implements Fact {}

  /**
   * The agent calls a tool.
   *
   * @param call the call's id, which its later events repeat
   * @param name the agent's own name for the tool
   * @param kind {@code execute}, {@code read}, {@code edit}, {@code search}, {@code fetch} or
   *     {@code other}
   * @param title what the call acts on, for people: a command or a path
   * @param input the tool's input, as the agent gave it
   * @param parent if a subagent makes this call, the call that started the subagent
   */
  @JsonTypeName("tool.started")
  record ToolStarted(
      String call,
      String name,
      String kind,
      @Nullable String title,
      @Nullable JsonNode input,
      @Nullable String parent)
      implements Fact {}

  /**
   * More of what a tool printed or returned.
   *
   * @param call the call's id
   */
  @JsonTypeName("tool.output")
  record ToolOutput(String call, String text) implements Fact {}

  /**
   * A tool call has ended.
   *
   * @param call the call's id
   * @param status {@code succeeded}, {@code failed} or {@code denied}
   */
  @JsonTypeName("tool.completed")
  record ToolCompleted(String call, String status) implements Fact {}

  /**
   * The agent waits for a permission or for answers.
   *
   * @param id the interaction's id, which an answer names
   * @param title what is asked, for people
   * @param call the id of the tool call that needs the answer
   * @param input the tool's input
   * @param options the ways to answer a permission
   * @param questions the questions to answer
   * @param tool the tool call, in terms that are the same for every agent
   * @param expiresAt when the request is denied if nobody has answered
   * @param referredBy the policy rule that left the request to a person. Only a session's {@code
   *     interactions} have this field.
   * @param changes what a write would do to each file
   * @param warning why the agent itself asks, or what it warns of
   * @param url a page that the person is asked to open, with the scheme http or https
   * @param personOnly only a person may allow this, and no setting, policy or other agent
   * @param grant what the option {@code allow_session} would allow from now on
   * @param granted a person has already allowed that {@code grant}
   */
  @JsonTypeName("interaction.requested")
  record InteractionRequested(
      String id,
      Kind kind,
      String title,
      @Nullable String call,
      @Nullable JsonNode input,
      List<Choice> options,
      List<Question> questions,
      @Nullable ToolCall tool,
      @Nullable Instant expiresAt,
      @Nullable String referredBy,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<FileChanged> changes,
      @Nullable String warning,
      @Nullable String url,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean personOnly,
      @Nullable String grant,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean granted)
      implements Fact {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public InteractionRequested(
        String id,
        Kind kind,
        String title,
        @Nullable String call,
        @Nullable JsonNode input,
        List<Choice> options,
        List<Question> questions,
        @Nullable ToolCall tool,
        @Nullable Instant expiresAt,
        @Nullable String referredBy) {
      this(
          id,
          kind,
          title,
          call,
          input,
          options,
          questions,
          tool,
          expiresAt,
          referredBy,
          List.of(),
          null,
          null,
          false,
          null,
          false);
    }

    /** The id and the kind of the option that also allows the like for the rest of the session. */
    public static final String ALLOW_SESSION = "allow_session";

    public InteractionRequested(
        String id,
        Kind kind,
        String title,
        @Nullable String call,
        @Nullable JsonNode input,
        List<Choice> options,
        List<Question> questions) {
      this(id, kind, title, call, input, options, questions, null, null, null);
    }

    /** What the agent waits for. */
    public enum Kind {
      PERMISSION,
      QUESTION
    }

    /**
     * One way to answer a permission. Its kind starts with {@code allow} or {@code reject}.
     *
     * @param id what an answer gives as its {@code option}
     * @param label the text that people see
     */
    public record Choice(String id, String kind, String label, @Nullable String description) {
      public Choice(String id, String kind, String label) {
        this(id, kind, label, null);
      }
    }

    /**
     * One thing that the agent asks, with the answers that it suggests.
     *
     * @param id the key of this question in an answer's {@code answers}
     * @param options the suggested answers
     * @param multiple several options may be chosen
     * @param descriptions an explanation of each option, by option
     * @param type the type of a form's field that is not text. The answer is still sent as text,
     *     such as {@code 3} or {@code true}.
     * @param closed only the options are accepted as answers
     * @param optional the question may be left unanswered
     * @param secret the answer is encrypted in the log, and never served
     */
    public record Question(
        String id,
        String text,
        List<String> options,
        boolean multiple,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> descriptions,
        @Schema(values = {"number", "integer", "boolean"}) @Nullable String type,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean closed,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean optional,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean secret) {
      public Question(String id, String text, List<String> options, boolean multiple) {
        this(id, text, options, multiple, Map.of(), null, false, false, false);
      }

      public Question withDescriptions(Map<String, String> byOption) {
        return Records.with(this, "descriptions", byOption);
      }

      public Question withType(@Nullable String name) {
        return Records.with(this, "type", name);
      }

      public Question closed(boolean value) {
        return Records.with(this, "closed", value);
      }

      public Question optional(boolean value) {
        return Records.with(this, "optional", value);
      }

      public Question secret(boolean value) {
        return Records.with(this, "secret", value);
      }
    }

    public InteractionRequested withTitle(String text) {
      return Records.with(this, "title", text);
    }

    public InteractionRequested withInput(@Nullable JsonNode json) {
      return Records.with(this, "input", json);
    }

    public InteractionRequested withOptions(List<Choice> choices) {
      return Records.with(this, "options", choices);
    }

    public InteractionRequested withTool(@Nullable ToolCall real) {
      return Records.with(this, "tool", real);
    }

    public InteractionRequested withExpiry(@Nullable Instant time) {
      return Records.with(this, "expiresAt", time);
    }

    public InteractionRequested withReferral(@Nullable String rule) {
      return Records.with(this, "referredBy", rule);
    }

    public InteractionRequested withChanges(List<FileChanged> files) {
      return Records.with(this, "changes", files);
    }

    public InteractionRequested withWarning(@Nullable String text) {
      return Records.with(this, "warning", text);
    }

    public InteractionRequested withUrl(@Nullable String page) {
      return Records.with(this, "url", page);
    }

    public InteractionRequested personOnly(boolean value) {
      return Records.with(this, "personOnly", value);
    }

    public InteractionRequested withGrant(@Nullable String what, boolean given) {
      return Records.with(Records.with(this, "grant", what), "granted", given);
    }

    /** Whether nothing but a person will answer it, in a session with these {@code approvals}. */
    public boolean needsAPerson(String approvals) {
      return switch (approvals) {
        case Settings.ASK -> !granted;
        case Settings.DENY -> referredBy != null;
        case Settings.ALLOW -> referredBy != null || kind == Kind.QUESTION || personOnly;
        default -> referredBy != null || kind == Kind.QUESTION;
      };
    }

    /** Questions, of which there is at least one. */
    public static InteractionRequested questions(
        String id, @Nullable String call, List<Question> questions) {
      return new InteractionRequested(
          id, Kind.QUESTION, questions.get(0).text(), call, null, List.of(), questions);
    }

    /** A permission that can be allowed once or refused. */
    public static InteractionRequested permission(
        String id, String title, @Nullable String call, @Nullable JsonNode input) {
      List<Choice> options =
          List.of(
              new Choice("allow", "allow_once", "Allow"),
              new Choice("deny", "reject_once", "Deny"));
      return new InteractionRequested(id, Kind.PERMISSION, title, call, input, options, List.of());
    }
  }

  /**
   * A policy left an approval to a person.
   *
   * @param id the interaction's id
   * @param by the policy's rule
   * @param message why the person is asked
   */
  @JsonTypeName("interaction.referred")
  @SinceFold(2)
  record InteractionReferred(String id, String by, @Nullable String message) implements Payload {}

  /**
   * An approval or a question was answered. Each interaction gets only one answer.
   *
   * @param id the interaction's id
   * @param option the id of the option that was chosen
   * @param answers the answers, by question id
   * @param message the reason that the agent is given
   * @param by who or what answered
   * @param encrypted the secret answers, for which {@code answers} has a placeholder. This field is
   *     only in Kafka, and is never served.
   */
  @JsonTypeName("interaction.resolved")
  record InteractionResolved(
      String id,
      Decision decision,
      @Nullable String option,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, List<String>> answers,
      @Nullable String message,
      String by,
      @SinceFold(3) @Nullable String encrypted)
      implements Payload {
    public InteractionResolved(
        String id,
        Decision decision,
        @Nullable String option,
        Map<String, List<String>> answers,
        @Nullable String message,
        String by) {
      this(id, decision, option, answers, message, by, null);
    }

    /** Stands in {@code answers} for a secret one. */
    public static final String SECRET = "[secret]";

    public static InteractionResolved of(String id, Decision decision, String by) {
      return new InteractionResolved(id, decision, null, Map.of(), null, by);
    }
  }

  /**
   * The agent created, modified or deleted a file.
   *
   * @param change {@code created}, {@code modified} or {@code deleted}
   * @param diff the change as unified hunks, with no file header
   */
  @JsonTypeName("file.changed")
  record FileChanged(String path, String change, @Nullable String diff) implements Fact {}

  /**
   * The workspace and the agent's memory were saved to the blob store.
   *
   * @param id the checkpoint's id
   * @param bytes how many bytes were new to the blob store
   */
  @JsonTypeName("checkpoint.saved")
  record CheckpointSaved(CheckpointId id, long bytes) implements Fact {}

  /**
   * The session's work was committed to a branch.
   *
   * @param pushed the branch was pushed to {@code origin}
   * @param by who published
   * @param replaced the session's earlier commit, which the branch no longer holds
   * @param pushError why the push failed. Only the event has this field, because the request itself
   *     fails.
   * @param pullRequest the pull request that was opened or updated
   */
  @JsonTypeName("workspace.published")
  record WorkspacePublished(
      String branch,
      String commit,
      boolean pushed,
      @Nullable String by,
      @Nullable String replaced,
      @Nullable Failure pushError,
      @Nullable PullRequestLink pullRequest)
      implements Payload {
    /** One with no pull request. */
    public WorkspacePublished(
        String branch,
        String commit,
        boolean pushed,
        @Nullable String by,
        @Nullable String replaced,
        @Nullable Failure pushError) {
      this(branch, commit, pushed, by, replaced, pushError, null);
    }

    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public WorkspacePublished(String branch, String commit, boolean pushed, @Nullable String by) {
      this(branch, commit, pushed, by, null, null);
    }

    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public WorkspacePublished(String branch, String commit, boolean pushed) {
      this(branch, commit, pushed, null);
    }

    public WorkspacePublished madeBy(String user) {
      return new WorkspacePublished(branch, commit, pushed, user, replaced, pushError, pullRequest);
    }

    public WorkspacePublished in(PullRequestLink link) {
      return new WorkspacePublished(branch, commit, pushed, by, replaced, pushError, link);
    }
  }

  /**
   * A person has put the session's work onto a new base, or has given that up.
   *
   * @param onto the name of the new base, such as {@code origin/main}
   * @param base the commit that the work now builds on
   * @param conflicts the first 200 files that it has left with conflict markers
   * @param aborted the work is back where it was before that rebase
   * @param kept a commit in the workspace that keeps the edits which the abort took back
   * @param by who rebased
   */
  @JsonTypeName("workspace.rebased")
  @SinceFold(3)
  record WorkspaceRebased(
      String onto,
      @Nullable String base,
      List<String> conflicts,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean aborted,
      @Nullable String kept,
      String by)
      implements Payload {}

  /**
   * A person wrote or deleted a file of a parked session.
   *
   * @param content the new content; absent if the file was deleted
   * @param by who edited the file
   */
  @JsonTypeName("workspace.edited")
  @SinceFold(2)
  record WorkspaceEdited(String path, @Nullable Blob content, String by) implements Payload {}

  /**
   * A person started a command, or opened a terminal or a port, in the session's sandbox. The
   * channel's bytes are not in the log.
   *
   * @param id the channel's id
   * @param by who opened the channel
   * @param command a script for {@code sh}. A terminal without a command runs an interactive shell.
   * @param timeout the time limit of a command
   * @param screen the size and type of a terminal
   * @param port the port that is connected to
   * @param admin the person is an admin, and so may reach a port on the worker's own network
   * @param gateway the gateway that the person is connected to
   */
  @JsonTypeName("channel.opened")
  @SinceFold(3)
  record ChannelOpened(
      String id,
      ChannelKind kind,
      String by,
      @Nullable String command,
      @Nullable Duration timeout,
      @Nullable Screen screen,
      @Nullable Integer port,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean admin,
      Incarnation gateway)
      implements Payload {}

  /**
   * The worker has been told to end a channel, and to save what it changed.
   *
   * @param id the channel's id
   */
  @JsonTypeName("channel.closing")
  @SinceFold(3)
  record ChannelClosing(String id, Failure reason) implements Payload {}

  /**
   * A command, a terminal or a port has closed.
   *
   * @param id the channel's id
   * @param exitCode the exit code of a command that ran to its end or to its timeout
   * @param error why the channel did not start, or was cut short
   * @param unchanged the channel changed no file that a checkpoint holds
   * @param unsaved no checkpoint has followed the channel yet
   */
  @JsonTypeName("channel.closed")
  @SinceFold(3)
  record ChannelClosed(
      String id,
      @Nullable Integer exitCode,
      @Nullable Failure error,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean unchanged,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean unsaved)
      implements Payload {
    /** Whether it was an exec whose exit code is not 0. */
    public boolean failed() {
      return exitCode != null && exitCode != 0;
    }
  }

  /**
   * The agent returned an image or another file.
   *
   * @param call the tool call that returned the file, if one did
   */
  @JsonTypeName("media")
  record Media(Blob content, @Nullable String call) implements Fact {}

  /** The agent's whole plan as it now stands. */
  @JsonTypeName("plan.updated")
  record PlanUpdated(List<Item> items) implements Fact {
    /** A step that is {@code pending}, {@code in_progress} or {@code completed}. */
    public record Item(String text, String status) {}
  }

  /** What the running turn has spent so far. */
  @JsonTypeName("usage.updated")
  record UsageUpdated(@JsonUnwrapped Usage usage) implements Fact {}

  /** How full the context window is now. */
  @JsonTypeName("context.updated")
  record ContextUpdated(@JsonUnwrapped ContextUsage context) implements Fact {}

  /**
   * The agent has replaced its earlier conversation with a summary.
   *
   * @param automatic the agent compacted because its context was full, and not because somebody
   *     asked
   */
  @JsonTypeName("context.compacted")
  record ContextCompacted(
      @Nullable Boolean automatic, @Nullable Long tokensBefore, @Nullable Long tokensAfter)
      implements Fact {}

  /** How much of its plan the agent has used. A limit that is not named stays as it was. */
  @JsonTypeName("limits.updated")
  record LimitsUpdated(List<PlanLimit> limits) implements Fact {}

  /** An MCP server did not start or has gone, so the agent lacks its tools. */
  @JsonTypeName("mcp.failed")
  record McpFailed(String server, @Nullable String message) implements Fact {}

  /**
   * The egress proxy has refused a connection or a request of the session's sandbox.
   *
   * @param reason a code, such as {@code not_listed} or {@code declined}
   * @param message the sentence that the agent was given
   */
  @JsonTypeName("network.denied")
  record NetworkDenied(String host, int port, String reason, String message) implements Fact {}

  /**
   * A command or a subagent goes on in the background, and may outlast its turn.
   *
   * @param call the tool call that started it
   */
  @JsonTypeName("job.started")
  record JobStarted(String id, String title, @Nullable String call) implements Fact {}

  /**
   * A background job has ended.
   *
   * @param status {@code succeeded}, {@code failed} or {@code stopped}
   * @param summary what came of it, or why it was stopped
   */
  @JsonTypeName("job.completed")
  record JobCompleted(String id, String status, @Nullable String summary) implements Fact {}

  /**
   * Lines that the agent printed, without their line ends.
   *
   * @param partial the last line goes on in the next event of the same stream
   */
  @JsonTypeName("output")
  record Output(
      Channel stream,
      @JsonSerialize(contentUsing = LineSerializer.class) List<String> lines,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean partial)
      implements Fact {

    /** The lines as they were printed, with an LF after each whole one. */
    public String text() {
      return String.join("\n", lines) + (partial || lines.isEmpty() ? "" : "\n");
    }
  }

  /**
   * A message for people, from Drover or from the agent's CLI.
   *
   * @param level {@code info}, {@code warning} or {@code error}
   */
  @JsonTypeName("notice")
  record Notice(String level, String text) implements Payload {
    public static Notice info(String text) {
      return new Notice("info", text);
    }

    public static Notice warning(String text) {
      return new Notice("warning", text);
    }

    public static Notice error(String text) {
      return new Notice("error", text);
    }
  }

  /**
   * The session's spending has taken a team's or a member's budget past 80%. It comes once in each
   * period.
   *
   * @param use the budget and what has been spent of it, as in a team's {@code spending}
   * @param message the same as a sentence
   */
  @JsonTypeName("budget.warning")
  record BudgetWarning(BudgetUse use, String message) implements Payload {}

  /** The agent sent a message of its own protocol that no other type of event can express. */
  @JsonTypeName("native")
  record Native(JsonNode message) implements Fact {}
}
