package dev.drover.gateway.automations;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.OnDemandTopic;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps an {@link AutomationTable} in step with its compacted topic, and writes to that. */
public final class AutomationTopic implements AutoCloseable {
  static final String WAITING = "waiting";

  private final OnDemandTopic<AutomationTable.Update> topic;
  private final InstantSource clock;
  private final AutomationTable table = new AutomationTable();
  private final List<Runnable> listeners = new ArrayList<>();

  public AutomationTopic(
      Context context,
      CompactedLog.Opener opener,
      SettingsLog settings,
      InstantSource clock,
      Faults faults) {
    this.topic =
        new OnDemandTopic<>(
            "automations", context, opener, settings, faults, AutomationTable::parse, this::apply);
    this.clock = clock;
  }

  /** What the webhook {@code automation.paused} says, while the run that caused it is kept. */
  public Future<Optional<ObjectNode>> describePause(String id, String run) {
    return catchUp()
        .map(
            current ->
                current
                    .find(id)
                    .flatMap(
                        state ->
                            state
                                .runs()
                                .find(run)
                                .map(
                                    failed ->
                                        Json.object()
                                            .put("automation", id)
                                            .put("owner", state.stored().owner())
                                            .put("failures", RunHistory.FAILURES_TO_PAUSE)
                                            .set("run", Json.tree(failed.view(null))))));
  }

  @Override
  public void close() {
    topic.close();
  }

  void tick() {
    topic.tick();
  }

  boolean isOpening() {
    return topic.isOpening();
  }

  AutomationTable table() {
    return table;
  }

  /** Completes once the table has all that any gateway has stored so far. */
  Future<AutomationTable> catchUp() {
    return topic.catchUp().map(table);
  }

  /** The automation at the end of the topic. One that the caller may not see is not found. */
  Future<AutomationState> find(String id, Caller caller) {
    return catchUp()
        .map(
            current ->
                current
                    .find(id)
                    .filter(state -> state.stored().isVisibleTo(caller))
                    .orElseThrow(
                        () ->
                            ErrorCode.AUTOMATION_NOT_FOUND.exception(
                                "There is no automation '%s' that you may see."
                                    .formatted(Text.oneLine(id, 64)))));
  }

  Future<Void> define(StoredAutomation automation) {
    return topic.write(Map.of(automation.key(), automation), List.of());
  }

  Future<Void> undefine(StoredAutomation automation) {
    return topic.write(Map.of(), List.of(automation.key()));
  }

  /** Completes once the table has the record, and so knows whether an earlier one counts. */
  Future<Void> write(StoredAutomation automation, String run, RunRecord record) {
    return write(automation, Map.of(run, record));
  }

  /** One record for each run, in the map's order. */
  Future<Void> write(StoredAutomation automation, Map<String, ? extends RunRecord> records) {
    Map<String, RunRecord> byKey = new LinkedHashMap<>();
    records.forEach(
        (run, record) -> {
          String name = record instanceof RunRecord.Waiting ? WAITING : Ids.random();
          byKey.put(AutomationTable.keyOf(automation.stamp(), run, name), record);
        });
    return topic.write(byKey, List.of());
  }

  Future<Void> erase(Collection<String> keys) {
    return topic.write(Map.of(), keys);
  }

  /** The listener runs after each change of the table. */
  public void listen(Runnable listener) {
    listeners.add(listener);
  }

  private void apply(List<AutomationTable.Update> updates) {
    updates.forEach(update -> table.apply(update, clock.instant()));
    listeners.forEach(Runnable::run);
  }
}
