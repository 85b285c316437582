package dev.drover.agent.host;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.model.DroverException;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.ForeignJson;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Brings every event of an agent within {@link Bounds}, so that the log can store it and every
 * reader can compute with it. Each kind of repair is announced once a turn. Used on the agent's
 * loop.
 */
final class EventSanitizer {
  private static final Notice JSON_REPAIRED =
      Notice.warning(
          "The agent sent JSON with a number, a name or a depth that cannot be stored. That part is kept as text.");
  private static final Notice EXPIRY_DROPPED =
      Notice.warning("The agent gave a request an impossible deadline, which is ignored.");
  private static final Notice RESET_DROPPED =
      Notice.warning("The agent gave an impossible time for a limit's reset, which is ignored.");
  private static final Notice FIGURE_REPAIRED =
      Notice.warning(
          "The agent reported a figure for its plan or its context that cannot be true.");
  private static final Notice URL_DROPPED =
      Notice.warning(
          "The agent asked to open an address that is not http or https. It is left out.");

  private static final Pattern WEB_PAGE =
      Pattern.compile("(?i)https?://[^/\\\\\\p{Z}\\p{C}][^\\p{Z}\\p{C}]*+");

  private final Consumer<Notice> notices;
  private final Set<Notice> announced = new HashSet<>();

  /** The running turn's latest usage. */
  private Usage spent = Usage.NONE;

  EventSanitizer(Consumer<Notice> notices) {
    this.notices = notices;
  }

  void beginTurn() {
    announced.clear();
    spent = Usage.NONE;
  }

  /**
   * The event to store, or nothing if it is beyond repair.
   *
   * @throws DroverException if it is beyond repair, and the agent cannot go on without it
   */
  Optional<Payload> sanitize(Payload event) {
    if (event.equals(UsageReports.IMPOSSIBLE)) {
      announce(UsageReports.IMPOSSIBLE);
      return Optional.empty();
    }
    Payload repaired = repair(event);
    try {
      Bounds.checkWithinLimitsAndStorable(repaired);
      return Optional.of(repaired);
    } catch (DroverException e) {
      String why =
          "The agent's %s event cannot be stored: %s".formatted(event.type(), e.getMessage());
      if (repaired instanceof TurnCompleted) {
        return Optional.of(
            TurnCompleted.failed(ErrorCode.AGENT_ERROR.toString(), why).withUsage(spent));
      }
      if (event instanceof InteractionRequested) {
        throw ErrorCode.AGENT_ERROR.exception(why);
      }
      announce(Notice.warning(why));
      return Optional.empty();
    }
  }

  private Payload repair(Payload event) {
    if (event instanceof UsageUpdated update && update.usage() != null) {
      return new UsageUpdated(repair(update.usage()));
    }
    if (event instanceof TurnCompleted end) {
      return repair(end);
    }
    if (event instanceof Native message && message.message() != null) {
      return new Native(repair(message.message()));
    }
    if (event instanceof ToolStarted tool && tool.input() != null) {
      return new ToolStarted(
          tool.call(), tool.name(), tool.kind(), tool.title(), repair(tool.input()), tool.parent());
    }
    if (event instanceof InteractionRequested asked) {
      return repair(asked);
    }
    if (event instanceof LimitsUpdated update && update.limits() != null) {
      return new LimitsUpdated(
          update.limits().stream().filter(Objects::nonNull).map(this::repair).toList());
    }
    if (event instanceof ContextUpdated update && update.context() != null) {
      Long window = tokens(update.context().windowTokens());
      return new ContextUpdated(
          new ContextUsage(
              tokensWithinBounds(update.context().usedTokens()),
              window == null || window == 0 ? null : window));
    }
    if (event instanceof ContextCompacted compacted) {
      return new ContextCompacted(
          compacted.automatic(), tokens(compacted.tokensBefore()), tokens(compacted.tokensAfter()));
    }
    return event;
  }

  /** Only Drover says whether a follow-up is due. */
  private TurnCompleted repair(TurnCompleted end) {
    Failure error = end.error();
    return new TurnCompleted(
        end.status(),
        end.text(),
        error == null ? null : error.withKind(error.kind(), repair(error.retryAt(), RESET_DROPPED)),
        end.usage() == null ? null : repair(end.usage()),
        end.diff());
  }

  /** Only Drover says what a person has granted. */
  private InteractionRequested repair(InteractionRequested asked) {
    return asked
        .withInput(asked.input() == null ? null : repair(asked.input()))
        .withExpiry(repair(asked.expiresAt(), EXPIRY_DROPPED))
        .withChanges(requireNonNullElse(asked.changes(), List.of()))
        .withUrl(webPage(asked.url()))
        .withGrant(null, false);
  }

  private @Nullable String webPage(@Nullable String url) {
    if (url == null || WEB_PAGE.matcher(url).matches()) {
      return url;
    }
    announce(URL_DROPPED);
    return null;
  }

  /** A plan can be overdrawn, so more than 100% is no mistake, and counts as all of it. */
  private PlanLimit repair(PlanLimit limit) {
    Double used = limit.usedPercent();
    if (used != null && !(used >= 0)) {
      announce(FIGURE_REPAIRED);
      used = null;
    }
    return new PlanLimit(
        limit.name(),
        used == null ? null : Math.min(used, 100),
        repair(limit.resetsAt(), RESET_DROPPED));
  }

  private @Nullable Long tokens(@Nullable Long count) {
    return count == null || tokensWithinBounds(count) != count ? null : count;
  }

  private long tokensWithinBounds(long count) {
    long bounded = Math.max(0, Math.min(count, Bounds.LARGEST));
    if (bounded != count) {
      announce(FIGURE_REPAIRED);
    }
    return bounded;
  }

  /** An impossible report takes back nothing that the turn has already spent. */
  private Usage repair(Usage reported) {
    Usage bounded = UsageReports.checked(reported, this::announce);
    spent = bounded.equals(reported) ? bounded : atLeastSpent(bounded);
    return spent;
  }

  private Usage atLeastSpent(Usage usage) {
    Double cost = usage.costUsd();
    return new Usage(
        usage.model(),
        Math.max(usage.inputTokens(), spent.inputTokens()),
        Math.max(usage.cachedTokens(), spent.cachedTokens()),
        Math.max(usage.cacheWriteTokens(), spent.cacheWriteTokens()),
        Math.max(usage.outputTokens(), spent.outputTokens()),
        cost == null ? spent.costUsd() : cost);
  }

  private JsonNode repair(JsonNode json) {
    Optional<JsonNode> repaired = ForeignJson.repair(json);
    repaired.ifPresent(changed -> announce(JSON_REPAIRED));
    return repaired.orElse(json);
  }

  private @Nullable Instant repair(@Nullable Instant time, Notice ifDropped) {
    if (time == null || Bounds.allows(time)) {
      return time;
    }
    announce(ifDropped);
    return null;
  }

  private void announce(Notice notice) {
    if (announced.add(notice)) {
      notices.accept(notice);
    }
  }
}
