package dev.drover.model.session;

import dev.drover.model.PromptId;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.internal.Records;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the latest prompt of a person has come with its session's check and its task's schema. It
 * spans all the follow-ups of that prompt, whatever their cause.
 *
 * @param first the person's prompt
 * @param latest the turn that started last
 * @param turns how many have started
 * @param attempts how many of them have had a verdict of the check or the schema
 * @param failedChecks how many have failed the check
 * @param misfits how many answers did not fit the schema
 * @param ranMillis in the turns that have ended
 * @param command that of the latest check
 * @param check the latest verdict
 * @param due why the latest turn failed, until the controller has submitted its follow-up
 * @param calledOff a person has interrupted the work, so a follow-up is cancelled as it comes
 * @deprecated Internal to Drover.
 */
@Deprecated
public record Verification(
    PromptId first,
    PromptId latest,
    int turns,
    int attempts,
    int failedChecks,
    int misfits,
    long ranMillis,
    @Nullable String command,
    @Nullable Check check,
    @Nullable Failure due,
    boolean calledOff) {

  static Verification of(PromptId first) {
    return new Verification(first, first, 1, 0, 0, 0, 0, null, null, null, false);
  }

  /** Whether the follow-up of the latest turn has yet to be submitted. */
  public boolean isDue() {
    return due != null;
  }

  /** Whether the prompt is the first, or one of its follow-ups up to the next. */
  boolean includes(@Nullable PromptId prompt) {
    return Stream.iterate(first, PromptId::followUp)
        .limit(turns + 1L)
        .anyMatch(id -> id.equals(prompt));
  }

  Verification followedUp() {
    return new Verification(
        first,
        latest.followUp(),
        turns + 1,
        attempts,
        failedChecks,
        misfits,
        ranMillis,
        command,
        check,
        null,
        false);
  }

  Verification checking(String text) {
    return Records.with(this, "command", text);
  }

  /** {@code judged}: the agent has succeeded, so that its work was checked. */
  Verification ended(
      Duration ran, boolean judged, @Nullable Check verdict, @Nullable Failure error) {
    boolean misfit = error != null && error.code().equals(Failure.INVALID_OUTPUT);
    return new Verification(
        first,
        latest,
        turns,
        judged ? attempts + 1 : attempts,
        verdict == null || verdict.passed() ? failedChecks : failedChecks + 1,
        misfit ? misfits + 1 : misfits,
        // Events come from several machines, whose clocks differ.
        ranMillis + Math.max(0, ran.toMillis()),
        command,
        verdict == null ? check : verdict,
        due,
        calledOff);
  }

  Verification withDue(@Nullable Failure why) {
    return Records.with(this, "due", why);
  }

  Verification callOff() {
    return Records.with(this, "calledOff", true);
  }
}
