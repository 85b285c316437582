package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The agent, the first prompt and the settings of a new session.
 *
 * <p>Start from {@link #of} and add what differs from the defaults.
 *
 * @param agent the id of the agent, such as {@code claude}
 * @param prompt a first prompt, stored together with the session
 * @param last closes a line agent's stdin after the prompt; other agents ignore it
 * @param attachments files that go with the prompt, each the reply of a {@code POST /v1/blobs} in
 *     the last day
 * @param workspace where the agent works; by default the project's or the agent's place, or else a
 *     scratch directory
 * @param model the agent's model. The agent needs the feature for it.
 * @param mode the agent's mode, such as a mode for planning. The agent needs the feature for it.
 * @param approvals who answers the agent's requests: {@code ask} (a person), {@code allow}, {@code
 *     deny} or a policy's id. An agent that never asks refuses {@code deny} and a policy. By
 *     default a session asks. A task denies by default, or allows if its agent never asks.
 * @param title the name in lists; by default the start of the first prompt
 * @param labels metadata for finding the session. Labels do not affect where it runs.
 * @param workerSelector labels that the session's worker must have
 * @param reasoning how hard the model thinks, as one of the levels that the agent lists
 * @param project the project that gives the session its instructions, skills, MCP servers and
 *     defaults
 * @param sandbox the kind of sandbox; by default the project's, or else the worker's
 */
public record NewSession(
    String agent,
    @Nullable String prompt,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean last,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments,
    @Nullable Workspace workspace,
    @Nullable String model,
    @Nullable String mode,
    @Nullable String approvals,
    @Nullable String title,
    Map<String, String> labels,
    Map<String, String> workerSelector,
    @Nullable OnLost onLost,
    @Nullable String reasoning,
    @Nullable String project,
    @Schema(values = {"host", "bubblewrap", "container"}) @Nullable String sandbox,
    @JsonUnwrapped SessionOptions options) {
  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public NewSession(
      String agent,
      @Nullable String prompt,
      boolean last,
      List<Blob> attachments,
      @Nullable Workspace workspace,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String approvals,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable OnLost onLost,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable Budget budget,
      @Nullable Duration approvalTimeout,
      @Nullable Delegation delegation) {
    this(
        agent,
        prompt,
        last,
        attachments,
        workspace,
        model,
        mode,
        approvals,
        title,
        labels,
        workerSelector,
        onLost,
        reasoning,
        project,
        sandbox,
        SessionOptions.builder()
            .budget(budget)
            .approvalTimeout(approvalTimeout)
            .delegation(delegation)
            .build());
  }

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public NewSession(
      String agent,
      @Nullable String prompt,
      boolean last,
      List<Blob> attachments,
      @Nullable Workspace workspace,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String approvals,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable OnLost onLost,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox,
      @Nullable Budget budget,
      @Nullable Duration approvalTimeout) {
    this(
        agent,
        prompt,
        last,
        attachments,
        workspace,
        model,
        mode,
        approvals,
        title,
        labels,
        workerSelector,
        onLost,
        reasoning,
        project,
        sandbox,
        budget,
        approvalTimeout,
        null);
  }

  /**
   * @deprecated Use the constructor that takes {@link SessionOptions}.
   */
  @Deprecated
  public NewSession(
      String agent,
      @Nullable String prompt,
      boolean last,
      List<Blob> attachments,
      @Nullable Workspace workspace,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String approvals,
      @Nullable String title,
      Map<String, String> labels,
      Map<String, String> workerSelector,
      @Nullable OnLost onLost,
      @Nullable String reasoning,
      @Nullable String project,
      @Nullable String sandbox) {
    this(
        agent,
        prompt,
        last,
        attachments,
        workspace,
        model,
        mode,
        approvals,
        title,
        labels,
        workerSelector,
        onLost,
        reasoning,
        project,
        sandbox,
        null,
        null);
  }

  public static NewSession of(String agent) {
    return new NewSession(
        agent,
        null,
        false,
        List.of(),
        null,
        null,
        null,
        null,
        null,
        Map.of(),
        Map.of(),
        null,
        null,
        null,
        null,
        SessionOptions.NONE);
  }

  public NewSession withPrompt(@Nullable String text) {
    return Records.with(this, "prompt", text);
  }

  public NewSession withWorkspace(Workspace place) {
    return Records.with(this, "workspace", place);
  }

  public NewSession withModel(String name) {
    return Records.with(this, "model", name);
  }

  public NewSession withApprovals(String policy) {
    return Records.with(this, "approvals", policy);
  }

  public NewSession withLabels(Map<String, String> metadata) {
    return Records.with(this, "labels", new LinkedHashMap<>(metadata));
  }

  public NewSession withWorkerSelector(Map<String, String> required) {
    return Records.with(this, "workerSelector", new LinkedHashMap<>(required));
  }

  public NewSession withOnLost(OnLost policy) {
    return Records.with(this, "onLost", policy);
  }

  public NewSession withProject(String id) {
    return Records.with(this, "project", id);
  }

  public NewSession withSandbox(String kind) {
    return Records.with(this, "sandbox", kind);
  }

  public NewSession withAgent(String id) {
    return Records.with(this, "agent", id);
  }

  public NewSession withOptions(SessionOptions all) {
    return Records.with(this, "options", all);
  }

  public NewSession withTeam(@Nullable String id) {
    return withOptions(options.toBuilder().team(id).build());
  }

  public NewSession withBudget(Budget limits) {
    return withOptions(options.toBuilder().budget(limits).build());
  }

  public NewSession withApprovalTimeout(Duration limit) {
    return withOptions(options.toBuilder().approvalTimeout(limit).build());
  }

  public NewSession withVerify(Verify check) {
    return withOptions(options.toBuilder().verify(check).build());
  }

  public NewSession withDelegation(Delegation limits) {
    return withOptions(options.toBuilder().delegation(limits).build());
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
