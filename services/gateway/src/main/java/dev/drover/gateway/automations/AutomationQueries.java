package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRunPage;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.Schedule;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Shows automations and their runs. */
public final class AutomationQueries {
  static final int MAX_LISTED = 1000;
  private static final int NEXT_FIRINGS = 5;

  private final Context context;
  private final AutomationTopic topic;
  private final TriggerSecrets secrets;
  private final @Nullable URI publicUrl;
  private final InstantSource clock;

  AutomationQueries(
      Context context,
      AutomationTopic topic,
      TriggerSecrets secrets,
      @Nullable URI publicUrl,
      InstantSource clock) {
    this.context = context;
    this.topic = topic;
    this.secrets = secrets;
    this.publicUrl = publicUrl;
    this.clock = clock;
  }

  Future<List<AutomationView>> list(Caller caller) {
    return topic
        .catchUp()
        .compose(
            table ->
                Future.all(
                    table.all().stream()
                        .filter(state -> state.stored().isVisibleTo(caller))
                        .map(state -> viewOf(state, null))
                        .toList()))
        .map(all -> all.list());
  }

  Future<AutomationView> get(String id, Caller caller) {
    return topic.find(id, caller).compose(state -> viewOf(state, null));
  }

  Future<AutomationRunPage> runs(AutomationOperations.RunQuery query, Call call) {
    int offset = Fields.within("offset", query.offset(), 0, Integer.MAX_VALUE);
    int limit = Fields.within("limit", requireNonNullElse(query.limit(), 100), 1, MAX_LISTED);
    return topic
        .find(query.automation(), call.caller())
        .map(
            state -> {
              List<Run> wanted =
                  state
                      .runs()
                      .newestFirst()
                      .filter(run -> query.status() == null || run.status() == query.status())
                      .toList();
              return new AutomationRunPage(
                  wanted.stream().skip(offset).limit(limit).map(state::viewOf).toList(),
                  wanted.size());
            });
  }

  Future<AutomationRun> run(AutomationOperations.OneRun asked, Call call) {
    return topic
        .find(asked.automation(), call.caller())
        .map(state -> state.viewOf(runIn(state, asked.run())));
  }

  Future<AutomationView> viewOf(AutomationState state, @Nullable String secret) {
    StoredAutomation stored = state.stored();
    Future<List<Instant>> next =
        state.isPaused() ? Future.succeededFuture(List.of()) : nextFiringsOf(stored.asked());
    return next.map(
        firings -> {
          int running =
              (int)
                  state.runs().planned().stream()
                      .filter(run -> run.status() == AutomationRun.Status.RUNNING)
                      .count();
          return new AutomationView(
              stored.asked().withPaused(state.isPaused()),
              stored.owner(),
              stored.createdAt(),
              stored.updatedAt(),
              state.pausedReason().orElse(null),
              firings,
              stored.asked().trigger() == null ? null : urlOf(stored),
              secret,
              secrets.keyIdOf(stored),
              state.runs().open().size() - running,
              running,
              state
                  .runs()
                  .newestFirst()
                  .filter(run -> run.status() != AutomationRun.Status.FILTERED)
                  .findFirst()
                  .map(state::viewOf)
                  .orElse(null));
        });
  }

  Future<List<Instant>> nextFiringsOf(Automation automation) {
    Schedule schedule = automation.schedule();
    Instant now = clock.instant();
    return schedule == null
        ? Future.succeededFuture(List.of())
        : context.executeBlocking(
            () -> new CronSchedule(schedule).after(now).limit(NEXT_FIRINGS).toList(), false);
  }

  static Run runIn(AutomationState state, String id) {
    return state
        .runs()
        .find(id)
        .orElseThrow(
            () ->
                ErrorCode.NOT_FOUND.exception(
                    "The automation '%s' has no run '%s'."
                        .formatted(state.stored().id(), Text.oneLine(id, 64))));
  }

  private String urlOf(StoredAutomation automation) {
    return Objects.toString(publicUrl, "").replaceFirst("/+$", "")
        + Deliveries.PATH
        + automation.id();
  }
}
