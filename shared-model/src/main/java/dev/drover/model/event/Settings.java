package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.SinceFold;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a session was created with, or has been changed to.
 *
 * @param agent the session's own agent
 * @param turns false for a line agent, whose prompts are input and start no turn
 * @param workspace where the agent works
 * @param approvals {@code ask}, {@code allow}, {@code deny} or a policy's id
 * @param model the model that was chosen, if any
 * @param mode the mode that was chosen, if any
 * @param title the name in lists
 * @param labels metadata for finding the session
 * @param workerSelector labels that the session's worker must have
 * @param tether the gateway whose death stops this session, if there is one
 * @param reasoning the level of reasoning that was chosen, if any
 * @param project the session's project
 * @param sandbox the kind of sandbox that the session must run in. Without it, the worker chooses.
 * @param skills how the session's skills differ from its project's
 * @param forkedFrom present if the session is a fork
 * @param task present if the session is a task
 * @param parent the session whose agent dispatched this one. A child stops with its parent.
 * @param importedFrom present if the session was imported from an agent's plain CLI
 */
public record Settings(
    String agent,
    boolean turns,
    Workspace workspace,
    String approvals,
    @JsonUnwrapped SessionOptions options,
    @Nullable String model,
    @Nullable String mode,
    @Nullable String title,
    Map<String, String> labels,
    Map<String, String> workerSelector,
    @Nullable Incarnation tether,
    @Nullable OnLost onLost,
    @Nullable String reasoning,
    @Nullable String project,
    @Nullable String sandbox,
    @Nullable Skills skills,
    @SinceFold(2) @Nullable Lineage forkedFrom,
    @SinceFold(2) @Nullable Assignment task,
    @Nullable SessionId parent,
    @SinceFold(3) @Nullable ImportOrigin importedFrom) {
  public static final String ASK = "ask";
  public static final String ALLOW = "allow";
  public static final String DENY = "deny";

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public Settings(
      String agent,
      boolean turns,
      Workspace workspace,
      String approvals,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable Incarnation tether,
      @Nullable OnLost onLost,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable Budget budget,
      @Nullable Duration approvalTimeout,
      @Nullable Skills skills,
      @Nullable Lineage forkedFrom,
      @Nullable Assignment task,
      @Nullable Delegation delegation,
      @Nullable SessionId parent) {
    this(
        agent,
        turns,
        workspace,
        approvals,
        SessionOptions.builder()
            .budget(budget)
            .approvalTimeout(approvalTimeout)
            .delegation(delegation)
            .build(),
        model,
        mode,
        title,
        labels,
        workerSelector,
        tether,
        onLost,
        reasoning,
        project,
        sandbox,
        skills,
        forkedFrom,
        task,
        parent,
        null);
  }

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public Settings(
      String agent,
      boolean turns,
      Workspace workspace,
      String approvals,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable Incarnation tether,
      @Nullable OnLost onLost,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable Budget budget,
      @Nullable Duration approvalTimeout,
      @Nullable Skills skills,
      @Nullable Lineage forkedFrom,
      @Nullable Assignment task) {
    this(
        agent,
        turns,
        workspace,
        approvals,
        model,
        mode,
        title,
        labels,
        workerSelector,
        tether,
        onLost,
        reasoning,
        project,
        sandbox,
        budget,
        approvalTimeout,
        skills,
        forkedFrom,
        task,
        null,
        null);
  }

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public Settings(
      String agent,
      boolean turns,
      Workspace workspace,
      String approvals,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable Incarnation tether,
      @Nullable OnLost onLost,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox) {
    this(
        agent,
        turns,
        workspace,
        approvals,
        model,
        mode,
        title,
        labels,
        workerSelector,
        tether,
        onLost,
        reasoning,
        project,
        sandbox,
        null,
        null,
        null,
        null,
        null);
  }

  /** An agent in a scratch directory, with nothing else set. */
  public static Settings of(String agent, boolean turns) {
    return new Settings(
        agent,
        turns,
        Workspace.SCRATCH,
        ASK,
        SessionOptions.NONE,
        null,
        null,
        null,
        Map.of(),
        Map.of(),
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  /** Whether {@code approvals} names a policy. */
  @SinceFold(2)
  public boolean hasPolicy() {
    return namesAPolicy(approvals);
  }

  public static boolean namesAPolicy(String approvals) {
    return !List.of(ASK, ALLOW, DENY).contains(approvals);
  }

  /** Whether an agent that was started with the other settings is right for these too. */
  public boolean startsAgentAs(Settings other) {
    return agent.equals(other.agent)
        && Objects.equals(model, other.model)
        && Objects.equals(mode, other.mode)
        && Objects.equals(reasoning, other.reasoning)
        && Objects.equals(skills, other.skills)
        // A driver leaves long retries to a recovery, if there is one.
        && (options.recovery() == null) == (other.options.recovery() == null)
        && Objects.equals(approvalTimeout(), other.approvalTimeout());
  }

  /**
   * These settings for a turn of that agent or model. One agent's model, mode and reasoning mean
   * nothing to another. With no choice, they stay as they are.
   */
  public Settings runOn(@Nullable AgentChoice choice) {
    if (choice == null || isOwn(choice)) {
      return this;
    }
    Map<String, @Nullable Object> values = Records.valuesOf(this);
    if (!choice.agent().equals(agent)) {
      values.keySet().removeAll(List.of("mode", "reasoning"));
    }
    values.put("agent", choice.agent());
    values.put("model", choice.model());
    return Records.make(Settings.class, values);
  }

  /** Whether the choice asks for nothing but what these settings give. */
  public boolean isOwn(AgentChoice choice) {
    return choice.agent().equals(agent) && (choice.model() == null || choice.model().equals(model));
  }

  /**
   * With the model and the mode that the agent has chosen for itself. A mode in which it might not
   * ask is left out if a policy or {@code deny} must be enforced.
   */
  public Settings changedBy(Payload.AgentChanged own) {
    Settings changed = own.model() == null ? this : Records.with(this, "model", own.model());
    return own.mode() == null || (isEnforced() && !asksIn(own.mode()))
        ? changed
        : Records.with(changed, "mode", own.mode());
  }

  /** Whether {@code approvals} can refuse a tool, so that the agent must ask before it acts. */
  public boolean isEnforced() {
    return hasPolicy() || approvals.equals(DENY);
  }

  /**
   * Whether agents ask before they act in this mode. In another, a policy might never be consulted.
   */
  public static boolean asksIn(String mode) {
    return mode.equals("default") || mode.equals("plan");
  }

  public Settings asTask(Assignment assignment) {
    return Records.with(this, "task", assignment);
  }

  public Settings withDelegation(@Nullable Delegation limits) {
    return Records.with(this, "options", options.toBuilder().delegation(limits).build());
  }

  public Settings asChildOf(SessionId session) {
    return Records.with(this, "parent", session);
  }

  /** A fork is no task and no child, and no client is tied to it. */
  public Settings asFork(Lineage lineage, Workspace place) {
    return new Settings(
        agent,
        turns,
        place,
        approvals,
        options,
        model,
        mode,
        title,
        labels,
        workerSelector,
        null,
        onLost,
        reasoning,
        project,
        sandbox,
        skills,
        lineage,
        null,
        null,
        null);
  }

  /** Present if it is a task that a batch has started. */
  public @Nullable BatchRun batch() {
    return task == null ? null : task.batch();
  }

  /** Present if it is a task whose answer must fit a JSON Schema. */
  public @Nullable JsonNode outputSchema() {
    return task == null ? null : task.outputSchema();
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
