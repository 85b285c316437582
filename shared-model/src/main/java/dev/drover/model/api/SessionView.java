package dev.drover.model.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.event.Access;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.Failure;
import dev.drover.model.event.ImportOrigin;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Usage;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Schema;
import dev.drover.model.session.Hold;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Totals;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A session's settings and current state.
 *
 * @param id the session's id
 * @param reason why the session is pending, why it stopped, or why it has no workspace. A watcher
 *     sees a deleted session as {@code stopped}, with the reason {@code deleted}.
 * @param agent the session's own agent
 * @param turns false for a line agent, whose prompts start no turn
 * @param workspace where the agent works
 * @param approvals who answers the agent's requests: {@code ask}, {@code allow}, {@code deny} or a
 *     policy's id
 * @param model the model that was chosen, if any
 * @param mode the mode that was chosen, if any
 * @param reasoning the level of reasoning that was chosen, if any
 * @param project the session's project
 * @param sandbox the kind of sandbox that was asked for
 * @param title the name in lists
 * @param labels metadata for finding the session
 * @param workerSelector labels that the session's worker must have
 * @param worker the worker that has the session now
 * @param epoch how many times a worker has taken the session
 * @param checkpoint the latest checkpoint's id
 * @param turn the running turn
 * @param queue the prompts that have not started
 * @param interactions the approvals and questions that wait for an answer
 * @param usage what the session has spent. The cost leaves out the {@code unpricedTurns}.
 * @param firstSeq the {@code seq} of the session's first event, even if that event is no longer
 *     kept
 * @param lastSeq the {@code seq} of the session's latest event, even if that event is no longer
 *     kept
 * @param updatedAt the time of the latest event
 * @param addedSkills the names of skills that the session has besides its project's
 * @param removedSkills the names of skills that the session goes without
 * @param forkedFrom present if the session is a fork
 * @param task present if the session is a task
 * @param hold present from the request to park, or a hand-off to a person, until the session is
 *     resumed
 * @param unpricedTurns how many turns the cost in {@code usage} leaves out
 * @param unpricedTokens the tokens of those turns
 * @param workedMillis the time that counts against the budget, without the work that is running now
 * @param owner the user who owns the session
 * @param sharedWith the access of each user that the session is shared with. {@code *} is everyone.
 * @param parent the session whose agent dispatched this one. A child stops with its parent.
 * @param workspaceError why the workspace could not be made. It stays until a later prompt makes
 *     one.
 * @param importedFrom present if the session was imported
 */
