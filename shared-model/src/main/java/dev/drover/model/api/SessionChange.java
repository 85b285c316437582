package dev.drover.model.api;

import dev.drover.model.event.Budget;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Verify;
import dev.drover.model.internal.Records;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings to change. An absent field stays as it is. Null or the empty string puts the default
 * back.
 *
 * @param model the agent's model, from the next turn
 * @param mode the agent's mode, from the next turn
 * @param reasoning how hard the model thinks, from the next turn
 * @param approvals {@code ask}, {@code allow}, {@code deny} or a policy's id
 * @param approvalTimeout how long an approval or a question may wait before it is denied, such as
 *     {@code 2h}
 * @param labels replaces all of the labels
 * @param budget replaces the whole budget, so an empty object lifts it
 * @param skills skills to add to the session or remove from it
 * @param recovery replaces the whole recovery, so an empty object turns it off
 * @param verify replaces the whole check, from the next turn. An empty command turns the check off.
 */
public record SessionChange(
    @Nullable String model,
    @Nullable String mode,
    @Nullable String reasoning,
    @Nullable String approvals,
    @Nullable String approvalTimeout,
    @Nullable String title,
    @Nullable Map<String, String> labels,
    @Nullable Budget budget,
    @Nullable Skills skills,
    @Nullable Recovery recovery,
    @Nullable OnFailure onFailure,
    @Nullable Verify verify) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public SessionChange(
      @Nullable String model,
      @Nullable String mode,
      @Nullable String reasoning,
      @Nullable String approvals,
      @Nullable String approvalTimeout,
      @Nullable String title,
      @Nullable Map<String, String> labels,
      @Nullable Budget budget,
      @Nullable Skills skills) {
    this(
        model,
        mode,
        reasoning,
        approvals,
        approvalTimeout,
        title,
        labels,
        budget,
        skills,
        null,
        null,
        null);
  }

  public static final SessionChange NONE =
      new SessionChange(null, null, null, null, null, null, null, null, null);

  public SessionChange withModel(String name) {
    return Records.with(this, "model", name);
  }

  public SessionChange withMode(String name) {
    return Records.with(this, "mode", name);
  }

  public SessionChange withApprovals(String policy) {
    return Records.with(this, "approvals", policy);
  }

  public SessionChange withBudget(Budget limits) {
    return Records.with(this, "budget", limits);
  }

  public SessionChange withSkills(Skills differences) {
    return Records.with(this, "skills", differences);
  }

  public SessionChange withRecovery(Recovery plan) {
    return Records.with(this, "recovery", plan);
  }

  public SessionChange withOnFailure(OnFailure step) {
    return Records.with(this, "onFailure", step);
  }

  public SessionChange withVerify(Verify check) {
    return Records.with(this, "verify", check);
  }
}
