package dev.drover.gateway.fleet;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.control.SessionOffers;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.internal.Records;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.SessionOwner;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the catalog and the workers say of an agent, as it holds for one person. Pure. */
final class OwnerViews {
  private OwnerViews() {}

  /** Where only the cluster's key is missing, a member is told that their own would do. */
  static WorkerReport.AgentOffer offerOf(
      Member worker,
      WorkerReport.AgentOffer offer,
      SessionOwner owner,
      AgentCredentials credentials) {
    WorkerReport.AgentOffer judged = SessionOffers.of(worker, offer, credentials);
    WorkerReport.OwnKeys own = offer.cli().ownKeys();
    boolean ownWouldDo =
        offer.problem() != null
            && offer.problem().equals(judged.problem())
            && own != null
            && own.ready()
            && worker.takesPersonalCredentials()
            && !owner.user().equals(Caller.ROOT.name());
    return ownWouldDo
        ? judged.withProblem(
            requireNonNull(offer.problem()).replaceFirst("\\.$", "")
                + ". "
                + AgentCredentials.howToStore(offer.id()))
        : judged;
  }

  static AgentView viewOf(
      AgentView agent, List<Member> workers, SessionOwner owner, AgentCredentials credentials) {
    Map<String, WorkerReport.AgentOffer> offers = new LinkedHashMap<>();
    for (AgentView.OnWorker place : agent.workers()) {
      workers.stream()
          .filter(worker -> worker.id().equals(place.id()))
          .findFirst()
          .flatMap(
              worker ->
                  worker
                      .report()
                      .offer(agent.id())
                      .map(offer -> offerOf(worker, offer, owner, credentials)))
          .ifPresent(offer -> offers.put(place.id(), offer));
    }
    WorkerReport.AgentOffer nearest =
        offers.values().stream().min(WorkerReport.AgentOffer.READINESS).orElse(null);
    CredentialSource source =
        credentials.source(nearest == null ? agent.about().keys() : nearest.keyVariables());
    // The catalog lags behind the heartbeats, and its abilities go with its own verdict.
    if (nearest == null
        || (credentials.equals(AgentCredentials.CLUSTER)
            && (agent.ready()
                || nearest.problem() == null
                || owner.user().equals(Caller.ROOT.name())))) {
      return Records.with(agent, "credentials", source);
    }
    // A probe runs with the cluster's credentials, and says nothing about anyone else's.
    boolean probed = source == CredentialSource.CLUSTER;
    return new AgentView(
        agent.id(),
        agent.label(),
        agent.protocol(),
        nearest.problem() == null,
        nearest.problem(),
        nearest.features(),
        agent.capabilities(),
        offers.entrySet().stream()
            .map(
                place ->
                    new AgentView.OnWorker(
                        place.getKey(),
                        place.getValue().problem() == null,
                        place.getValue().problem()))
            .toList(),
        agent.source(),
        agent.probedAt(),
        probed ? agent.probeError() : null,
        probed ? agent.abilities() : Records.with(agent.abilities(), "signedIn", null),
        agent.about(),
        agent.limits(),
        agent.limitsAt(),
        source);
  }
}
