package dev.drover.agent.host;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.ForeignJson;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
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
    if (event instanceof TurnCompleted end && end.usage() != null) {
      return end.withUsage(repair(end.usage()));
    }
    if (event instanceof Native message && message.message() != null) {
      return new Native(repair(message.message()));
    }
    if (event instanceof ToolStarted tool && tool.input() != null) {
      return new ToolStarted(
          tool.call(), tool.name(), tool.kind(), tool.title(), repair(tool.input()), tool.parent());
    }
    if (event instanceof InteractionRequested asked) {
      return new InteractionRequested(
          asked.id(),
          asked.kind(),
          asked.title(),
          asked.call(),
          asked.input() == null ? null : repair(asked.input()),
          asked.options(),
          asked.questions(),
          asked.tool(),
          repair(asked.expiresAt()),
          asked.referredBy());
    }
    return event;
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

  private @Nullable Instant repair(@Nullable Instant expiry) {
    if (expiry == null || Bounds.allows(expiry)) {
      return expiry;
    }
    announce(EXPIRY_DROPPED);
    return null;
  }

  private void announce(Notice notice) {
    if (announced.add(notice)) {
      notices.accept(notice);
    }
  }
}
