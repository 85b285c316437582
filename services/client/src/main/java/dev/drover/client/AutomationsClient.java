package dev.drover.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.api.AutomationPreview;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRunPage;
import dev.drover.model.api.AutomationSample;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewAutomation;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps automations, which start a task or a batch on a schedule or for a delivery. */
public final class AutomationsClient {
  private static final String PATH = "/v1/automations";
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 1000;

  private record Automations(List<AutomationView> automations) {}

  private record ManualRun(@Nullable JsonNode event, @Nullable String eventName) {}

  private final Transport transport;

  AutomationsClient(Transport transport) {
    this.transport = transport;
  }

  /** Makes or replaces it. Only this answer has its trigger's secret. */
  public AutomationView save(NewAutomation automation) {
    return transport.post(PATH, automation, AutomationView.class);
  }

  /** The caller's own, or for an admin everyone's. */
  public List<AutomationView> list() {
    return transport.get(PATH, Automations.class).automations();
  }

  public AutomationView get(String id) {
    return transport.get(path(id), AutomationView.class);
  }

  /** Checks an automation, and says what it would do. It stores and starts nothing. */
  public AutomationPreview preview(AutomationSample sample) {
    return transport.post(PATH + "/try", sample, AutomationPreview.class);
  }

  public AutomationView pause(String id) {
    return transport.post(path(id) + "/pause", Map.of(), AutomationView.class);
  }

  /** Ends a person's pause, or Drover's. */
  public AutomationView resume(String id) {
    return transport.post(path(id) + "/resume", Map.of(), AutomationView.class);
  }

  /** Forgets it and its runs. Its tasks stay. */
  public void remove(String id) {
    transport.delete(path(id));
  }

  /** Fires it now. Returns as soon as the run is stored. */
  public AutomationRun run(String id) {
    return run(id, null, null);
  }

  /**
   * Fires it now as for this delivery, whatever its filter says.
   *
   * @param eventName what a forge's header calls the event; by default it is told from the body
   */
  public AutomationRun run(String id, @Nullable JsonNode event, @Nullable String eventName) {
    return transport.post(path(id) + "/run", new ManualRun(event, eventName), AutomationRun.class);
  }

  /** The newest first: those that have this status, or with none all. */
  public AutomationRunPage runs(
      String id, AutomationRun.@Nullable Status status, int offset, int limit) {
    return transport.get(
        path(id) + "/runs",
        AutomationRunPage.class,
        "status",
        status == null ? null : status.name().toLowerCase(Locale.ROOT),
        "offset",
        String.valueOf(offset),
        "limit",
        String.valueOf(limit));
  }

  public AutomationRun getRun(String id, String run) {
    return transport.get(path(id, run), AutomationRun.class);
  }

  /** Waits until a run is done, across restarts of the gateway. */
  public AutomationRun awaitRun(String id, String run) {
    return awaitRun(id, run, state -> {});
  }

  /** Until it is done, the listener hears how it stands, at first and after each change. */
  public AutomationRun awaitRun(String id, String run, Consumer<AutomationRun> listener) {
    AutomationRun told = null;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      AutomationRun now = getRun(id, run);
      if (now.status().isDone()) {
        return now;
      }
      if (!now.equals(told)) {
        listener.accept(now);
        told = now;
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        throw Transport.interrupted(e);
      }
    }
  }

  /** Takes a run off the queue, or ends its task or batch. Returns as soon as that is stored. */
  public AutomationRun cancelRun(String id, String run) {
    return transport.post(path(id, run) + "/cancel", Map.of(), AutomationRun.class);
  }

  private static String path(String id) {
    return PATH + "/" + Transport.encode(id);
  }

  private static String path(String id, String run) {
    return path(id) + "/runs/" + Transport.encode(run);
  }
}
