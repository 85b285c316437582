package dev.drover.gateway.policy;

import static java.util.Objects.requireNonNull;

import dev.drover.model.api.Requirements;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.Memberships;
import dev.drover.platform.settings.SessionOwner;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the teams of a session and of its owner require of it, all together. Pure. */
public final class TeamRequirements {
  /** From the loosest to the strictest. Each will do where an earlier one is required. */
  private static final List<String> SANDBOXES = List.of("host", "bubblewrap", "container");

  /** One team's demand. */
  private record Demand(String team, Requirements required) {}

  private final List<Demand> demands;

  public TeamRequirements(Memberships teams, SessionOwner owner) {
    demands =
        teams.binding(owner).stream()
            .map(team -> new Demand(team.id(), requireNonNull(team.require())))
            .toList();
  }

  /** Each judges every permission, beside the session's own policy. */
  public List<String> policies() {
    return demands.stream()
        .flatMap(demand -> Stream.ofNullable(demand.required().policy()))
        .distinct()
        .toList();
  }

  /** The sandbox that is given, if it will do, and otherwise the required one. */
  public @Nullable String sandboxFor(@Nullable String given) {
    return stricterSandboxThan(given).map(demand -> demand.required().sandbox()).orElse(given);
  }

  /** The settings with a required policy in force, in a mode in which the agent asks. */
  public Settings enforcing(Settings settings) {
    List<String> policies = policies();
    if (policies.isEmpty()) {
      return settings;
    }
    Settings enforced =
        settings.isEnforced() ? settings : Records.with(settings, "approvals", policies.get(0));
    return skipsQuestions(settings.mode()) ? Records.with(enforced, "mode", null) : enforced;
  }

  /**
   * Why no session may have these settings, if none may.
   *
   * @param offer absent if no worker has said what the agent can do
   */
  public Optional<Failure> objectionTo(Settings settings, WorkerReport.@Nullable AgentOffer offer) {
    return objectionToAgent(settings.agent())
        .or(
            () ->
                stricterSandboxThan(settings.sandbox())
                    .map(
                        demand ->
                            unmet(
                                demand,
                                "requires the sandbox %s. A new session or a fork gets it, unless 'sandbox' or its project names another."
                                    .formatted(demand.required().sandbox()))))
        .or(() -> loosening(settings, offer).flatMap(this::objection));
  }

  /** The refusal of something that would get past a required policy. Empty if none is required. */
  public Optional<Failure> objection(String because) {
    return demands.stream()
        .filter(demand -> demand.required().policy() != null)
        .findFirst()
        .map(
            demand ->
                unmet(
                    demand,
                    "requires the policy '%s', %s".formatted(demand.required().policy(), because)));
  }

  /** Whether any session of that agent can meet them. */
  public boolean allows(WorkerReport.AgentOffer agent) {
    return objectionToAgent(agent.id()).isEmpty()
        && (policies().isEmpty() || agent.has(AgentFeature.APPROVALS));
  }

  public static boolean skipsQuestions(@Nullable String mode) {
    return mode != null && !Settings.asksIn(mode);
  }

  private static Optional<String> loosening(
      Settings settings, WorkerReport.@Nullable AgentOffer offer) {
    if (!settings.turns() || (offer != null && !offer.has(AgentFeature.APPROVALS))) {
      return Optional.of(
          "and agent '%s' never asks before it acts. Use another agent."
              .formatted(settings.agent()));
    }
    if (!settings.isEnforced()) {
      return Optional.of(
          "so 'approvals' cannot be '%s'. Leave that out, or give a policy or 'deny'."
              .formatted(settings.approvals()));
    }
    return Optional.ofNullable(settings.mode())
        .filter(TeamRequirements::skipsQuestions)
        .map(
            mode ->
                "and an agent may act unasked in the mode '%s'. Leave 'mode' out.".formatted(mode));
  }

  private Optional<Failure> objectionToAgent(String agent) {
    return demands.stream()
        .filter(
            demand ->
                !demand.required().agents().isEmpty()
                    && !demand.required().agents().contains(agent))
        .findFirst()
        .map(
            demand ->
                unmet(
                    demand,
                    "does not allow the agent '%s'. It allows: %s."
                        .formatted(agent, String.join(", ", demand.required().agents()))));
  }

  private Optional<Demand> stricterSandboxThan(@Nullable String given) {
    return demands.stream()
        .filter(demand -> rankOf(demand.required().sandbox()) > rankOf(given))
        .max(Comparator.comparingInt(demand -> rankOf(demand.required().sandbox())));
  }

  /** A session that names none gets its worker's choice, which may be the host. */
  private static int rankOf(@Nullable String sandbox) {
    return sandbox == null ? 0 : Math.max(0, SANDBOXES.indexOf(sandbox));
  }

  private static Failure unmet(Demand demand, String what) {
    return new Failure(
        ErrorCode.REQUIREMENT_UNMET.toString(), "Team '" + demand.team() + "' " + what);
  }
}
