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
import dev.drover.model.event.Budget;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Usage;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    line("Workspace", placeOf(session.workspace()));
    line("Project", session.project());
    line("Approvals", session.approvals());
    line("Team", session.team());
    line("Active", activity.activeAgent());
    line("Queued", session.queue().isEmpty() ? null : String.valueOf(session.queue().size()));
    new OpenWork(session).forAPerson().forEach(asked -> line("Asks", asked.title()));
    line("Check", checkOf(session.options().verify()));
    line("Recovery", recoveryOf(session.options()));
    line("Used", usageOf(session));
    line("Budget", limitsOf(session.options().budget()));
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

  private static String placeOf(Workspace workspace) {
    return switch (workspace.kind()) {
      case DIRECTORY -> "the directory " + workspace.path();
      case WORKTREE -> "a worktree of " + workspace.path();
      case CLONE -> "a clone of " + workspace.url();
      case SCRATCH -> "scratch";
    };
  }

  /** In the units of a budget. A cost that leaves out unpriced turns ends with a plus. */
  private static @Nullable String usageOf(SessionView session) {
    Usage usage = session.usage();
    if (usage.tokens() == 0 && session.workedMillis() == 0) {
      return null;
    }
    String more = session.unpricedTurns() > 0 ? "+" : "";
    return listOf(
        tokens(usage.tokens()),
        usage.costUsd() == null ? null : dollars(usage.costUsd()) + more,
        Durations.format(Duration.ofSeconds(Math.max(1, session.workedMillis() / 1000))));
  }

  private static @Nullable String limitsOf(@Nullable Budget budget) {
    return budget == null
        ? null
        : listOf(
            budget.tokens() == null ? null : tokens(budget.tokens()),
            budget.costUsd() == null ? null : dollars(budget.costUsd()),
            budget.time() == null ? null : Durations.format(budget.time()));
  }

  private static String tokens(long count) {
    return String.format(Locale.ROOT, "%,d tokens", count);
  }

  private static String dollars(double amount) {
    return String.format(Locale.ROOT, "$%.4f", amount);
  }

  private static String listOf(@Nullable String... parts) {
    return Stream.of(parts).filter(Objects::nonNull).collect(Collectors.joining(", "));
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
