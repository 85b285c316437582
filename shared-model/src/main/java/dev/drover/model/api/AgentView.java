package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An agent in the catalog, and where it can run.
 *
 * @param reason what to do if the agent is not ready
 * @param features what it can do, such as {@code turns}, {@code approvals} and {@code resume}
 * @param capabilities the kinds of work that the agent takes
 * @param source where its abilities come from
 * @param probedAt when the agent's CLI reported its abilities
 * @param probeError why its CLI could not be asked
 * @param limits how much of its plan is used, as one of its sessions last heard
 * @param limitsAt when {@code limits} was reported
 * @param credentials whose key or sign-in a session of the caller would use
 */
public record AgentView(
    String id,
    String label,
    String protocol,
    boolean ready,
    @Nullable String reason,
    List<String> features,
    List<String> capabilities,
    List<OnWorker> workers,
    @Schema(values = {"live", "cached", "fallback"}) String source,
    @Nullable Instant probedAt,
    @Nullable String probeError,
    @JsonUnwrapped Abilities abilities,
    @JsonUnwrapped AgentAbout about,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<PlanLimit> limits,
    @Nullable Instant limitsAt,
    @Nullable CredentialSource credentials) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public AgentView(
      String id,
      String label,
      String protocol,
      boolean ready,
      @Nullable String reason,
      List<String> features,
      List<String> capabilities,
      List<OnWorker> workers,
      String source,
      @Nullable Instant probedAt,
      @Nullable String probeError,
      Abilities abilities,
      AgentAbout about) {
    this(
        id,
        label,
        protocol,
        ready,
        reason,
        features,
        capabilities,
        workers,
        source,
        probedAt,
        probeError,
        abilities,
        about,
        List.of(),
        null,
        null);
  }

  /** From the CLI as it is now installed, set up and signed in. */
  public static final String LIVE = "live";

  /** The last good answer, which may no longer hold. */
  public static final String CACHED = "cached";

  /** From the agent's descriptor, as its CLI has never answered. */
  public static final String FALLBACK = "fallback";

  /** Whether one live worker that knows the agent can run it. */
  public record OnWorker(String id, boolean ready, @Nullable String reason) {}

  /** For when nothing keeps the catalog up to date. */
  public AgentView asCached() {
    return new AgentView(
        id,
        label,
        protocol,
        ready,
        reason,
        features,
        capabilities,
        workers,
        source.equals(LIVE) ? CACHED : source,
        probedAt,
        probeError,
        abilities,
        about,
        limits,
        limitsAt,
        credentials);
  }

  public AgentView withLimits(List<PlanLimit> latest, Instant heardAt) {
    return Records.with(Records.with(this, "limits", latest), "limitsAt", heardAt);
  }
}
