package dev.drover.gateway.control;

import com.google.common.collect.Sets;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.GitCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the worker for a session. Pure. */
public final class Scheduler {
  /** Why a session with a secret that has hosts has no place. */
  static final String NO_EGRESS_PROXY =
      "Its agent or its project has a secret with hosts, and no worker that could run it has the egress proxy that keeps such a secret from the agent. Set sandbox.egress on a worker, start one with --confine, or clear the secret's hosts.";

  private Scheduler() {}

  /** Where a session goes. */
  public sealed interface Choice {}

  /** To this worker. */
  public record On(Member worker) implements Choice {}

  /** Nowhere yet, for this reason. A free slot on one of the {@code full} workers would do. */
  public record Wait(String reason, List<String> full) implements Choice {}

  /**
   * All of a session that bears on its place.
   *
   * @param pinned its last worker has something that no checkpoint holds
   * @param saved it has a checkpoint
   * @param egressProxy its agent or its project has a secret with hosts
   * @param metered it has a budget of tokens or cost
   * @param credentials what its owner and its project have for its agent
   * @param personalGit its workspace may need a personal git credential
   */
  public record Needs(
      String agent,
      Map<String, String> labels,
      @Nullable String path,
      @Nullable String credential,
      @Nullable String sandbox,
      @Nullable String lastWorker,
      boolean pinned,
      Set<Format> formats,
      boolean saved,
      boolean egressProxy,
      boolean metered,
      AgentCredentials credentials,
      boolean personalGit) {

    public Needs(
        String agent,
        Map<String, String> labels,
        @Nullable String path,
        @Nullable String credential,
        @Nullable String sandbox,
        @Nullable String lastWorker,
        boolean pinned,
        Set<Format> formats,
        boolean saved) {
      this(
          agent,
          labels,
          path,
          credential,
          sandbox,
          lastWorker,
          pinned,
          formats,
          saved,
          false,
          false,
          AgentCredentials.CLUSTER,
          false);
    }

    /** Whether the worker knows every kind of git credential that the session may use. */
    public boolean canSignInOn(Member worker) {
      return Stream.of(Format.TEAMS_1, Format.FORGES_1)
          .allMatch(format -> worker.knows(format) || !formats.contains(format));
    }

    /** Whether it has a personal credential. */
    boolean isPersonal() {
      return personalGit || !credentials.personal().isEmpty();
    }

    /** With what the credentials need that a session of this owner has. */
    public Needs withCredentials(
        StoredSettings stored, SessionOwner owner, @Nullable String project, Workspace workspace) {
      GitCredentials git = GitCredentials.of(stored, owner, project);
      Set<Format> signIn = EnumSet.noneOf(Format.class);
      if (git.bearOn(workspace) || stored.teams().requirePolicyOf(owner)) {
        signIn.add(Format.TEAMS_1);
      }
      if (git.apps().bearOn(workspace)) {
        signIn.add(Format.FORGES_1);
      }
      return new Needs(
          agent,
          labels,
          path,
          git.neededFromWorker(workspace),
          sandbox,
          lastWorker,
          pinned,
          Sets.union(formats, signIn).immutableCopy(),
          saved,
          stored.hasHeldSecret(agent, project),
          metered,
          AgentCredentials.of(stored, agent, owner, project),
          git.personal().bearOn(workspace));
    }

    public static Needs of(Session session, StoredSettings stored) {
      return of(session)
          .withCredentials(
              stored,
              SessionOwner.of(session),
              session.settings().project(),
              session.settings().workspace());
    }

    /** Those of a session that this user is about to make. */
    public static Needs of(Settings settings, String owner, StoredSettings stored) {
      return of(settings, Format.neededFor(settings.workspace()), null, false, false)
          .withCredentials(
              stored,
              new SessionOwner(owner, settings.team()),
              settings.project(),
              settings.workspace());
    }

    public static Needs of(String agent) {
      return new Needs(agent, Map.of(), null, null, null, null, false, Set.of(), false);
    }

    public static Needs of(Session session) {
      return of(
          session.nextSettings(),
          Format.neededFor(session),
          session.lastWorker(),
          session.continuity().unsaved(),
          session.continuity().checkpoint() != null);
    }

    private static Needs of(
        Settings settings,
        Set<Format> formats,
        @Nullable String lastWorker,
        boolean unsaved,
        boolean saved) {
      Workspace workspace = settings.workspace();
      return new Needs(
          settings.agent(),
          settings.workerSelector(),
          workspace.path(),
          workspace.credential(),
          settings.sandbox(),
          lastWorker,
          unsaved || workspace.path() != null,
          formats,
          saved,
          false,
          Budgets.needsMetering(settings),
          AgentCredentials.CLUSTER,
          false);
    }
  }

