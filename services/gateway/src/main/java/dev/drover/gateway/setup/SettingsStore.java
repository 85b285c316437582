package dev.drover.gateway.setup;

import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Waiter;
import dev.drover.platform.members.Membership;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** The settings topic, as requests use it. */
final class SettingsStore {
  /** A worker that has not taken a change up by then is most likely dead. */
  private static final Duration TAKING_UP = Membership.INTERVAL.multipliedBy(2);

  private final Context context;
  private final SettingsLog log;
  private final FleetDirectory directory;
  private final Waiter waiter;

  SettingsStore(Context context, SettingsLog log, FleetDirectory directory, Waiter waiter) {
    this.context = context;
    this.log = log;
    this.directory = directory;
    this.waiter = waiter;
  }

  /** With all that any gateway has acknowledged. */
  Future<StoredSettings> latest() {
    return Future.fromCompletionStage(log.catchUp(), context);
  }

  /** As far as this gateway has read. */
  StoredSettings current() {
    return log.current();
  }

  /** Completes once the change has had its effect, so that a client's next request meets it. */
  Future<StoredSettings> write(List<? extends Setting> written, Collection<String> deleted) {
    return Future.fromCompletionStage(log.write(written, deleted), context).compose(this::takenUp);
  }

  Future<Status> delete(Collection<String> keys) {
    return write(List.of(), keys).map(Status.REMOVED);
  }

  /** Waits until the workers have read this far, and the catalog shows what they then said. */
  Future<StoredSettings> takenUp(StoredSettings stored) {
    return waiter
        .until(
            () ->
                directory.live().stream()
                        .allMatch(worker -> worker.report().setup().settings() >= stored.position())
                    && directory.catalog().isCurrent(),
            TAKING_UP)
        .map(stored);
  }
}
