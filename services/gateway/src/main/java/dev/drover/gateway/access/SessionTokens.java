package dev.drover.gateway.access;

import dev.drover.gateway.replica.Replica;
import dev.drover.gateway.service.Authenticator;
import dev.drover.gateway.service.Caller;
import dev.drover.gateway.service.Patience;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Membership;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.SessionToken;
import dev.drover.platform.members.WorkerReport;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Knows the agents of sessions that may delegate, and leaves everyone else to another
 * authenticator. A token is good while the worker that made it owns the session.
 */
public final class SessionTokens implements Authenticator {
  private static final Duration HEARTBEAT_PATIENCE = Membership.INTERVAL.multipliedBy(2);

  private final Authenticator people;
  private final Replica replica;
  private final Supplier<Fleet> fleet;
  private final Patience patience;

  public SessionTokens(
      Authenticator people, Replica replica, Supplier<Fleet> fleet, Patience patience) {
    this.people = people;
    this.replica = replica;
    this.fleet = fleet;
    this.patience = patience;
  }

  @Override
  public Future<Caller> identify(String token) {
    return SessionToken.parse(token).map(this::identify).orElseGet(() -> people.identify(token));
  }

  private Future<Caller> identify(SessionToken token) {
    return currentAbout(token)
        .map(
            current ->
                delegating(token.session())
                    .filter(
                        session ->
                            hashFor(session)
                                .filter(hash -> Signer.areEqual(hash, token.hash()))
                                .isPresent())
                    .map(Caller::agentOf)
                    .orElseThrow(SessionTokens::refusal));
  }

  /** The log and the heartbeats are read apart, and an agent can be quicker than either. */
  private Future<Void> currentAbout(SessionToken token) {
    SessionId id = token.session();
    if (isUnheardOf(id)) {
      return patience.until(() -> !isUnheardOf(id), HEARTBEAT_PATIENCE);
    }
    return delegating(id).isEmpty() && isVouchedFor(token.hash())
        ? replica.catchUp()
        : Future.succeededFuture();
  }

  @Override
  public Caller holderOf(String ticket, String path) {
    return people.holderOf(ticket, path);
  }

  @Override
  public Optional<DroverException> objectionTo(Caller caller) {
    Caller.Agent agent = caller.agent();
    if (agent == null) {
      return people.objectionTo(caller);
    }
    return delegating(agent.session())
            .filter(session -> session.epoch() == agent.epoch())
            .isPresent()
        ? Optional.empty()
        : Optional.of(refusal());
  }

  private boolean isUnheardOf(SessionId id) {
    return delegating(id).filter(session -> hashFor(session).isEmpty()).isPresent();
  }

  private boolean isVouchedFor(String hash) {
    return fleet
        .get()
        .all(Role.WORKER)
        .flatMap(worker -> worker.report().sessions().stream())
        .anyMatch(tenant -> hash.equals(tenant.tokenHash()));
  }

  private Optional<Session> delegating(SessionId id) {
    return Optional.ofNullable(replica.active().get(id))
        .filter(
            session ->
                session.settings().delegation() != null
                    && session.lease() != null
                    && session.phase() != Session.Phase.STOPPING);
  }

  private Optional<String> hashFor(Session session) {
    return Optional.ofNullable(session.lease())
        .flatMap(lease -> fleet.get().find(Role.WORKER, lease.worker()))
        .stream()
        .flatMap(worker -> worker.report().sessions().stream())
        .filter(tenant -> tenant.id().equals(session.id()) && tenant.epoch() == session.epoch())
        .findFirst()
        .map(WorkerReport.Tenant::tokenHash);
  }

  private static DroverException refusal() {
    return new DroverException(
        "unauthorized",
        "The session's token is wrong, or has ended. It lasts only while its worker runs the session.");
  }
}
