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
 * Asks for other settings. What is absent stays as it is, and the empty string puts the default
 * back.
 *
 * @param approvalTimeout a duration, such as {@code 2h}
 * @param labels all of them, in place of those before
 * @param budget the whole of it, so an empty one lifts it
 * @param recovery the whole of it, so an empty one turns it off
 * @param verify the whole of it, from the next turn on. One with an empty command turns it off.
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