  /**
   * The last worker if it can, as its disk needs no restore; otherwise the least full that can.
   *
   * @param load how many sessions each worker holds, by its id
   */
  public static Choice choose(Needs needs, Fleet fleet, ToIntFunction<String> load) {
    List<Member> capable =
        fleet
            .all(Role.WORKER)
            .filter(worker -> worker.isLive() || worker.presence() == Member.Presence.UNCONFIRMED)
            .filter(worker -> suits(worker, needs) && hasCredential(worker, needs))
            .toList();
    Predicate<Member> isLast = worker -> worker.id().equals(needs.lastWorker());
    List<Member> last = capable.stream().filter(isLast).toList();
    List<Member> candidates =
        !last.isEmpty() && (needs.pinned() || !last.get(0).isLive())
            ? last
            : ableToRestore(withPath(capable, needs), needs, fleet);
    return candidates.stream()
        .filter(worker -> worker.isLive() && load.applyAsInt(worker.id()) < worker.report().slots())
        .min(
            Comparator.comparingDouble(
                w -> isLast.test(w) ? -1 : (double) load.applyAsInt(w.id()) / w.report().slots()))
        .<Choice>map(On::new)
        .orElseGet(
            () ->
                new Wait(
                    reasonToWait(needs, fleet, capable, candidates),
                    candidates.stream().filter(Member::isLive).map(Member::id).toList()));
  }

  /** Whether it could run the session, apart from the session's directory and git credential. */
  public static boolean suits(Member worker, Needs needs) {
    return canRun(worker, needs)
        && worker.report().hasLabels(needs.labels())
        && hasSandbox(worker, needs)
        && keepsSecrets(worker, needs)
        && knowsFormats(worker, needs)
        && canMeter(worker, needs);
  }

  /** Whether the session has come to need credentials that its worker would expose or ignore. */
  static boolean cannotKeepSecrets(Member worker, Session session, StoredSettings stored) {
    Needs needs = Needs.of(session, stored);
    if (!keepsSecrets(worker, needs) || !needs.canSignInOn(worker)) {
      return true;
    }
    return worker.knows(Format.TEAMS_1)
        ? needs.isPersonal() && !worker.takesPersonalCredentials()
        : !needs.credentials().equals(AgentCredentials.CLUSTER);
  }

  /**
   * The log does not say which format a checkpoint has. Unless a worker of an earlier release wrote
   * it, it may be one that such a worker cannot read, so those are the last resort.
   */
  private static List<Member> ableToRestore(List<Member> workers, Needs needs, Fleet fleet) {
    List<Member> upgraded =
        workers.stream().filter(worker -> worker.knows(Format.CHECKPOINT_2)).toList();
    boolean isOfFormat1 =
        fleet
            .all(Role.WORKER)
            .anyMatch(
                worker ->
                    worker.id().equals(needs.lastWorker()) && !worker.knows(Format.CHECKPOINT_2));
    return !needs.saved() || isOfFormat1 || upgraded.isEmpty() ? workers : upgraded;
  }

  private static boolean canRun(Member worker, Needs needs) {
    return offerOf(worker, needs).filter(offer -> offer.problem() == null).isPresent();
  }

  static Optional<WorkerReport.AgentOffer> offerOf(Member worker, Needs needs) {
    boolean refusesGit =
        needs.personalGit() && worker.knows(Format.TEAMS_1) && !worker.takesPersonalCredentials();
    return SessionOffers.of(worker, needs.agent(), needs.credentials())
        .map(
            offer ->
                refusesGit ? offer.withProblem(SessionOffers.refusalOfPersonal(worker)) : offer);
  }

