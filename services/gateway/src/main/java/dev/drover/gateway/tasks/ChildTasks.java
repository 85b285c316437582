package dev.drover.gateway.tasks;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.CommandRulings;
import dev.drover.gateway.sessions.OwnLabel;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.SessionFilter;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.members.WorkerReport;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Admits the tasks that agents dispatch. Gateways count on their own, so two that get a session's
 * requests at the same moment may each let its last child through.
 */
public final class ChildTasks {

  private record Birth(SessionId parent, SessionId child) {}

  private final SessionLog log;
  private final SessionLookup sessions;
  private final SessionCreation creation;
  private final FleetDirectory directory;
  private final CommandRulings rulings;

  /** Those that the store may not have yet. */
  private final List<Birth> underWay = new ArrayList<>();

  public ChildTasks(
      SessionLog log,
      SessionLookup sessions,
      SessionCreation creation,
      FleetDirectory directory,
      CommandRulings rulings) {
    this.rulings = rulings;
    this.log = log;
    this.sessions = sessions;
    this.creation = creation;
    this.directory = directory;
  }

  /** {@code admit} gives the settings for a request that has been confined to the parent's. */
  Future<SessionView> create(
      SessionId parent,
      NewSession asked,
      @Nullable Request request,
      Call call,
      Function<NewSession, Future<Settings>> admit) {
    List<Birth> mine = new ArrayList<>();
    return creation
        .create(
            asked,
            request,
            call,
            child -> {
              mine.add(new Birth(parent, child));
              underWay.addAll(mine);
              return vet(parent, asked).compose(admit).map(settings -> settings.asChildOf(parent));
            })
        .andThen(done -> mine.forEach(underWay::remove));
  }

  /** Those that are asked for later do not count, so of many at once the first pass. */
  private Future<NewSession> vet(SessionId id, NewSession asked) {
    List<SessionId> unstored =
        underWay.stream().filter(birth -> birth.parent().equals(id)).map(Birth::child).toList();
    return sessions
        .latest(id)
        .compose(
            parent -> {
              Inheritance inheritance = inheritanceFrom(parent);
              NewSession confined = inheritance.confine(asked);
              return inheritance
                  .commandForPolicy(asked)
                  .map(command -> checkCommand(parent, command))
                  .orElseGet(Future::succeededFuture)
                  .compose(allowed -> checkNumber(parent, unstored))
                  .map(confined.withLabels(OwnLabel.PARENT.set(confined.labels(), id)));
            });
  }

  private Future<Void> checkCommand(Session parent, String command) {
    Settings settings = parent.settings();
    return rulings
        .ruleAgainst(List.of(settings.approvals()), parent.id(), settings, "verify", command)
        .map(
            rule -> {
              if (rule.isPresent()) {
                throw Problem.forbidden(
                    "This session's policy does not allow the command of the child's 'verify' (%s). Give one that it allows, or leave it out."
                        .formatted(rule.get()));
              }
              return null;
            });
  }

  private Inheritance inheritanceFrom(Session parent) {
    WorkerReport.WorkerSetup setup =
        directory.worker(requireNonNull(parent.lastWorker())).report().setup();
    return new Inheritance(parent.settings(), setup.sandboxes().get(0), setup.hasEgressProxy());
  }

  private Future<Void> checkNumber(Session parent, List<SessionId> unstored) {
    int most = requireNonNull(requireNonNull(parent.settings().delegation()).children());
    SessionFilter children =
        new SessionFilter(
            null,
            null,
            OwnLabel.PARENT.set(Map.of(), parent.id()),
            null,
            null,
            most,
            parent.by(),
            null);
    // A turn of its own, so that it never waits behind the owner's searches. No user has this name.
    return log.report(
            Requester.patient("session " + parent.id()), store -> store.sessions(children))
        .map(
            stored -> {
              if (Stream.concat(stored.stream().map(Session::id), unstored.stream())
                      .distinct()
                      .count()
                  > most) {
                throw ErrorCode.TOO_MANY_CHILDREN.exception(
                    "This session may dispatch %d task%s in all, and has done so. Do the rest yourself, or tell your user."
                        .formatted(most, most == 1 ? "" : "s"));
              }
              return null;
            });
  }
}
