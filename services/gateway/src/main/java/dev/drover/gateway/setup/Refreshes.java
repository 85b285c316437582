package dev.drover.gateway.setup;

import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Waiter;
import dev.drover.model.api.AgentView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.StoredRefresh;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has an agent probed again. The request is stored, so discovery honours it even if it is down now.
 */
final class Refreshes {
  /** Less than a client waits for a reply. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final SettingsStore store;
  private final FleetDirectory directory;
  private final Waiter waiter;

  Refreshes(SettingsStore store, FleetDirectory directory, Waiter waiter) {
    this.store = store;
    this.directory = directory;
    this.waiter = waiter;
  }

  Future<AgentView> refresh(String id, @Nullable String project) {
    String agent = directory.known(id).id();

    return store
        .latest()
        .compose(
            stored ->
                store.write(
                    List.of(
                        StoredRefresh.of(
                            agent, project == null ? null : stored.project(project).id())),
                    List.of()))
        .compose(
            stored ->
                waiter.until(
                    () ->
                        !directory.catalog().hasDiscovery()
                            || directory.catalog().isProbed(agent, project),
                    PATIENCE))
        .map(
            waited -> {
              if (!directory.catalog().hasDiscovery()) {
                throw ErrorCode.NO_DISCOVERY.exception(
                    "No discovery service is running. The agent is probed once one is: drover discovery");
              }
              return directory
                  .catalog()
                  .agent(agent, project)
                  .filter(view -> directory.catalog().isProbed(agent, project))
                  .orElseThrow(
                      () ->
                          ErrorCode.PROBE_PENDING.exception(
                              "The CLI of '"
                                  + agent
                                  + "' has not answered yet. Look again shortly with: drover agents"));
            });
  }
}