  private static boolean canMeter(Member worker, Needs needs) {
    return !needs.metered()
        || offerOf(worker, needs).filter(offer -> offer.has(AgentFeature.METERING)).isPresent();
  }

  private static boolean hasSandbox(Member worker, Needs needs) {
    return worker.report().setup().offers(needs.sandbox());
  }

  private static boolean keepsSecrets(Member worker, Needs needs) {
    return !needs.egressProxy() || worker.report().setup().hasEgressProxy();
  }

  private static boolean knowsFormats(Member worker, Needs needs) {
    return worker.formats().containsAll(needs.formats());
  }

  public static boolean hasCredential(Member worker, Needs needs) {
    return needs.credential() == null || worker.report().credentials().contains(needs.credential());
  }

  /** A new session whose directory is nowhere goes anywhere, and its turn fails with the reason. */
  private static List<Member> withPath(List<Member> capable, Needs needs) {
    String path = needs.path();
    if (path == null) {
      return capable;
    }
    List<Member> having =
        capable.stream()
            .filter(worker -> worker.report().paths().getOrDefault(path, false))
            .toList();
    return having.isEmpty()
            && needs.lastWorker() == null
            && (capable.size() == 1 || haveLooked(capable, path))
        ? capable
        : having;
  }

  private static boolean haveLooked(List<Member> workers, String path) {
    return workers.stream().allMatch(worker -> worker.report().paths().containsKey(path));
  }

  private static String reasonToWait(
      Needs needs, Fleet fleet, List<Member> capable, List<Member> candidates) {
    if (!candidates.isEmpty()) {
      return candidates.stream().anyMatch(Member::isLive)
          ? "Every slot that could run it is in use. Stop a session, or raise the worker's --slots."
          : "Waiting to hear from worker " + candidates.get(0).id() + ".";
    }
    if (!capable.isEmpty() && needs.path() != null) {
      return haveLooked(capable, needs.path())
          ? "No live worker has the directory %s. Start worker %s again, or one that has it."
              .formatted(needs.path(), needs.lastWorker())
          : "The workers are looking for its directory.";
    }
    List<Member> running = fleet.live(Role.WORKER).filter(worker -> canRun(worker, needs)).toList();
    List<Member> labelled =
        running.stream().filter(worker -> worker.report().hasLabels(needs.labels())).toList();
    if (!labelled.isEmpty() && labelled.stream().noneMatch(worker -> hasSandbox(worker, needs))) {
      return "No worker that could run it offers the sandbox '%s'. Install it on one, or set its sandbox.kind."
          .formatted(needs.sandbox());
    }
    if (!labelled.isEmpty()
        && labelled.stream()
            .noneMatch(worker -> hasSandbox(worker, needs) && keepsSecrets(worker, needs))) {
      return NO_EGRESS_PROXY;
    }
    if (!labelled.isEmpty() && labelled.stream().noneMatch(worker -> knowsFormats(worker, needs))) {
      return needs.formats().contains(Format.WORKSPACE_2)
          ? "No worker that could run it can fetch submodules or LFS files. Upgrade the workers."
          : "The workers that could run it are of an earlier release. Upgrade them.";
    }
    if (!labelled.isEmpty() && labelled.stream().noneMatch(worker -> canMeter(worker, needs))) {
      return "No worker that could run it counts this agent's tokens, which its budget needs. Start one with sandbox.egress, or remove the budget.";
    }
    if (!labelled.isEmpty()) {
      return "No worker that could run it has the git credential '%s', and none of that name is stored. Store it with 'drover git-credentials set', or add it to workspaces.credentials."
          .formatted(needs.credential());
    }
    if (!running.isEmpty()) {
      return "No worker with this agent has the labels %s. Start one with --label."
          .formatted(new TreeMap<>(needs.labels()));
    }
    return fleet
        .live(Role.WORKER)
        .flatMap(worker -> offerOf(worker, needs).stream())
        .sorted(WorkerReport.AgentOffer.READINESS)
        .flatMap(offer -> Stream.ofNullable(offer.problem()))
        .findFirst()
        .or(() -> fleet.drainOf(worker -> canRun(worker, needs)))
        .orElse(
            "No live worker has the agent '" + needs.agent() + "'. Start one with: drover worker");
  }
}
