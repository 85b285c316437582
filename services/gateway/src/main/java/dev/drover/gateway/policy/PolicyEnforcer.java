package dev.drover.gateway.policy;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.model.SessionId;
import dev.drover.model.api.Policy.Effect;
import dev.drover.model.api.Policy.Ruling;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Puts each open permission to its session's policy and to those that teams require, and logs the
 * strictest ruling. Like the controller, it looks only at how things stand, so a ruling that a
 * crash has lost is made again.
 */
public final class PolicyEnforcer implements SessionLog.Listener {

  private final Context context;
  private final SessionLog log;
  private final SettingsLog settings;
  private final Predicate<SessionId> isOwned;
  private final InstantSource clock;
  private final Faults faults;
  private final Set<SessionId> inFlight = new HashSet<>();
  private final Rulings rulings;

  public PolicyEnforcer(
      Context context,
      SessionLog log,
      SettingsLog settings,
      Predicate<SessionId> isOwned,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.log = log;
    this.settings = settings;
    this.isOwned = isOwned;
    this.clock = clock;
    this.faults = faults;
    rulings = new Rulings(faults);
  }

  @Override
  public void onChange(Change change) {
    enforce(change.after());
  }

  public void tick() {
    for (Session session : log.active().values()) {
      faults.isolate(PolicyEnforcer.class, session.id(), () -> enforce(session));
    }
  }

  /** A parked session stops at its next approval, whatever its policy would say. */
  private static List<InteractionRequested> awaitingRuling(Session session) {
    return session.interactions().isEmpty()
            || !session.settings().hasPolicy()
            || session.phase() != Session.Phase.OPEN
        ? List.of()
        : session.interactions().stream()
            .filter(
                open ->
                    open.kind() == InteractionRequested.Kind.PERMISSION
                        && open.referredBy() == null)
            .toList();
  }

  private void enforce(Session session) {
    List<InteractionRequested> open = awaitingRuling(session);
    if (open.isEmpty()
        || !isOwned.test(session.id())
        || log.halted().isComplete()
        || !inFlight.add(session.id())) {
      return;
    }
    // Another gateway may have just acknowledged a change of the policy.
    Future.fromCompletionStage(settings.catchUp(), context)
        .compose(
            stored ->
                context.executeBlocking(
                    () -> open.stream().map(asked -> decide(session, asked, stored)).toList(),
                    false))
        .compose(
            events ->
                isUnchanged(session)
                    ? Future.join(events.stream().map(log::append).toList())
                    : Future.succeededFuture())
        .onComplete(
            done -> {
              inFlight.remove(session.id());
              Session latest = log.active().get(session.id());
              if (done.failed()) {
                faults.retrying(PolicyEnforcer.class, session.id(), done.cause());
              } else if (latest != null && !awaitingRuling(latest).equals(open)) {
                enforce(latest);
              }
            });
  }

  private boolean isUnchanged(Session ruledOn) {
    Session latest = log.active().get(ruledOn.id());
    return latest != null
        && latest.revision() == ruledOn.revision()
        && latest.phase() == ruledOn.phase();
  }

  private Event decide(Session session, InteractionRequested asked, StoredSettings stored) {
    List<String> policies =
        Stream.concat(
                Stream.of(session.settings().approvals()),
                new TeamRequirements(stored.teams(), SessionOwner.of(session)).policies().stream())
            .distinct()
            .toList();
    Ruling ruling =
        rulings.strictest(
            policies,
            stored,
            session.id(),
            asked.tool(),
            session.workingAgent(),
            session.settings().labels());
    if (ruling.effect() != Effect.DENY && asked.personOnly() && asked.tool() == null) {
      // Such as a connection to a host, which no agent has marked and no rule can read.
      ruling = new Ruling(Effect.ASK, ruling.by(), "Only a person can allow this.");
    } else if (ruling.effect() == Effect.ALLOW && asked.personOnly()) {
      ruling =
          new Ruling(Effect.ASK, ruling.by(), "The agent has marked this as for a person only.");
    }
    Payload data =
        switch (ruling.effect()) {
          case ALLOW -> InteractionResolved.of(asked.id(), Decision.ALLOW, ruling.by());
          case ASK -> new InteractionReferred(asked.id(), ruling.by(), ruling.message());
          case DENY ->
              new InteractionResolved(
                  asked.id(), Decision.DENY, null, Map.of(), ruling.message(), ruling.by());
        };
    return Event.of(session.id(), clock.instant(), data)
        .inTurn(session.turn() == null ? null : session.turn().id());
  }
}
