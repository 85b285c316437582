package dev.drover.model.event;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Durations;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.BudgetWarning;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Payload.WorkspaceRebased;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sentence for each event that a transcript mentions in passing.
 *
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public final class Remarks {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss z", Locale.ROOT);
  private static final ZoneId UTC = ZoneId.of("UTC");

  private Remarks() {}

  /** Its text is not yet safe for a terminal or a page. */
  public static Optional<String> on(Payload data) {
    return on(data, UTC);
  }

  /** With its times in that zone. */
  public static Optional<String> on(Payload data, ZoneId zone) {
    return Optional.ofNullable(sentence(data))
        .or(() -> Optional.ofNullable(onRecovery(data, zone)))
        .or(() -> Optional.ofNullable(onAgent(data)))
        .or(() -> Optional.ofNullable(onChannel(data)));
  }

  /** A sentence about a turn that did not succeed, with the failure's kind and its reset. */
  public static String whyNot(TurnCompleted end, ZoneId zone) {
    return end.error() == null ? "The turn was interrupted." : describe(end.error(), zone);
  }

  public static String describe(Failure error, ZoneId zone) {
    if (error.kind() == null) {
      return error.message();
    }
    String kind =
        switch (error.kind()) {
          case RATE_LIMITED -> "rate limited";
          case QUOTA -> "plan used up";
          case OVERLOADED -> "provider overloaded";
          case NETWORK -> "provider unreachable";
          case AUTH -> "sign-in refused";
          case BILLING -> "no credit";
          case CONTEXT_FULL -> "context full";
          case BAD_REQUEST -> "bad request";
        };
    String reset = error.retryAt() == null ? "" : ", resets at " + time(error.retryAt(), zone);
    return error.message().stripTrailing() + " (" + kind + reset + ")";
  }

  private static String describe(@Nullable Recovery recovery) {
    return recovery == null
        ? ""
        : (recovery.maxWait() == null
                ? ""
                : ", waits " + Durations.format(recovery.maxWait()) + " for limits")
            + recovery.fallback().stream()
                .map(next -> ", falls back to " + next)
                .collect(Collectors.joining());
  }

  public static String time(Instant time, ZoneId zone) {
    return TIME.format(time.atZone(zone));
  }

  public static String nameOf(CheckStarted check) {
    return "Check, attempt %d of %d: %s"
        .formatted(check.attempt(), check.attempts(), check.command());
  }

  /** A file, and the blob to fetch it by. */
  public static String nameOf(Blob file) {
    return "%s (%d bytes, %s)"
        .formatted(requireNonNullElse(file.name(), file.contentType()), file.bytes(), file.blob());
  }

  private static @Nullable String sentence(Payload data) {
    if (data instanceof InteractionResolved answer) {
      // No person cancels a request: the agent withdraws it, or its turn or its process ends.
      return outcomeOf(answer)
          + (answer.decision() == Decision.CANCELLED ? "" : " by " + answer.by());
    }
    if (data instanceof InteractionReferred referred) {
      return "left to a person by "
          + referred.by()
          + (referred.message() == null ? "" : ". " + referred.message());
    }
    if (data instanceof SessionParked parked) {
      return (parked.user() == null ? "Parked" : "Handed to " + parked.user())
          + " by "
          + parked.by()
          + (parked.reason() == null ? "." : ": " + parked.reason());
    }
    if (data instanceof SessionUpdated updated) {
      Settings now = updated.settings();
      return "Changed by %s: agent %s%s%s, approvals %s%s%s%s."
          .formatted(
              updated.by(),
              now.agent(),
              now.model() == null ? "" : ", model " + now.model(),
              now.mode() == null ? "" : ", mode " + now.mode(),
              now.approvals(),
              describe(now.options().recovery()),
              now.options().onFailure() == OnFailure.PARK ? ", parks on failure" : "",
              now.options().verify() == null
                  ? ""
                  : ", checked by " + Text.oneLine(now.options().verify().command(), 100));
    }
    if (data instanceof SessionRewound rewound) {
      String point =
          rewound.turn() != null
              ? "the end of turn " + rewound.turn()
              : "before rewind " + rewound.undoes();
      return "Rewind %d: %s put %s back to %s."
          .formatted(rewound.number(), rewound.by(), rewound.what().describe(), point);
    }
    if (data instanceof WorkspaceEdited edit) {
      return edit.path()
          + (edit.content() == null ? " was deleted by " : " was written by ")
          + edit.by()
          + ".";
    }
    if (data instanceof ControlRequested control
        && control.action() == ControlRequested.Action.RESTART) {
      return "Restarted by " + control.by() + ".";
    }
    if (data instanceof Media media) {
      return "Returned: " + nameOf(media.content());
    }
    if (data instanceof WorkspacePublished published) {
      if (published.pullRequest() != null) {
        return "Published to %s, in the pull request %s"
            .formatted(published.branch(), published.pullRequest().url());
      }
      return published.pushError() == null
          ? "Published to " + published.branch() + "."
          : published.pushError().message();
    }
    if (data instanceof WorkspaceRebased rebased) {
      return onRebase(rebased);
    }
    if (data instanceof SessionResumed resumed) {
      return "Resumed by " + requireNonNullElse(resumed.by(), "Drover") + ".";
    }
    if (data instanceof SessionShared shared) {
      String user = shared.user().equals("*") ? "everyone" : shared.user();
      // Another share may still admit that user.
      return shared.access() == Access.NONE
          ? "%s withdrew the share with %s.".formatted(shared.by(), user)
          : "%s gave %s %s access."
              .formatted(shared.by(), user, shared.access().name().toLowerCase(Locale.ROOT));
    }
    return data instanceof SessionStopped ? "The session has stopped." : null;
  }

  private static String onRebase(WorkspaceRebased rebased) {
    if (rebased.aborted()) {
      return "%s gave up the rebase onto %s.".formatted(rebased.by(), rebased.onto());
    }
    String conflicts = Text.oneLine(String.join(", ", rebased.conflicts()), 500);
    return "Rebased onto %s by %s%s."
        .formatted(
            rebased.onto(),
            rebased.by(),
            conflicts.isEmpty() ? "" : ", with conflicts in " + conflicts);
  }

  private static @Nullable String onRecovery(Payload data, ZoneId zone) {
    if (data instanceof PromptSubmitted prompt && prompt.cause() != null) {
      if (prompt.resumeAt() != null) {
        return "Drover waits until " + time(prompt.resumeAt(), zone) + ", and then goes on.";
      }
      if (prompt.cause() == Cause.CHECK) {
        return "Drover sends the failed check back to the agent.";
      }
      if (prompt.cause() == Cause.REVIEW) {
        return "Drover sends the pull request's feedback to the agent.";
      }
      if (prompt.cause() == Cause.SCHEMA) {
        return "Drover asks the agent for an answer that fits the schema.";
      }
      return prompt.cause() == Cause.LIMIT && prompt.agent() != null
          ? "Drover falls back to " + prompt.choice() + "."
          : "Drover asks the agent to go on with its work.";
    }
    if (data instanceof PromptRescheduled moved) {
      if (moved.resumeAt() != null) {
        return "Drover now waits until " + time(moved.resumeAt(), zone) + ".";
      }
      return switch (moved.reason()) {
        case REQUESTED -> "The wait was ended by " + moved.by() + ".";
        case CLEARED -> "The limit has passed: another session got an answer.";
        case PROBE, SHARED -> "The wait is over, and Drover tries again.";
      };
    }
    return null;
  }

  private static @Nullable String onAgent(Payload data) {
    if (data instanceof TurnStarted turn && turn.agent() != null) {
      return new AgentChoice(turn.agent(), turn.model()) + " takes this turn.";
    }
    if (data instanceof AgentChanged changed && !changed.equals(AgentChanged.NOTHING)) {
      return Stream.concat(
              Stream.ofNullable(changed.model()).map(model -> "model " + model),
              Stream.ofNullable(changed.mode()).map(mode -> "mode " + mode))
          .collect(Collectors.joining(" and ", "The agent switched to ", "."));
    }
    if (data instanceof McpFailed failed) {
      return "MCP server '"
          + failed.server()
          + "' failed, so the agent lacks its tools"
          + ending(failed.message());
    }
    if (data instanceof BudgetWarning warning) {
      return warning.message();
    }
    if (data instanceof NetworkDenied denied) {
      return denied.message();
    }
    if (data instanceof ContextCompacted compacted) {
      return "The agent compacted its context"
          + (Boolean.TRUE.equals(compacted.automatic()) ? ", which was full" : "")
          + sizesOf(compacted)
          + ".";
    }
    if (data instanceof JobStarted job) {
      return "Background job " + job.id() + " started: " + job.title();
    }
    if (data instanceof JobCompleted job) {
      return "Background job " + job.id() + " " + job.status() + ending(job.summary());
    }
    return null;
  }

  private static @Nullable String onChannel(Payload data) {
    if (data instanceof ChannelOpened opened) {
      if (opened.command() != null) {
        return opened.by() + " ran: " + Text.oneLine(opened.command(), 200);
      }
      return opened.by()
          + (opened.port() == null ? " opened a terminal." : " opened port " + opened.port() + ".");
    }
    return data instanceof ChannelClosed closed && closed.failed()
        ? "The command exited with code " + closed.exitCode() + "."
        : null;
  }

  private static String sizesOf(ContextCompacted compacted) {
    String sizes =
        (compacted.tokensBefore() == null
                ? ""
                : String.format(Locale.ROOT, " from %,d", compacted.tokensBefore()))
            + (compacted.tokensAfter() == null
                ? ""
                : String.format(Locale.ROOT, " to %,d", compacted.tokensAfter()));
    return sizes.isEmpty() ? "" : "," + sizes + " tokens";
  }

  private static String ending(@Nullable String detail) {
    return detail == null || detail.isBlank() ? "." : ": " + detail;
  }

  private static String outcomeOf(InteractionResolved answer) {
    if (InteractionRequested.ALLOW_SESSION.equals(answer.option())) {
      return "allowed for the rest of the session";
    }
    String chosen =
        answer.answers().values().stream().flatMap(List::stream).collect(Collectors.joining(", "));
    return switch (answer.decision()) {
      case ALLOW -> chosen.isEmpty() ? "allowed" : "answered " + chosen;
      case DENY -> "denied";
      case CANCELLED -> "cancelled before anyone answered";
    };
  }
}
