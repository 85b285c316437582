package dev.drover.gateway.teams;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.ledger.LedgerKeeper;
import dev.drover.gateway.ledger.TeamBudgets;
import dev.drover.gateway.policy.PolicyCatalog;
import dev.drover.model.Text;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.api.TeamView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.Memberships;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredTeam;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Saves, shows and removes teams. */
public final class Teams {
  private static final int MAX_TEAMS = 200;

  private final Context context;
  private final SettingsLog settings;
  private final LedgerKeeper ledger;
  private final FleetDirectory directory;

  public Teams(
      Context context, SettingsLog settings, LedgerKeeper ledger, FleetDirectory directory) {
    this.context = context;
    this.settings = settings;
    this.ledger = ledger;
    this.directory = directory;
  }

  Future<List<TeamView>> list(Caller caller) {
    return ledger
        .catchUp()
        .map(ready -> visibleTo(caller).stream().map(team -> view(team, caller)).toList());
  }

  Future<TeamView> get(String id, Caller caller) {
    return ledger.catchUp().map(ready -> view(find(id, caller), caller));
  }

  /** It holds at once, also for the sessions that exist. */
  Future<TeamView> save(Team asked, Caller caller) {
    TeamFields.check(asked);
    directory.upgradeGate().admitTeams();
    // With a team and no ledger, no session could be admitted.
    return ledger
        .open()
        .compose(opened -> Future.fromCompletionStage(settings.catchUp(), context))
        .compose(
            stored ->
                write(List.of(new StoredTeam(Setting.FORMAT, fitted(asked, stored))), List.of()))
        .compose(written -> get(asked.id(), caller));
  }

  Future<Status> remove(String id, Caller caller) {
    return Future.fromCompletionStage(settings.catchUp(), context)
        .compose(stored -> write(List.of(), List.of(StoredTeam.keyOf(find(id, caller).id()))))
        .map(Status.REMOVED);
  }

  /** The team with each member once and its agents' own ids, if all that it names exists. */
  private Team fitted(Team asked, StoredSettings stored) {
    Optional<Team> old = stored.teams().find(asked.id());
    if (old.isEmpty() && stored.teams().all().size() >= MAX_TEAMS) {
      throw ErrorCode.CONFLICT.exception(
          "There are already " + MAX_TEAMS + " teams. Remove one first.");
    }
    Requirements required = requireNonNullElse(asked.require(), Requirements.NONE);
    String policy = required.policy();
    if (policy != null && PolicyCatalog.find(stored, policy).isEmpty()) {
      throw ErrorCode.POLICY_NOT_FOUND.exception(
          "There is no policy '%s'. There are: %s."
              .formatted(
                  Text.oneLine(policy, 64),
                  Text.abbreviate(
                      PolicyCatalog.all(stored).stream()
                          .map(Policy::id)
                          .collect(Collectors.joining(", ")),
                      500)));
    }
    // An agent that the team has listed before may have left with its worker.
    List<String> listed = old.map(Team::require).map(Requirements::agents).orElse(List.of());
    required =
        required.withAgents(
            required.agents().stream()
                .map(agent -> listed.contains(agent) ? agent : directory.known(agent).id())
                .distinct()
                .toList());
    return new Team(
        asked.id(),
        asked.members().stream().distinct().toList(),
        asked.budget(),
        asked.memberBudget(),
        required.equals(Requirements.NONE) ? null : required);
  }

  private Team find(String id, Caller caller) {
    return visibleTo(caller).stream()
        .filter(team -> team.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.TEAM_NOT_FOUND.exception(
                    (caller.isAdmin() ? "There is no team '%s'." : "You are in no team '%s'.")
                        .formatted(Text.oneLine(id, 64))));
  }

  private List<Team> visibleTo(Caller caller) {
    Memberships teams = settings.current().teams();
    return caller.isAdmin() ? teams.all() : teams.of(caller.name());
  }

  private TeamView view(Team team, Caller caller) {
    TeamBudgets budgets = ledger.budgets();
    return new TeamView(
        team,
        caller.isAdmin() ? budgets.usesOf(team) : budgets.usesOf(team, List.of(caller.name())),
        budgets
            .teams()
            .payerOf(new SessionOwner(caller.name(), null))
            .filter(payer -> payer.id().equals(team.id()))
            .isPresent(),
        caller.isAdmin()
            ? TeamWarnings.of(team, budgets.teams(), directory.offers().toList())
            : List.of());
  }

  private Future<StoredSettings> write(List<StoredTeam> written, List<String> deleted) {
    return Future.fromCompletionStage(settings.write(written, deleted), context);
  }
}
