package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.Durations;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Request;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Verify;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.members.WorkerReport;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes a session's settings. New ones are checked as a whole, and pass only if those that they
 * were made from still stand, so two changes at once cannot add up to something unchecked.
 */
public final class SettingsUpdates {
  private static final int ATTEMPTS = 5;

  private final SessionLookup sessions;
  private final RequestWriter writer;
  private final SessionQueries queries;
  private final SessionCreation creation;
  private final FleetDirectory directory;
  private final TeamAdmission teams;

  public SettingsUpdates(
      SessionLookup sessions,
      RequestWriter writer,
      SessionQueries queries,
      SessionCreation creation,
      FleetDirectory directory,
      TeamAdmission teams) {
    this.sessions = sessions;
    this.writer = writer;
    this.queries = queries;
    this.creation = creation;
    this.directory = directory;
    this.teams = teams;
  }

  /** In JSON, null puts a default back, as the empty value does. */
  static void nullsToEmpty(ObjectNode json) {
    Stream.of("model", "mode", "reasoning", "approvals", "approvalTimeout", "title")
        .filter(field -> json.path(field).isNull())
        .forEach(field -> json.put(field, ""));
    if (json.path("onFailure").isNull() || json.path("onFailure").equals(TextNode.valueOf(""))) {
      json.put("onFailure", "continue");
    }
    Stream.of("labels", "budget", "recovery")
        .filter(field -> json.path(field).isNull())
        .forEach(json::putObject);
    if (json.path("verify").isNull() || json.path("verify").equals(Json.object())) {
      json.set("verify", Json.tree(Verify.NONE));
    }
  }

  Future<SessionView> update(SessionId id, SessionChange change, Call call) {
    return revise(
            id,
            call.request("update", change),
            call,
            session -> changedBy(call.caller(), session, change),
            ATTEMPTS)
        .compose(seq -> sessions.get(id))
        .map(queries::view);
  }

  Future<Receipt> handOff(SessionId id, Handoff asked, Call call) {
    return revise(
            id,
            call.request("handoff", asked),
            call,
            session -> {
              Settings settings = session.settings();
              Settings next =
                  onAgent(
                      teams.enforcing(settings, session.by()),
                      session.by(),
                      requireNonNull(asked.agent()));
              if (next.agent().equals(settings.agent())) {
                throw ErrorCode.CONFLICT.exception(
                    "The session already has the agent '"
                        + next.agent()
                        + "'. To change its model, use: drover set");
              }
              return changed(
                  next,
                  new SessionChange(
                      asked.model(),
                      asked.mode(),
                      asked.reasoning(),
                      null,
                      null,
                      null,
                      null,
                      null,
                      null));
            },
            ATTEMPTS)
        .map(seq -> new Receipt(null, seq));
  }

  Settings onAgent(Settings settings, String owner, String name) {
    WorkerReport.AgentOffer agent = creation.readyAgentsOf(settings, owner).apply(name);
    Admission.checkCanTakeTurns(settings, agent);
    return settings.runOn(new AgentChoice(agent.id(), null));
  }

  static Settings changed(Settings old, SessionChange change) {
    Budget budget = change.budget() == null ? old.budget() : change.budget();
    Skills skills = change.skills() == null ? old.skills() : skillsAfter(old, change.skills());
    Verify verify = change.verify() == null ? old.options().verify() : change.verify();
    SessionOptions options =
        old.options().toBuilder()
            .budget(budget)
            .recovery(change.recovery() == null ? old.options().recovery() : change.recovery())
            .onFailure(change.onFailure() == null ? old.options().onFailure() : change.onFailure())
            .verify(Verify.NONE.equals(verify) ? null : verify)
            .approvalTimeout(
                change.approvalTimeout() == null
                    ? old.approvalTimeout()
                    : timeout(change.approvalTimeout()))
            .build();
    return new Settings(
        old.agent(),
        old.turns(),
        old.workspace(),
        requireNonNullElse(
            text("approvals", old.approvals(), change.approvals()),
            old.task() == null ? Settings.ASK : Settings.DENY),
        Admission.withoutDefaults(options),
        text("model", old.model(), change.model()),
        text("mode", old.mode(), change.mode()),
        text("title", old.title(), change.title()),
        Fields.labels(
            "labels", OwnLabel.keep(requireNonNullElse(change.labels(), old.labels()), old)),
        old.workerSelector(),
        old.tether(),
        old.onLost(),
        text("reasoning", old.reasoning(), change.reasoning()),
        old.project(),
        old.sandbox(),
        Skills.NONE.equals(skills) ? null : skills,
        old.forkedFrom(),
        old.task(),
        old.parent(),
        old.importedFrom());
  }

