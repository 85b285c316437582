package dev.drover.platform.members;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.Installation;
import dev.drover.model.api.WorkerReach;
import dev.drover.model.internal.AgentFeature;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a worker can run, and what it is running.
 *
 * @param credentials the names of its git credentials
 * @param paths whether sessions may work there, for directories that it was lately asked about
 * @param leftovers some of the copies that it holds of sessions that it does not run
 */
public record WorkerReport(
    Map<String, String> labels,
    int slots,
    List<AgentOffer> agents,
    List<HeldSession> sessions,
    List<String> credentials,
    Map<String, Boolean> paths,
    List<StoredWorkspace> leftovers,
    @JsonProperty("outfit") WorkerSetup setup) {
  static final WorkerReport NONE = of(Map.of(), 0, List.of());

  /** A worker that holds nothing. */
  public static WorkerReport of(Map<String, String> labels, int slots, List<AgentOffer> agents) {
    return new WorkerReport(
        labels, slots, agents, List.of(), List.of(), Map.of(), List.of(), WorkerSetup.BARE);
  }

  /**
   * What a worker is set up with.
   *
   * @param settings the position in the settings topic that its offers reflect
   * @param sandboxes the kinds that it offers, its default first
   * @param keyIds of its keyset
   * @param brokenSandboxes why each kind that it has tried does not work
   * @param reach absent from an earlier release
   * @param takesPersonal it may be given personal credentials
   */
  public record WorkerSetup(
      long settings,
      List<String> sandboxes,
      List<String> keyIds,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> brokenSandboxes,
      @Nullable WorkerReach reach,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean takesPersonal) {
    public static final WorkerSetup BARE =
        new WorkerSetup(0, List.of("host"), List.of(), Map.of(), null, false);

    /** Whether it has an egress proxy, and so can keep a secret with hosts from its agents. */
    public boolean hasEgressProxy() {
      return reach != null && reach.network().equals(WorkerReach.PROXY);
    }

    /** A worker whose default is the host also offers bubblewrap, once it has seen that work. */
    public boolean maySoonOffer(@Nullable String sandbox) {
      return offers(sandbox)
          || ("bubblewrap".equals(sandbox)
              && sandboxes.contains("host")
              && !brokenSandboxes.containsKey(sandbox));
    }

    /** With none asked for, any will do. */
    public boolean offers(@Nullable String sandbox) {
      return sandbox == null || sandboxes.contains(sandbox);
    }
  }

  /**
   * An agent's CLI on one worker.
   *
   * @param fallback the descriptor's abilities; absent if there is nothing to probe
   * @param probes those that the worker could run now
   * @param install absent if none was asked for
   * @param ownKeys absent from an earlier release
   * @param state where it keeps its conversations, from its home
   * @param providerName whose API serves its models, if it declares that
   */
  public record Cli(
      boolean found,
      @Nullable Abilities fallback,
      List<ProbeTarget> probes,
      @Nullable InstallProgress install,
      @Nullable OwnKeys ownKeys,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> state,
      @Nullable String providerName) {
    public static final Cli NONE = new Cli(true, null, List.of(), null, null);

    /** One that keeps no conversations in its home. */
    public Cli(
        boolean found,
        @Nullable Abilities fallback,
        List<ProbeTarget> probes,
        @Nullable InstallProgress install,
        @Nullable OwnKeys ownKeys) {
      this(found, fallback, probes, install, ownKeys, List.of(), null);
    }

    public Optional<String> probeKey(@Nullable String project) {
      return probes.stream()
          .filter(target -> Objects.equals(target.project(), project))
          .map(ProbeTarget::key)
          .findFirst();
    }
  }

  /**
   * How the agent would run with a key or a sign-in of a session's owner or project.
   *
   * @param ready it lacks nothing else
   * @param keys the variables that may hold its key
   * @param held the variables and files whose content the egress proxy would keep from it
   */
  public record OwnKeys(boolean ready, List<String> keys, List<String> held) {}

  /**
   * Something to probe. Workers that give the same key would give the same answer.
   *
   * @param requested a user has asked for it, at some time
   */
  public record ProbeTarget(@Nullable String project, String key, boolean requested) {}

  /** How far the request with this stamp has come. */
  public record InstallProgress(
      String stamp, Installation.State state, @Nullable String version, @Nullable String detail) {}

  /**
   * A copy on the worker's disk, and its checkpoint if it has been unused for long enough to go.
   *
   * @param linked it may be a linked worktree of a user's repository
   */
  public record StoredWorkspace(SessionId id, @Nullable CheckpointId expired, boolean linked) {}

  /**
   * An agent that the worker knows.
   *
   * @param problem why it cannot run there, and the fix; absent if it can
   */
  public record AgentOffer(
      String id,
      String label,
      String protocol,
      List<String> features,
      List<String> capabilities,
      @Nullable String problem,
      AgentAbout about,
      Cli cli) {
    /** The nearest to running first. */
    public static final Comparator<AgentOffer> READINESS =
        Comparator.<AgentOffer, Boolean>comparing(offer -> offer.problem() != null)
            .thenComparing(offer -> !offer.cli().found())
            .thenComparing(offer -> !offer.isBeingInstalled());

    /**
     * The probes that speak for one agent's offers. A session goes only where it is ready, so if it
     * is anywhere, the others do not count.
     */
    public static List<String> probeKeys(List<AgentOffer> offers, @Nullable String project) {
      boolean anyReady = offers.stream().anyMatch(offer -> offer.problem() == null);
      return offers.stream()
          .filter(offer -> !anyReady || offer.problem() == null)
          .flatMap(offer -> offer.cli().probeKey(project).stream())
          .distinct()
          .toList();
    }

    public AgentOffer withProblem(@Nullable String why) {
      return new AgentOffer(id, label, protocol, features, capabilities, why, about, cli);
    }

    /** The variables that may hold its key, with those of each of its providers. */
    public List<String> keyVariables() {
      return cli.ownKeys() == null ? about.keys() : cli.ownKeys().keys();
    }

    public boolean has(AgentFeature feature) {
      return features.contains(feature.toString());
    }

    /** Whether its problem may soon pass by itself. */
    public boolean isBeingInstalled() {
      return !cli.found()
          && cli.install() != null
          && cli.install().state() == Installation.State.INSTALLING;
    }

    /** One of Drover's own, which need no sign-in, call no model and do no work. */
    @JsonIgnore
    public boolean isDemonstration() {
      return about.origin().equals("built-in") && about.auth().equals("none");
    }
  }

  /**
   * A session that the worker holds.
   *
   * @param order the last order that it has taken
   * @param throttled its agent is paused until a gateway reads more of its output
   * @param tokenHash of the {@link SessionToken} that its agent has in this epoch, if it has one
   * @param network absent if the worker has no egress proxy, or has stopped serving this epoch
   */
  public record HeldSession(
      SessionId id,
      int epoch,
      int order,
      boolean throttled,
      @Nullable String tokenHash,
      @Nullable Network network) {
    /** Whether the worker's egress proxy serves the session. */
    public enum Network {
      SERVED,
      /** The worker was counted as lost, and waits to hear that it still owns the session. */
      IN_DOUBT
    }

    public HeldSession(SessionId id, int epoch, int order, boolean throttled) {
      this(id, epoch, order, throttled, null, null);
    }

    public HeldSession withToken(SessionToken token) {
      return new HeldSession(id, epoch, order, throttled, token.hash(), network);
    }

    public HeldSession withNetwork(Network state) {
      return new HeldSession(id, epoch, order, throttled, tokenHash, state);
    }
  }

  public boolean hasLabels(Map<String, String> required) {
    return labels.entrySet().containsAll(required.entrySet());
  }

  /** The ids of the agents that it can run. */
  public List<String> readyAgents() {
    return agents.stream().filter(offer -> offer.problem() == null).map(AgentOffer::id).toList();
  }

  public Optional<AgentOffer> offer(String agent) {
    return agents.stream().filter(offer -> offer.id().equals(agent)).findFirst();
  }
}