public record SessionView(
    SessionId id,
    SessionState state,
    @Nullable String reason,
    String agent,
    boolean turns,
    Workspace workspace,
    String approvals,
    @Nullable String model,
    @Nullable String mode,
    @Nullable String reasoning,
    @Nullable String project,
    @Schema(values = {"host", "bubblewrap", "container"}) @Nullable String sandbox,
    @Nullable String title,
    Map<String, String> labels,
    Map<String, String> workerSelector,
    @Nullable OnLost onLost,
    @Nullable String worker,
    int epoch,
    @Nullable CheckpointId checkpoint,
    @Nullable PromptId turn,
    List<Queued> queue,
    List<InteractionRequested> interactions,
    Usage usage,
    long firstSeq,
    long lastSeq,
    Instant createdAt,
    Instant updatedAt,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> addedSkills,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> removedSkills,
    @Nullable Lineage forkedFrom,
    @Nullable Assignment task,
    @Nullable Hold hold,
    long unpricedTurns,
    long unpricedTokens,
    long workedMillis,
    @Nullable String owner,
    @Schema(values = {"view", "control"}) @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, Access> sharedWith,
    @Nullable SessionId parent,
    @JsonUnwrapped SessionOptions options,
    @Nullable Failure workspaceError,
    @Nullable ImportOrigin importedFrom,
    @JsonUnwrapped SessionActivity activity) {

  private static final int QUEUED_TEXT = 200;

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public SessionView(
      SessionId id,
      SessionState state,
      @Nullable String reason,
      String agent,
      boolean turns,
      Workspace workspace,
      String approvals,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable OnLost onLost,
      @Nullable String worker,
      int epoch,
      @Nullable CheckpointId checkpoint,
      @Nullable PromptId turn,
      List<Queued> queue,
      List<InteractionRequested> interactions,
      Usage usage,
      long firstSeq,
      long lastSeq,
      Instant createdAt,
      Instant updatedAt,
      @Nullable Budget budget,
      @Nullable Duration approvalTimeout,
      List<String> addedSkills,
      List<String> removedSkills,
      @Nullable Lineage forkedFrom,
      @Nullable Assignment task,
      @Nullable Hold hold,
      long unpricedTurns,
      long unpricedTokens,
      long workedMillis,
      @Nullable String owner,
      Map<String, Access> sharedWith,
      @Nullable Delegation delegation,
      @Nullable SessionId parent) {
    this(
        id,
        state,
        reason,
        agent,
        turns,
        workspace,
        approvals,
        model,
        mode,
        reasoning,
        project,
        sandbox,
        title,
        labels,
        workerSelector,
        onLost,
        worker,
        epoch,
        checkpoint,
        turn,
        queue,
        interactions,
        usage,
        firstSeq,
        lastSeq,
        createdAt,
        updatedAt,
        addedSkills,
        removedSkills,
        forkedFrom,
        task,
        hold,
        unpricedTurns,
        unpricedTokens,
        workedMillis,
        owner,
        sharedWith,
        parent,
        SessionOptions.builder()
            .budget(budget)
            .approvalTimeout(approvalTimeout)
            .delegation(delegation)
            .build(),
        null,
        null,
        SessionActivity.NONE);
  }

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public SessionView(
      SessionId id,
      SessionState state,
      @Nullable String reason,
      String agent,
      boolean turns,
      Workspace workspace,
      String approvals,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable OnLost onLost,
      @Nullable String worker,
      int epoch,
      @Nullable CheckpointId checkpoint,
      @Nullable PromptId turn,
      List<Queued> queue,
      List<InteractionRequested> interactions,
      Usage usage,
      long firstSeq,
      long lastSeq,
      Instant createdAt,
      Instant updatedAt,
      @Nullable Budget budget,
      @Nullable Duration approvalTimeout,
      List<String> addedSkills,
      List<String> removedSkills,
      @Nullable Lineage forkedFrom,
      @Nullable Assignment task,
      @Nullable Hold hold,
      long unpricedTurns,
      long unpricedTokens,
      long workedMillis,
      @Nullable String owner,
      Map<String, Access> sharedWith) {
    this(
        id,
        state,
        reason,
        agent,
        turns,
        workspace,
        approvals,
        model,
        mode,
        reasoning,
        project,
        sandbox,
        title,
        labels,
        workerSelector,
        onLost,
        worker,
        epoch,
        checkpoint,
        turn,
        queue,
        interactions,
        usage,
        firstSeq,
        lastSeq,
        createdAt,
        updatedAt,
        budget,
        approvalTimeout,
        addedSkills,
        removedSkills,
        forkedFrom,
        task,
        hold,
        unpricedTurns,
        unpricedTokens,
        workedMillis,
        owner,
        sharedWith,
        null,
        null);
  }

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public SessionView(
      SessionId id,
      SessionState state,
      @Nullable String reason,
      String agent,
      boolean turns,
      Workspace workspace,
      String approvals,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable OnLost onLost,
      @Nullable String worker,
      int epoch,
      @Nullable CheckpointId checkpoint,
      @Nullable PromptId turn,
      List<Queued> queue,
      List<InteractionRequested> interactions,
      Usage usage,
      long firstSeq,
      long lastSeq,
      Instant createdAt,
      Instant updatedAt) {
    this(
        id,
        state,
        reason,
        agent,
        turns,
        workspace,
        approvals,
        model,
        mode,
        reasoning,
        project,
        sandbox,
        title,
        labels,
        workerSelector,
        onLost,
        worker,
        epoch,
        checkpoint,
        turn,
        queue,
        interactions,
        usage,
        firstSeq,
        lastSeq,
        createdAt,
        updatedAt,
        null,
        null,
        List.of(),
        List.of(),
        null,
        null,
        null,
        0,
        0,
        0,
        null,
        Map.of());
  }

  /**
   * A prompt that has not started.
   *
   * @param id the prompt's id
   * @param text the first 200 characters of the prompt
   * @param agent the agent that the prompt names, if any
   * @param cause why Drover sent the prompt, if no person did
   */
  public record Queued(PromptId id, String text, @Nullable String agent, @Nullable Cause cause) {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public Queued(PromptId id, String text) {
      this(id, text, null, null);
    }
  }

  /** {@code waitingFor} says what keeps a pending session from a worker. */
  public static SessionView of(Session session, @Nullable String waitingFor) {
    return of(session, waitingFor, Prices.NONE);
  }

  /** With the cost of the tokens that its agents gave none for. */
  public static SessionView of(Session session, @Nullable String waitingFor, Prices prices) {
    Settings settings = session.settings();
    Skills skills = requireNonNullElse(settings.skills(), Skills.NONE);
    Totals totals = prices.total(session.spending());
    // A turn that runs or waits will try again.
    Failure workspaceError = session.hasWork() ? null : session.continuity().workspaceError();
    String obstacle =
        workspaceError == null
            ? session.limitWait().map(Retry::reason).orElse(waitingFor)
            : "It has no workspace. " + workspaceError.message();
    return new SessionView(
        session.id(),
        SessionState.of(session),
        session.phase() == Session.Phase.DELETED
            ? "deleted"
            : session.hasStopped() ? session.stopReason() : obstacle,
        settings.agent(),
        settings.turns(),
        settings.workspace(),
        settings.approvals(),
        settings.model(),
        settings.mode(),
        settings.reasoning(),
        settings.project(),
        settings.sandbox(),
        settings.title(),
        settings.labels(),
        settings.workerSelector(),
        settings.onLost(),
        session.lease() == null ? null : session.lease().worker().id(),
        session.epoch(),
        session.continuity().checkpoint(),
        session.turn() == null ? null : session.turn().id(),
        session.queue().stream()
            .map(
                prompt ->
                    new Queued(
                        prompt.id(),
                        Text.abbreviate(prompt.text(), QUEUED_TEXT),
                        prompt.agent(),
                        prompt.cause()))
            .toList(),
        session.interactions(),
        totals.asUsage(session.usage().model()),
        session.span().firstSeq(),
        session.span().lastSeq(),
        session.span().createdAt(),
        session.span().updatedAt(),
        skills.add().stream().map(Project.Skill::name).toList(),
        skills.remove(),
        settings.forkedFrom(),
        settings.task(),
        session.hold(),
        totals.unpricedTurns(),
        totals.unpricedTokens(),
        session.worked() == null ? 0 : session.worked().millis(),
        session.by(),
        session.sharedWith(),
        settings.parent(),
        settings.options(),
        workspaceError,
        settings.importedFrom(),
        SessionActivity.of(session));
  }

  /** The running turn, or else the one that runs next. */
  public Optional<PromptId> currentTurn() {
    return Optional.ofNullable(turn).or(() -> queue.stream().findFirst().map(Queued::id));
  }

  public @Nullable String team() {
    return options.team();
  }

  public @Nullable Budget budget() {
    return options.budget();
  }

  public @Nullable Duration approvalTimeout() {
    return options.approvalTimeout();
  }

  public @Nullable Delegation delegation() {
    return options.delegation();
  }
}