  private Settings changedBy(Caller caller, Session session, SessionChange change) {
    Settings next = changed(session.settings(), change);
    if (bearsOnTheAgent(session.settings(), next)) {
      next = changed(teams.enforcing(session.settings(), session.by()), change);
    }
    if ("".equals(change.approvals())) {
      next = teams.withRequiredApprovals(next, session.by());
    }
    return change.budget() == null ? next : AdminBudgets.setBy(caller, next);
  }

  private Future<Long> revise(
      SessionId id,
      @Nullable Request request,
      Call call,
      Function<Session, Settings> change,
      int attempts) {
    return teams
        .latest(sessions, id)
        .compose(
            session ->
                writer.once(
                    session,
                    request,
                    () -> {
                      Settings next = change.apply(session);
                      return checked(session, next)
                          .compose(
                              checked ->
                                  teams.checkChange(session, checked, call.caller()).map(checked))
                          .compose(
                              checked ->
                                  writer.submit(
                                      session,
                                      request,
                                      () ->
                                          writer.event(
                                              id,
                                              new SessionUpdated(
                                                  checked, session.revision() + 1, call.user()))));
                    }))
        .recover(
            failure ->
                attempts > 1 && ErrorCode.SETTINGS_CHANGED.matches(failure)
                    ? revise(id, request, call, change, attempts - 1)
                    : Future.failedFuture(failure));
  }

  /** Every agent that may yet run must be able to keep the new settings. */
  private Future<Settings> checked(Session session, Settings next) {
    if (!bearsOnTheAgent(session.settings(), next)) {
      return Future.succeededFuture(next);
    }
    List<Future<?>> checks =
        Stream.concat(
                Stream.of(next),
                session.queue().stream()
                    .filter(prompt -> !prompt.cancelled())
                    .flatMap(prompt -> Stream.ofNullable(prompt.choice()))
                    .distinct()
                    .map(next::runOn))
            .<Future<?>>map(settings -> creation.check(settings, session.by()))
            .toList();
    boolean sameRecovery =
        Objects.equals(next.options().recovery(), session.settings().options().recovery());
    return Future.all(checks)
        .compose(
            all ->
                creation.admitFallbacks(
                    next,
                    session.by(),
                    sameRecovery ? directory::known : creation.readyAgentsOf(next, session.by())));
  }

  /** A title or a label can be changed while no worker knows the agent. */
  private static boolean bearsOnTheAgent(Settings old, Settings next) {
    return !next.startsAgentAs(old)
        || !next.approvals().equals(old.approvals())
        || !next.options().equals(old.options());
  }

  /** With no project, there is nothing to hide once a skill is taken out. */
  private static Skills skillsAfter(Settings old, Skills change) {
    Skills before = requireNonNullElse(old.skills(), Skills.NONE);
    for (String name : change.remove()) {
      if (!Fields.isName(name)
          || (old.project() == null
              && before.add().stream().noneMatch(skill -> skill.name().equals(name)))) {
        throw Problem.invalid("The session has no skill '" + Text.oneLine(name, 64) + "'.");
      }
    }
    Skills after = before.then(change);
    return old.project() == null ? new Skills(after.add(), List.of()) : after;
  }

  private static @Nullable String text(String field, @Nullable String old, @Nullable String given) {
    return given == null ? old : given.isEmpty() ? null : Fields.shortText(field, given);
  }

  private static @Nullable Duration timeout(String given) {
    return given.isEmpty()
        ? null
        : Durations.parse(given)
            .map(timeout -> Bounds.duration("approvalTimeout", timeout))
            .orElseThrow(
                () ->
                    Problem.invalid(
                        "'approvalTimeout' must be a positive duration with a unit, such as 30s or 2h."));
  }
}
