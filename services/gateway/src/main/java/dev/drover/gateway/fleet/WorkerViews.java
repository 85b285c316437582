package dev.drover.gateway.fleet;

import dev.drover.gateway.fleet.WorkerOperations.LostWorker;
import dev.drover.gateway.fleet.WorkerOperations.WorkerList;
import dev.drover.gateway.log.SessionLog;
import dev.drover.model.Text;
import dev.drover.model.api.Installation;
import dev.drover.model.api.WorkerView;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Heartbeat;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lists the workers, with what they do and what has gone wrong on them. */
public final class WorkerViews {
  private static final Duration LOST_IS_NEWS = Duration.ofHours(1);
  private static final int MAX_LOST = 20;
  private static final int DETAIL_CHARS = 300;

  private final Supplier<Fleet> fleet;
  private final FleetDirectory directory;
  private final SessionLog log;
  private final Keyring keys;
  private final InstantSource clock;

  public WorkerViews(
      Supplier<Fleet> fleet,
      FleetDirectory directory,
      SessionLog log,
      Keyring keys,
      InstantSource clock) {
    this.fleet = fleet;
    this.directory = directory;
    this.log = log;
    this.keys = keys;
    this.clock = clock;
  }

  /** Why the worker could not read a new secret, if it could not. */
  public static Optional<String> keyProblem(Member worker, Keyring keys) {
    return keys.keyIds().isEmpty() || worker.report().setup().keyIds().contains(keys.primaryId())
        ? Optional.empty()
        : Optional.of(
            "Worker %s lacks the key %s. Restart it with this gateway's DROVER_KEYSET."
                .formatted(worker.id(), keys.primaryId()));
  }

  WorkerList list() {
    Map<String, List<Session>> held = new HashMap<>();
    for (Session session : log.active().values()) {
      if (session.lease() != null) {
        held.computeIfAbsent(session.lease().worker().id(), id -> new ArrayList<>()).add(session);
      }
    }
    return new WorkerList(
        directory
            .present()
            .map(worker -> view(worker, held.getOrDefault(worker.id(), List.of())))
            .toList(),
        lost());
  }

  private WorkerView view(Member worker, List<Session> held) {
    WorkerReport report = worker.report();
    SessionCounts counts = SessionCounts.of(held);
    return new WorkerView(
        worker.id(),
        worker.incarnation().rank(),
        !worker.isLive(),
        report.labels(),
        report.slots(),
        held.size(),
        report.readyAgents(),
        report.setup().sandboxes(),
        counts.running(),
        counts.idle(),
        problemsOf(worker),
        report.setup().reach(),
        ReachSummary.of(report.setup()));
  }

  private List<String> problemsOf(Member worker) {
    List<String> problems = new ArrayList<>();
    keyProblem(worker, keys).ifPresent(problems::add);
    List<String> stores =
        fleet
            .get()
            .live(Role.GATEWAY)
            .flatMap(gateway -> Stream.ofNullable(gateway.blobStore()))
            .toList();
    if (worker.blobStore() != null && !stores.isEmpty() && !stores.contains(worker.blobStore())) {
      problems.add(
          "Worker %s has another blob store than the gateways. Give it the same 'blobs'."
              .formatted(worker.id()));
    }
    for (WorkerReport.AgentOffer offer : worker.report().agents()) {
      WorkerReport.InstallProgress install = offer.cli().install();
      if (install != null && install.state() == Installation.State.FAILED) {
        problems.add(
            "The install of %s has failed on worker %s.%s"
                .formatted(
                    offer.id(),
                    worker.id(),
                    install.detail() == null
                        ? ""
                        : " " + Text.oneLine(install.detail(), DETAIL_CHARS)));
      }
    }
    return problems;
  }

  private List<LostWorker> lost() {
    Fleet now = fleet.get();
    Instant since = clock.instant().minus(LOST_IS_NEWS);
    return now.all(Role.WORKER)
        .filter(worker -> worker.presence() == Member.Presence.LOST)
        .flatMap(
            worker ->
                Stream.ofNullable(now.lastBeats().get(worker.incarnation()))
                    .filter(
                        beat ->
                            beat.status() != Heartbeat.Status.GONE && beat.time().isAfter(since))
                    .map(beat -> new LostWorker(worker.id(), beat.time())))
        .sorted(Comparator.comparing(LostWorker::lastHeard).reversed())
        .limit(MAX_LOST)
        .toList();
  }
}
