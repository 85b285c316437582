package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.chat.OpenWork;
import dev.drover.launcher.chat.StatusText;
import dev.drover.model.Durations;
import dev.drover.model.Text;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.api.SessionActivity;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Verify;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints how one session stands. */
final class SessionReport {
  private SessionReport() {}

  static void print(SessionView session, List<PullRequestView> pullRequests) {
    SessionActivity activity = session.activity();
    line("Session", session.id() + (session.title() == null ? "" : " (" + session.title() + ")"));
    line("State", session.state().toString());
    line("Reason", StatusText.holdup(session).orElse(session.reason()));
    line("Agent", new AgentChoice(session.agent(), session.model()).toString());
    line("Team", session.team());
    line("Active", activity.activeAgent());
    line("Queued", session.queue().isEmpty() ? null : String.valueOf(session.queue().size()));
    new OpenWork(session).forAPerson().forEach(asked -> line("Asks", asked.title()));
    line("Check", checkOf(session.options().verify()));
    line("Recovery", recoveryOf(session.options()));
    line("Context", activity.context() == null ? null : StatusText.context(activity.context()));
    activity.limits().forEach(limit -> line("Limit", StatusText.limit(limit, Instant.now())));
    activity
        .jobs()
        .forEach(job -> line("Job", job.title() + ", since " + StatusText.time(job.startedAt())));
    activity.grants().forEach(grant -> line("Allowed", grant));
    pullRequests.forEach(
        each ->
            line(
                "PR",
                "%s (%s). %s"
                    .formatted(
                        each.url(),
                        PullRequestsCommand.stateOf(each),
                        PullRequestsCommand.followingOf(each))));
  }

  private static @Nullable String checkOf(@Nullable Verify verify) {
    if (verify == null) {
      return null;
    }
    return "%s (attempts: %d%s)"
        .formatted(
            verify.command(),
            verify.attemptsOrDefault(),
            verify.protect().isEmpty() ? "" : "; protects " + String.join(", ", verify.protect()));
  }

  private static String recoveryOf(SessionOptions options) {
    Recovery recovery = requireNonNullElse(options.recovery(), Recovery.NONE);
    List<String> steps = new ArrayList<>();
    if (recovery.maxWait() != null) {
      steps.add("waits up to " + Durations.format(recovery.maxWait()));
    }
    recovery.fallback().forEach(choice -> steps.add("falls back to " + choice));
    if (options.onFailure() == OnFailure.PARK) {
      steps.add("parks after a failure");
    }
    return String.join(", ", steps);
  }

  private static void line(String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      System.out.printf("%-10s %s%n", name, Text.oneLine(value, 1000));
    }
  }
}
