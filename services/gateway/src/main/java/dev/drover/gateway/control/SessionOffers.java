package dev.drover.gateway.control;

import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's offer of an agent as it holds for a session, whose credentials may not be the
 * cluster's. Pure.
 */
public final class SessionOffers {
  private SessionOffers() {}

  public static Optional<WorkerReport.AgentOffer> of(
      Member worker, String agent, AgentCredentials credentials) {
    return worker.report().offer(agent).map(offer -> of(worker, offer, credentials));
  }

  /** As the session's own worker has the agent. Empty if it has no worker. */
  static Optional<WorkerReport.AgentOffer> ofOwnWorker(
      Session session, String agent, Fleet fleet, StoredSettings stored) {
    return Optional.ofNullable(session.lease())
        .flatMap(lease -> fleet.find(Role.WORKER, lease.worker()))
        .flatMap(
            worker ->
                of(
                    worker,
                    agent,
                    AgentCredentials.of(
                        stored, agent, SessionOwner.of(session), session.settings().project())));
  }

  public static WorkerReport.AgentOffer of(
      Member worker, WorkerReport.AgentOffer offer, AgentCredentials credentials) {
    if (credentials.equals(AgentCredentials.CLUSTER)) {
      return offer;
    }
    WorkerReport.AgentOffer judged = offer.withProblem(problemWith(worker, offer, credentials));
    return isMeteredByProxy(offer, credentials)
        ? Records.with(
            judged,
            "features",
            Stream.concat(offer.features().stream(), Stream.of(AgentFeature.METERING.toString()))
                .distinct()
                .toList())
        : judged;
  }

  /** The proxy counts the tokens of each key that it holds, also where the cluster has none. */
  private static boolean isMeteredByProxy(
      WorkerReport.AgentOffer offer, AgentCredentials credentials) {
    WorkerReport.OwnKeys own = offer.cli().ownKeys();
    return own != null
        && offer.has(AgentFeature.TURNS)
        && credentials.secrets(own.keys()).stream()
            .anyMatch(secret -> own.held().contains(secret.name().label()));
  }

  /** Why the worker may not have a personal credential. */
  static String refusalOfPersonal(Member worker) {
    return "Worker %s has no sandbox, where other people's sessions could read your personal credentials. Ask an admin to set its sandbox.kind, or remove them: drover secrets --personal"
        .formatted(worker.id());
  }

  private static @Nullable String problemWith(
      Member worker, WorkerReport.AgentOffer offer, AgentCredentials credentials) {
    WorkerReport.OwnKeys own = offer.cli().ownKeys();
    if (own == null || !worker.knows(Format.TEAMS_1)) {
      return "Worker %s is of an earlier release, which knows only the cluster's credentials. Upgrade it."
          .formatted(worker.id());
    }
    if (!own.ready()) {
      return offer.problem();
    }
    if (!credentials.personal().isEmpty() && !worker.takesPersonalCredentials()) {
      return refusalOfPersonal(worker);
    }
    if (!worker.report().setup().hasEgressProxy()
        && credentials.secrets(own.keys()).stream().anyMatch(secret -> !secret.hosts().isEmpty())) {
      return "A key for '%s' has hosts, and worker %s has no egress proxy to keep it from the agent. Set sandbox.egress there, or clear the key's hosts."
          .formatted(offer.id(), worker.id());
    }
    return switch (credentials.source(own.keys())) {
      case PERSONAL, PROJECT -> null;
      case CLUSTER -> offer.problem();
      case NONE -> offer.about().auth().equals("none") ? null : credentials.refusalOf(offer.id());
    };
  }
}
