package dev.drover.gateway.fleet;

import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import java.util.Set;
import java.util.function.Supplier;

/** Refuses what a running gateway of an earlier release would drop or ignore. */
public final class UpgradeGate {
  private final Supplier<Fleet> fleet;

  UpgradeGate(Supplier<Fleet> fleet) {
    this.fleet = fleet;
  }

  /** Refuses a workspace of which a running gateway would drop a part from its orders. */
  public void admit(Workspace workspace) {
    if (!allGatewaysKnow(Format.neededFor(workspace))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, and would ignore 'submodules' and 'lfs'. Upgrade it first.");
    }
  }

  /** Refuses a secret's or a project's hosts while a gateway runs that would drop them. */
  public void admitHosts() {
    if (!allGatewaysKnow(Set.of(Format.HOSTS_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, and would drop these hosts. Upgrade it first.");
    }
  }

  /** Refuses a team or a personal credential while a gateway runs that would ignore it. */
  public void admitTeams() {
    if (!allGatewaysKnow(Set.of(Format.TEAMS_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows neither teams nor personal credentials. Upgrade it first.");
    }
  }

  /** Refuses a credential's forge or GitHub App while a gateway runs that would not see it. */
  public void admitForgeCredentials() {
    if (!allGatewaysKnow(Set.of(Format.FORGES_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows neither a credential's forge nor GitHub Apps. Upgrade it first.");
    }
  }

  /** Refuses an automation while a gateway runs that would not do its share of the work. */
  public void admitAutomations() {
    if (!allGatewaysKnow(Set.of(Format.AUTOMATIONS_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows no automations. Upgrade it first.");
    }
  }

  /** Refuses a pull request while a gateway runs that would neither list nor follow it. */
  public void admitPullRequests() {
    if (!allGatewaysKnow(Set.of(Format.FORGES_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows no pull requests. Upgrade it first.");
    }
  }

  /** Refuses a rebase while a gateway runs that could not fold its event. */
  public void admitRebase() {
    if (!allGatewaysKnow(Set.of(Format.FOLD_3, Format.REBASE_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows no rebase. Upgrade it first.");
    }
  }

  /** Refuses a batch while a gateway runs that would not do its share of the work. */
  public void admitBatches() {
    if (!allGatewaysKnow(Set.of(Format.BATCHES_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows no batches. Upgrade it first.");
    }
  }

  private boolean allGatewaysKnow(Set<Format> formats) {
    return fleet
        .get()
        .all(Role.GATEWAY)
        .filter(gateway -> gateway.presence() != Member.Presence.LOST)
        .allMatch(gateway -> gateway.formats().containsAll(formats));
  }
}
