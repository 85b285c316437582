package dev.drover.gateway.sessions;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.ledger.LedgerKeeper;
import dev.drover.gateway.policy.TeamRequirements;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Project;
import dev.drover.model.api.Team;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.Memberships;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/**
 * Holds requests to the teams' requirements and budgets, so that a caller hears at once what the
 * controller would end anyway. They bind a session by its owner and its team, whoever asks.
 */
public final class TeamAdmission {

  private final SettingsLog settings;
  private final LedgerKeeper ledger;
  private final FleetDirectory directory;
  private final CommandRulings rulings;

  public TeamAdmission(
      SettingsLog settings, LedgerKeeper ledger, FleetDirectory directory, CommandRulings rulings) {
    this.settings = settings;
    this.ledger = ledger;
    this.directory = directory;
    this.rulings = rulings;
  }

  /** Comes before the other checks. A cluster with no team is spared the trip to Kafka. */
  public Future<Void> catchUp() {
    return teams().all().isEmpty() ? Future.succeededFuture() : ledger.catchUp();
  }

  /**
   * Does {@link #catchUp} and {@link SessionLookup#latest}, with one reading of the log for both.
   */
  public Future<Session> latest(SessionLookup sessions, SessionId id) {
    return teams().all().isEmpty()
        ? sessions.latest(id)
        : ledger.catchUpOnTeams().compose(any -> sessions.latest(id));
  }

  /** Catches up, and checks the options that the request itself names. */
  Future<Void> checkRequest(SessionOptions asked, Caller caller) {
    if (asked.adminBudget() != null) {
      throw Problem.invalid(
          "'adminBudget' is Drover's to fill in. An admin sets it by giving a 'budget'.");
    }
    String team = asked.team();
    return team == null
        ? catchUp()
        : ledger
            .catchUp()
            .map(
                ready -> {
                  List<String> open =
                      (caller.isAdmin() ? teams().all() : teams().payersFor(caller.name()))
                          .stream().map(Team::id).toList();
                  if (!open.contains(team)) {
                    throw ErrorCode.TEAM_NOT_FOUND.exception(
                        "No team '%s' can pay for your sessions. %s"
                            .formatted(
                                Text.oneLine(team, 64),
                                open.isEmpty()
                                    ? "Leave 'team' out."
                                    : "These can: "
                                        + Text.abbreviate(String.join(", ", open), 500)
                                        + "."));
                  }
                  return null;
                });
  }

  /**
   * Fills in the team, and a required sandbox if the request names none.
   *
   * @param vetted {@code asked} with its project's defaults
   */
  NewSession fillIn(NewSession asked, NewSession vetted, String user) {
    SessionOwner owner = new SessionOwner(user, vetted.options().team());
    TeamRequirements required = new TeamRequirements(teams(), owner);
    NewSession filled = vetted.withTeam(teams().payerOf(owner).map(Team::id).orElse(owner.team()));
    String sandbox = required.sandboxFor(vetted.sandbox());
    return asked.sandbox() == null && sandbox != null ? filled.withSandbox(sandbox) : filled;
  }

  /** For a request that names no {@code approvals}: a required policy takes the default's place. */
  Settings withRequiredApprovals(Settings usual, String user) {
    return Records.with(usual, "approvals", enforcing(usual, user).approvals());
  }

  /** The settings as the controller would have them before the next turn. */
  Settings enforcing(Settings stored, String user) {
    return new TeamRequirements(teams(), new SessionOwner(user, stored.team())).enforcing(stored);
  }

  /**
   * The original's team goes on paying, unless the user has others. The fork meets what is required
   * of that user.
   */
  Settings forFork(Settings original, String user) {
    List<String> payers = teams().payersFor(user).stream().map(Team::id).toList();
    String team = original.team();
    if (!payers.isEmpty() && (team == null || !payers.contains(team))) {
      team = payers.get(0);
    }
    TeamRequirements required = new TeamRequirements(teams(), new SessionOwner(user, team));
    Settings paid =
        Records.with(original, "options", original.options().toBuilder().team(team).build());
    return Records.with(
        required.enforcing(paid), "sandbox", required.sandboxFor(original.sandbox()));
  }

  /** Throws unless a session of that user may have these settings. */
  void check(Settings wanted, String user, WorkerReport.AgentOffer agent) {
    SessionOwner owner = new SessionOwner(user, wanted.team());
    refuse(
        new TeamRequirements(teams(), owner)
            .objectionTo(wanted, agent)
            .or(() -> ledger.budgets().uncounted(owner, wanted, agent)));
  }

