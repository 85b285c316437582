package dev.drover.discovery;

import dev.drover.model.api.AgentView;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The catalog as a pure function of the fleet and of the probes' results. */
final class CatalogMerge {
  private CatalogMerge() {}

  /**
   * By their records' keys: every agent that any remembered worker knows, in the order of the
   * workers' own lists.
   */
  static Map<String, CatalogEntry> catalogOf(Fleet fleet, Capabilities known) {
    List<Member> workers =
        fleet.all(Role.WORKER).sorted(Comparator.comparing(worker -> !isPresent(worker))).toList();
    Map<String, WorkerReport.AgentOffer> agents = new LinkedHashMap<>();
    workers.forEach(
        worker -> worker.report().agents().forEach(offer -> agents.putIfAbsent(offer.id(), offer)));
    Map<String, CatalogEntry> catalog = new LinkedHashMap<>();
    int order = 0;
    for (WorkerReport.AgentOffer agent : agents.values()) {
      Map<String, WorkerReport.AgentOffer> present = presentOffers(agent.id(), workers);
      for (String project : projectsIn(present.values())) {
        ProbeFindings findings =
            ProbeFindings.of(agent, project, List.copyOf(present.values()), known);
        catalog.put(
            CatalogEntry.keyOf(agent.id(), project),
            new CatalogEntry(
                CatalogEntry.FORMAT,
                order,
                view(agent, present, findings, fleet),
                project,
                findings.keys()));
      }
      order++;
    }
    return catalog;
  }

  /** By worker. */
  private static Map<String, WorkerReport.AgentOffer> presentOffers(
      String agent, List<Member> workers) {
    Map<String, WorkerReport.AgentOffer> offers = new LinkedHashMap<>();
    for (Member worker : workers) {
      if (isPresent(worker)) {
        worker.report().offer(agent).ifPresent(offer -> offers.put(worker.id(), offer));
      }
    }
    return offers;
  }

  /** Null stands for no project, which every agent has an entry for. */
  private static Set<@Nullable String> projectsIn(Collection<WorkerReport.AgentOffer> offers) {
    Set<@Nullable String> projects = new HashSet<>();
    projects.add(null);
    offers.forEach(
        offer -> offer.cli().probes().forEach(subject -> projects.add(subject.project())));
    return projects;
  }

  private static AgentView view(
      WorkerReport.AgentOffer agent,
      Map<String, WorkerReport.AgentOffer> present,
      ProbeFindings findings,
      Fleet fleet) {
    List<AgentView.OnWorker> places =
        present.entrySet().stream()
            .map(
                place ->
                    new AgentView.OnWorker(
                        place.getKey(),
                        place.getValue().problem() == null,
                        place.getValue().problem()))
            .toList();
    Optional<WorkerReport.AgentOffer> nearest =
        present.values().stream().min(WorkerReport.AgentOffer.READINESS);
    String reason =
        nearest.isPresent()
            ? nearest.get().problem()
            : fleet
                .drainOf(worker -> worker.report().offer(agent.id()).isPresent())
                .orElse(
                    "No live worker has the agent '"
                        + agent.id()
                        + "'. Start one with: drover worker");
    return new AgentView(
        agent.id(),
        agent.label(),
        agent.protocol(),
        reason == null,
        reason,
        agent.features(),
        agent.capabilities(),
        places,
        findings.source(),
        findings.time(),
        findings.error(),
        findings.abilities(),
        agent.about(),
        List.of(),
        null,
        null);
  }

  /** An unconfirmed worker counts, or each start of discovery would blank the catalog briefly. */
  private static boolean isPresent(Member worker) {
    return worker.isLive() || worker.presence() == Member.Presence.UNCONFIRMED;
  }
}
