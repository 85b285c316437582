package dev.drover.gateway.automations;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;

/** Stores what people ask of automations. The {@link AutomationRunner} acts on it. */
public final class Automations {
  private static final int MAX_IN_CLUSTER = 500;
  private static final int MAX_EACH = 50;

  private final AutomationTopic topic;
  private final TriggerSecrets secrets;
  private final RunAdmission admission;
  private final AutomationQueries queries;
  private final UpgradeGate upgrades;
  private final InstantSource clock;

  Automations(
      AutomationTopic topic,
      TriggerSecrets secrets,
      RunAdmission admission,
      AutomationQueries queries,
      UpgradeGate upgrades,
      InstantSource clock) {
    this.topic = topic;
    this.secrets = secrets;
    this.admission = admission;
    this.queries = queries;
    this.upgrades = upgrades;
    this.clock = clock;
  }

  Future<AutomationView> save(NewAutomation request, Call call) {
    upgrades.admitAutomations();
    TriggerSecrets.check(request);
    return admit(request.automation(), call.caller())
        // The check takes a while, in which someone may have paused it or taken its id.
        .compose(admitted -> definitionOf(request.automation(), call.caller()))
        .compose(
            stored -> {
              boolean hasTrigger = stored.asked().trigger() != null;
              Future<String> secret =
                  hasTrigger ? secrets.save(stored, request) : Future.succeededFuture();
              return secret
                  .compose(saved -> topic.define(stored))
                  .compose(defined -> hasTrigger ? secret.mapEmpty() : secrets.remove(stored))
                  .compose(done -> queries.viewOf(ownIn(stored), secret.result()));
            });
  }

  /** The definition as a save would store it, if that would be allowed. */
  Future<StoredAutomation> admit(Automation asked, Caller caller) {
    return definitionOf(asked, caller)
        .compose(stored -> admission.admitDefinition(stored).map(stored));
  }

  private Future<StoredAutomation> definitionOf(Automation asked, Caller caller) {
    return topic
        .catchUp()
        .map(
            table ->
                table
                    .find(asked.id())
                    .map(old -> changed(old, asked, caller))
                    .orElseGet(() -> created(table, asked, caller)));
  }

  Future<AutomationView> setPaused(String id, boolean paused, Caller caller) {
    return topic
        .find(id, caller)
        .compose(
            state -> {
              StoredAutomation old = state.stored();
              if (paused ? old.isPausedByAPerson() : !state.isPaused()) {
                return queries.viewOf(state, null);
              }
              return topic
                  .define(paused ? old.paused() : old.resumedAt(clock.instant()))
                  .compose(defined -> queries.viewOf(ownIn(old), null));
            });
  }

  Future<Status> remove(String id, Caller caller) {
    return topic
        .find(id, caller)
        .compose(
            state -> topic.undefine(state.stored()).compose(gone -> secrets.remove(state.stored())))
        .map(Status.REMOVED);
  }

  /** Cancelling a run that is over changes nothing. */
  Future<AutomationRun> cancel(AutomationOperations.OneRun asked, Call call) {
    return topic
        .find(asked.automation(), call.caller())
        .compose(
            state -> {
              Run run = AutomationQueries.runIn(state, asked.run());
              Future<Void> stored =
                  run.isOpen() && !run.has(RunRecord.Cancelled.class)
                      ? topic.write(state.stored(), run.id(), new RunRecord.Cancelled(call.user()))
                      : Future.succeededFuture();
              return stored.map(done -> state.viewOf(run));
            });
  }

  private StoredAutomation created(AutomationTable table, Automation asked, Caller caller) {
    List<AutomationState> all = table.all();
    long own = all.stream().filter(each -> each.stored().owner().equals(caller.name())).count();
    if (all.size() >= MAX_IN_CLUSTER || (!caller.isAdmin() && own >= MAX_EACH)) {
      throw ErrorCode.CONFLICT.exception(
          "A cluster has at most %d automations, and a user %d. Remove one first."
              .formatted(MAX_IN_CLUSTER, MAX_EACH));
    }
    Instant now = clock.instant();
    return new StoredAutomation(
        RunRecord.FORMAT,
        asked.withPaused(Boolean.TRUE.equals(asked.paused())),
        Ids.random(),
        caller.name(),
        caller.role(),
        now,
        now,
        Ids.random(),
        now);
  }

  /** It keeps its owner, its runs and its secret. */
  private StoredAutomation changed(AutomationState state, Automation asked, Caller caller) {
    StoredAutomation old = state.stored();
    if (!old.isVisibleTo(caller)) {
      throw taken(old);
    }
    Instant now = clock.instant();
    // An editor sends back the 'paused' that it was shown, which must not alter the kind of pause.
    boolean keepsPause = asked.paused() == null || asked.paused() == state.isPaused();
    StoredAutomation next =
        new StoredAutomation(
            old.v(),
            asked.withPaused(old.isPausedByAPerson()),
            old.stamp(),
            old.owner(),
            caller.name().equals(old.owner()) ? caller.role() : old.role(),
            old.createdAt(),
            now,
            old.period(),
            Objects.equals(asked.schedule(), old.asked().schedule()) ? old.since() : now);
    if (keepsPause) {
      return next;
    }
    return state.isPaused() ? next.resumedAt(now) : next.paused();
  }

  /** Someone else may have taken the id at the same moment. */
  private AutomationState ownIn(StoredAutomation stored) {
    return topic
        .table()
        .find(stored.id())
        .filter(state -> state.stored().stamp().equals(stored.stamp()))
        .orElseThrow(() -> taken(stored));
  }

  private static DroverException taken(StoredAutomation automation) {
    return ErrorCode.CONFLICT.exception(
        "Someone else has an automation '%s'. Choose another id.".formatted(automation.id()));
  }
}
