package dev.drover.gateway.fleet;

import dev.drover.model.api.AgentView;
import dev.drover.model.api.CredentialSource;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists the agents as discovery has published them, for each user with their own credentials. */
public final class AgentCatalog {
  private final Supplier<Fleet> fleet;
  private final FleetDirectory directory;
  private final Map<String, CatalogEntry> entries;
  private final Supplier<StoredSettings> stored;
  private final PlanUsage planUsage = new PlanUsage(this::accountOf);

  AgentCatalog(
      Supplier<Fleet> fleet,
      FleetDirectory directory,
      Map<String, CatalogEntry> entries,
      Supplier<StoredSettings> stored) {
    this.fleet = fleet;
    this.directory = directory;
    this.entries = entries;
    this.stored = stored;
  }

  public PlanUsage planUsage() {
    return planUsage;
  }

  /** The agents as a session of this user would find them. */
  public List<AgentView> agentsFor(String user, @Nullable String project) {
    SessionOwner owner = new SessionOwner(user, null);
    List<Member> workers = fleet.get().all(Role.WORKER).toList();
    return agents(project).stream()
        .map(
            agent -> {
              AgentCredentials credentials =
                  AgentCredentials.of(stored.get(), agent.id(), owner, project);
              return planUsage.addTo(
                  OwnerViews.viewOf(agent, workers, owner, credentials),
                  accountOf(agent.id(), owner, project));
            })
        .toList();
  }

  /** With the cluster's credentials. With a project, as they were probed in it, where they were. */
  private List<AgentView> agents(@Nullable String project) {
    return entries.values().stream()
        .filter(entry -> entry.project() == null)
        .sorted(Comparator.comparingInt(CatalogEntry::order))
        .flatMap(entry -> agent(entry.agent().id(), project).stream())
        .toList();
  }

  public Optional<AgentView> agent(String id, @Nullable String project) {
    return entry(id, project)
        .or(() -> entry(id, null))
        .map(CatalogEntry::agent)
        .map(agent -> hasDiscovery() ? agent : agent.asCached());
  }

  /** Whether the catalog holds a result for the agent as the workers have it now. */
  public boolean isProbed(String agent, @Nullable String project) {
    List<WorkerReport.AgentOffer> offers =
        directory.live().stream().flatMap(worker -> worker.report().offer(agent).stream()).toList();
    return entry(agent, project)
        .map(CatalogEntry::probes)
        .orElse(List.of())
        .containsAll(WorkerReport.AgentOffer.probeKeys(offers, project));
  }

  private Optional<CatalogEntry> entry(String agent, @Nullable String project) {
    return Optional.ofNullable(entries.get(CatalogEntry.keyOf(agent, project)));
  }

  public boolean hasDiscovery() {
    return fleet
        .get()
        .all(Role.DISCOVERY)
        .anyMatch(service -> service.presence() != Member.Presence.LOST);
  }

  /** Whether a worker is live, and discovery has published what it can run. */
  public boolean isComplete() {
    List<String> ready = agents(null).stream().filter(AgentView::ready).map(AgentView::id).toList();
    return directory
        .present()
        .anyMatch(worker -> Set.copyOf(worker.report().readyAgents()).equals(Set.copyOf(ready)));
  }

  /** Whether the catalog shows what the workers last said, or no discovery runs to change it. */
  public boolean isCurrent() {
    if (!hasDiscovery()) {
      return true;
    }
    Set<List<Object>> listed =
        agents(null).stream()
            .flatMap(
                agent -> agent.workers().stream().map(place -> List.<Object>of(agent.id(), place)))
            .collect(Collectors.toSet());
    return listed.equals(
        directory.live().stream()
            .flatMap(
                worker ->
                    worker.report().agents().stream()
                        .map(
                            offer ->
                                List.<Object>of(
                                    offer.id(),
                                    new AgentView.OnWorker(
                                        worker.id(), offer.problem() == null, offer.problem()))))
            .collect(Collectors.toSet()));
  }

  /** Whose plan the agent uses for this owner. */
  private PlanUsage.Account accountOf(String agent, SessionOwner owner, @Nullable String project) {
    List<String> keys =
        directory
            .offers()
            .filter(offer -> offer.id().equals(agent))
            .findFirst()
            .map(WorkerReport.AgentOffer::keyVariables)
            .orElse(List.of());
    CredentialSource source = AgentCredentials.of(stored.get(), agent, owner, project).source(keys);
    return new PlanUsage.Account(
        agent,
        source,
        source == CredentialSource.PERSONAL
            ? owner.user()
            : source == CredentialSource.PROJECT ? project : null);
  }
}
