package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.automations.RunRecord.Source;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.SessionId;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationPreview;
import dev.drover.model.api.AutomationSample;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a sample through the steps of a firing, and stores nothing. */
public final class Previews {
  private final Context context;
  private final AutomationTopic topic;
  private final Automations automations;
  private final AutomationQueries queries;
  private final RunAdmission admission;
  private final RunPlanning planning;
  private final RunRepositories repositories;
  private final InstantSource clock;

  Previews(
      Context context,
      AutomationTopic topic,
      Automations automations,
      AutomationQueries queries,
      RunAdmission admission,
      RunPlanning planning,
      RunRepositories repositories,
      InstantSource clock) {
    this.context = context;
    this.topic = topic;
    this.automations = automations;
    this.queries = queries;
    this.admission = admission;
    this.planning = planning;
    this.repositories = repositories;
    this.clock = clock;
  }

  Future<AutomationPreview> of(AutomationSample sample, Call call) {
    Optional<JsonNode> given = Firings.sampleIn(sample.event());
    return stateOf(sample, call.caller())
        .compose(
            state -> {
              Automation asked = state.asked();
              if (asked.trigger() != null && given.isEmpty()) {
                return Future.succeededFuture(
                    new Preview(null, List.of()).refused("There is no event to try it with."));
              }
              return queries
                  .nextFiringsOf(asked)
                  .compose(
                      next ->
                          context
                              .executeBlocking(
                                  () ->
                                      given
                                          .map(
                                              json ->
                                                  FiringEvent.delivered(
                                                      asked, json, sample.eventName()))
                                          .orElseGet(() -> FiringEvent.at(asked, next.get(0))),
                                  false)
                              .compose(
                                  event ->
                                      fire(
                                          state, event, new Preview(event.forgeVariable(), next))));
            });
  }

  private Future<AutomationState> stateOf(AutomationSample sample, Caller caller) {
    if ((sample.automation() == null) == (sample.definition() == null)) {
      throw Problem.invalid("Give one of 'automation' and 'definition'.");
    }
    return sample.definition() == null
        ? topic.find(requireNonNull(sample.automation()), caller)
        : automations
            .admit(sample.definition(), caller)
            .map(
                stored ->
                    new AutomationState(
                        stored,
                        topic
                            .table()
                            .find(stored.id())
                            .map(AutomationState::runs)
                            .orElseGet(RunHistory::new)));
  }

  private Future<AutomationPreview> fire(
      AutomationState state, FiringEvent event, Preview preview) {
    return planning
        .filter(state.stored(), event)
        .compose(
            objection -> {
              Source source = event.source();
              return planning
                  .sessionFor(state, source)
                  .compose(
                      earlier ->
                          objection.filter(any -> any.isFinal() || earlier.isEmpty()).isPresent()
                              ? Future.succeededFuture(preview.refused(objection.get().reason()))
                              : plan(state, event, source, earlier, preview));
            })
        .otherwise(failure -> preview.refused(Problem.of(failure).detail()));
  }

  private Future<AutomationPreview> plan(
      AutomationState state,
      FiringEvent event,
      @Nullable Source source,
      Optional<Run> earlier,
      Preview preview) {
    StoredAutomation stored = state.stored();
    String run = stored.runId("sample", clock.instant().toString());
    return planning
        .plan(state, run, event, earlier)
        .compose(
            plan ->
                Futures.attempt(() -> admission.admit(stored, plan))
                    .compose(
                        admitted ->
                            source != null && state.asksForWriteAccess()
                                ? repositories.objectionToActor(stored, source)
                                : Future.succeededFuture(Optional.<String>empty()))
                    .otherwise(failure -> Optional.of(Problem.of(failure).detail()))
                    .map(
                        why ->
                            why.or(
                                () ->
                                    Optional.of(AutomationState.PAUSED)
                                        .filter(any -> state.isPaused())))
                    .map(
                        why ->
                            preview.of(
                                plan,
                                earlier.flatMap(Run::session).orElse(null),
                                why.orElse(null))));
  }

  /** What every answer has. */
  private record Preview(@Nullable JsonNode forge, List<Instant> next) {
    AutomationPreview refused(String reason) {
      return new AutomationPreview(false, reason, forge, null, null, null, null, null, null, next);
    }

    AutomationPreview of(Plan plan, @Nullable SessionId continues, @Nullable String objection) {
      NewBatch batch = plan.batch();
      JsonNode task =
          batch != null ? batch.task() : requireNonNullElseGet(plan.task(), Json::object);
      String branch = batch == null || batch.publish() == null ? null : batch.publish().branch();
      return new AutomationPreview(
          objection == null,
          objection,
          forge,
          continues,
          plan.comment() != null ? plan.comment() : promptIn(task.path("payload")),
          batch != null ? batch.title() : task.path("title").textValue(),
          task.path("workspace").path("url").textValue(),
          task.path("workspace").path("ref").textValue(),
          plan.publish() != null ? plan.publish().branch() : branch,
          next);
    }

    /** A batch's items may have the prompts. */
    private static @Nullable String promptIn(JsonNode payload) {
      return payload.isMissingNode() || payload.isNull()
          ? null
          : NewTask.forCapability("", payload).prompt();
    }
  }
}