  /** Fails unless the session may be made now. */
  Future<Void> checkNew(SessionId id, Settings wanted, Caller caller) {
    SessionOwner owner = new SessionOwner(caller.name(), wanted.team());
    refuse(ledger.budgets().objectionTo(owner, wanted, null));
    String setup = wanted.workspace().setup();
    // A child's command is its parent's, and a project's is an admin's.
    Future<Void> setUp =
        setup == null
                || caller.isAdmin()
                || wanted.parent() != null
                || setup.equals(
                    projectOf(wanted).map(Project::workspace).map(Workspace::setup).orElse(null))
            ? Future.succeededFuture()
            : checkCommand(id, owner, wanted, "setup", setup);
    return setUp.compose(allowed -> checkVerify(id, owner, wanted, caller));
  }

  /** Fails unless the session may get the check that the new settings bring. */
  Future<Void> checkChange(Session session, Settings next, Caller caller) {
    return verifyCommandOf(next).equals(verifyCommandOf(session.settings()))
        ? Future.succeededFuture()
        : checkVerify(session.id(), SessionOwner.of(session), next, caller);
  }

  /** Fails unless each policy that is required of the session allows a member's command. */
  public Future<Void> checkExec(Session session, String command) {
    return checkCommand(
        session.id(), SessionOwner.of(session), session.settings(), "exec", command);
  }

  /** Throws unless the session may take more work now, with these settings. */
  void checkWork(Session session, Settings next) {
    if (teams().all().isEmpty()) {
      return;
    }
    SessionOwner owner = SessionOwner.of(session);
    // A prompt can wait for a worker that has the agent.
    WorkerReport.AgentOffer agent =
        directory.offers().anyMatch(offer -> offer.id().equals(next.agent()))
            ? directory.known(next.agent(), owner, next.project())
            : null;
    TeamRequirements required = new TeamRequirements(teams(), owner);
    refuse(
        required
            .objectionTo(required.enforcing(next), agent)
            .or(() -> ledger.budgets().objectionTo(owner, next, agent)));
  }

  /**
   * Throws if a member would allow what a required policy has not left to a person, or more than
   * this one call.
   */
  void checkAnswer(
      Session session, InteractionRequested asked, InteractionResolved answer, Caller caller) {
    if (caller.isAdmin()
        || answer.decision() != Decision.ALLOW
        || asked.kind() != InteractionRequested.Kind.PERMISSION) {
      return;
    }
    TeamRequirements required = new TeamRequirements(teams(), SessionOwner.of(session));
    if (asked.referredBy() == null) {
      refuse(
          required.objection("which has not left this request to a person. Wait for its ruling."));
    }
    if (asked.options().stream()
        .anyMatch(
            option ->
                option.id().equals(answer.option()) && option.kind().equals("allow_always"))) {
      refuse(
          required.objection(
              "and with this option the agent would stop asking. Allow this one call."));
    }
  }

  /** A child's command is chosen by an agent, whoever owns it. */
  private Future<Void> checkVerify(
      SessionId id, SessionOwner owner, Settings wanted, Caller caller) {
    Optional<String> command = verifyCommandOf(wanted);
    return command.isEmpty()
            || (caller.isAdmin() && wanted.parent() == null)
            || command.equals(projectOf(wanted).map(Project::verify).map(Verify::command))
        ? Future.succeededFuture()
        : checkCommand(id, owner, wanted, "verify", command.get());
  }

  private Future<Void> checkCommand(
      SessionId id, SessionOwner owner, Settings session, String field, String command) {
    return rulings
        .ruleAgainst(new TeamRequirements(teams(), owner).policies(), id, session, field, command)
        .map(
            rule -> {
              if (rule.isPresent()) {
                throw ErrorCode.REQUIREMENT_UNMET.exception(
                    "A policy that your team requires does not allow this '%s' command (%s). %s"
                        .formatted(
                            field,
                            rule.get(),
                            field.equals("exec")
                                ? "Have an admin allow it."
                                : "Leave it out, or have an admin allow it or put it in a project."));
              }
              return null;
            });
  }

  private static Optional<String> verifyCommandOf(Settings session) {
    return Optional.ofNullable(session.options().verify()).map(Verify::command);
  }

  private Optional<Project> projectOf(Settings session) {
    return Optional.ofNullable(session.project()).map(settings.current()::project);
  }

  private Memberships teams() {
    return settings.current().teams();
  }

  private static void refuse(Optional<Failure> objection) {
    objection.ifPresent(
        why -> {
          throw new DroverException(why.code(), why.message());
        });
  }
}
