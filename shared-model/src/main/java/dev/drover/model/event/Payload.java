package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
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

  /** The first event of every log. A first prompt rides in it, so that both are stored at once. */
  @JsonTypeName("session.created")
  record SessionCreated(
      @JsonUnwrapped Settings settings, @Nullable PromptSubmitted prompt, String by)
      implements Payload {}

  /** A worker's incarnation becomes the owner, for the epoch in the envelope. */
  @JsonTypeName("session.assigned")
  record SessionAssigned(String worker, long incarnation) implements Payload {}

  /** The owner is still there, so a turn that starts now is not lost before it runs. */
  @JsonTypeName("session.confirmed")
  record SessionConfirmed() implements Fact {}

  /** The epoch in the envelope ends, and the session has no owner. */
  @JsonTypeName("session.released")
  record SessionReleased(String reason) implements Payload {}

  /** No turn starts until the session is resumed. {@code user} is whom it is handed to. */
  @JsonTypeName("session.parked")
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

  /** The settings in place of those before. Its {@code revision} is one more than theirs. */
  @JsonTypeName("session.updated")
  record SessionUpdated(@JsonUnwrapped Settings settings, int revision, String by)
      implements Payload {}

  /** Turns may start again. A note is a prompt, which goes first in the queue. */
  @JsonTypeName("session.resumed")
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

  /** The session is over, and no process of it is owned by any worker. */
  @JsonTypeName("session.stopped")
  record SessionStopped(String reason) implements Payload {}

  /** A stopped session is no longer served. */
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

  /** What a user, or with {@code *} everyone, may do with the session from now on. */
  @JsonTypeName("session.shared")
  record SessionShared(String user, Access access, String by) implements Payload {}

  // ---- Requests

  /**
   * Input for the agent. One that names a turn and does not steer it is the follow-up of that turn,
   * which was lost or parked.
   *
   * @param last closes a line agent's stdin after this text
   * @param steer joins the turn that the envelope names, if that still runs
   * @param traceparent the W3C trace context of the request, which its turn's span continues
   */
  @JsonTypeName("prompt.submitted")
  record PromptSubmitted(
      PromptId id,
      String text,
      String by,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean last,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean steer,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments,
      @Nullable String traceparent)
      implements Payload {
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
  }

  /** A line agent's input is in its stdin. */
  @JsonTypeName("prompt.delivered")
  record PromptDelivered(PromptId id) implements Fact {}

  /** A line agent's input may not have arrived, and will not be sent again. */
  @JsonTypeName("prompt.dropped")
  record PromptDropped(List<PromptId> ids) implements Payload {}

  /**
   * Asks for something of the session, or of the prompt that the envelope names.
   *
   * @param cause the error that an interrupted turn ends with
   */
  @JsonTypeName("control.requested")
  record ControlRequested(
      Action action, String by, @Nullable String reason, @Nullable Failure cause)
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
      RESTART,
      /** Takes a prompt out of the queue. Unlike an interrupt, it fails once that has started. */
      CANCEL
    }
  }

  // ---- The agent and its turns

  /** The agent is running. One that needs no process has no pid. */
  @JsonTypeName("agent.started")
  record AgentStarted(@Nullable Long pid, @Nullable String version) implements Fact {}

  /**
   * What the running agent says of itself: its current model and mode, and what it offers. A
   * command is run by a prompt that starts with a slash and its name.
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

  /** The agent's process ended, with an exit code or by a signal. */
  @JsonTypeName("agent.exited")
  record AgentExited(@Nullable Integer code, @Nullable String signal) implements Fact {}

  /** The agent's own id for its conversation, with which a new process resumes it. */
  @JsonTypeName("conversation.updated")
  record ConversationUpdated(@Nullable String id) implements Fact {}

  /** The queued prompt that the envelope names begins to run. */
  @JsonTypeName("turn.started")
  record TurnStarted() implements Payload {}

  /**
   * The one end of the prompt that the envelope names. {@code text} is the final answer, and {@code
   * diff} the turn's changes if the agent reports them.
   */
  @JsonTypeName("turn.completed")
  record TurnCompleted(
      TurnStatus status,
      @Nullable String text,
      @Nullable Failure error,
      @Nullable Usage usage,
      @Nullable Blob diff)
      implements Payload {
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

    public TurnCompleted withUsage(Usage spent) {
      return new TurnCompleted(status, text, error, spent, diff);
    }

    public TurnCompleted withDiff(Blob changes) {
      return new TurnCompleted(status, text, error, usage, changes);
    }
  }

  /** More text of one of the agent's messages. */
  @JsonTypeName("message.delta")
  record MessageDelta(String message, String text) implements Fact {}

  /** The whole text of a message, whether or not deltas came first. */
  @JsonTypeName("message.completed")
  record MessageCompleted(String message, String text) implements Fact {}

  /** More of the agent's reasoning. */
  @JsonTypeName("reasoning.delta")
  record ReasoningDelta(String message, String text) implements Fact {}

  /** The whole text of a piece of reasoning. */
  @JsonTypeName("reasoning.completed")
  record ReasoningCompleted(String message, String text) implements Fact {}

  /**
   * The agent calls a tool.
   *
   * @param kind {@code execute}, {@code read}, {@code edit}, {@code search}, {@code fetch} or
   *     {@code other}
   * @param title what it acts on, for people: a command or a path
   * @param parent the call that started the subagent which makes this one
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

  /** More of what a tool printed or returned. */
  @JsonTypeName("tool.output")
  record ToolOutput(String call, String text) implements Fact {}

  /** A tool call is over: {@code succeeded}, {@code failed} or {@code denied}. */
  @JsonTypeName("tool.completed")
  record ToolCompleted(String call, String status) implements Fact {}

  /**
   * The agent waits for a permission or for answers.
   *
   * @param input the tool's input
   * @param expiresAt when it is denied, if nobody has answered
   * @param referredBy only in a session's state: the rule that has left it to a person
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
      @Nullable String referredBy)
      implements Fact {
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

    /** One way to answer a permission. Its kind starts with {@code allow} or {@code reject}. */
    public record Choice(String id, String kind, String label) {}

    /** One thing that the agent asks, with the answers that it suggests. */
    public record Question(String id, String text, List<String> options, boolean multiple) {}

    public InteractionRequested withTool(@Nullable ToolCall real) {
      return new InteractionRequested(
          id, kind, title, call, input, options, questions, real, expiresAt, referredBy);
    }

    public InteractionRequested withExpiry(Instant time) {
      return new InteractionRequested(
          id, kind, title, call, input, options, questions, tool, time, referredBy);
    }

    /** Whether nothing but a person will answer it, in a session with these {@code approvals}. */
    public boolean needsAPerson(String approvals) {
      return approvals.equals(Settings.ASK)
          || referredBy != null
          || (kind == Kind.QUESTION && !approvals.equals(Settings.DENY));
    }

    public InteractionRequested withReferral(@Nullable String rule) {
      return new InteractionRequested(
          id, kind, title, call, input, options, questions, tool, expiresAt, rule);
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

  /** A policy leaves the interaction to a person. */
  @JsonTypeName("interaction.referred")
  record InteractionReferred(String id, String by, @Nullable String message) implements Payload {}

  /** The one answer to an interaction. {@code answers} is by question id. */
  @JsonTypeName("interaction.resolved")
  record InteractionResolved(
      String id,
      Decision decision,
      @Nullable String option,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, List<String>> answers,
      @Nullable String message,
      String by)
      implements Payload {

    public static InteractionResolved of(String id, Decision decision, String by) {
      return new InteractionResolved(id, decision, null, Map.of(), null, by);
    }
  }

  /**
   * A file was {@code created}, {@code modified} or {@code deleted}. The diff is unified hunks,
   * with no file header.
   */
  @JsonTypeName("file.changed")
  record FileChanged(String path, String change, @Nullable String diff) implements Fact {}

  /** The workspace and the agent's memory are in the blob store. {@code bytes} were new to it. */
  @JsonTypeName("checkpoint.saved")
  record CheckpointSaved(CheckpointId id, long bytes) implements Fact {}

  /**
   * The session's work is a commit on a branch.
   *
   * @param replaced the session's earlier commit, which the branch no longer holds
   * @param pushError why a push that was asked for failed. Only an event has it, as the request
   *     itself fails.
   */
  @JsonTypeName("workspace.published")
  record WorkspacePublished(
      String branch,
      String commit,
      boolean pushed,
      @Nullable String by,
      @Nullable String replaced,
      @Nullable Failure pushError)
      implements Payload {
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
      return new WorkspacePublished(branch, commit, pushed, user, replaced, pushError);
    }
  }

  /** A person has written a file of a parked session, or with no content has deleted it. */
  @JsonTypeName("workspace.edited")
  record WorkspaceEdited(String path, @Nullable Blob content, String by) implements Payload {}

  /** An image or another file that the agent gave back, itself or as the result of a call. */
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

  /** A word from Drover or the agent's harness: {@code info}, {@code warning} or {@code error}. */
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

  /** A message of the agent's own protocol that has no neutral form. */
  @JsonTypeName("native")
  record Native(JsonNode message) implements Fact {}
}
