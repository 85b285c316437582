package dev.drover.client;

import dev.drover.model.SessionId;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchPage;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Budget;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs batches and races. The diff of an item, like all else about its work, is that of the session
 * whose id is the item's {@code task}.
 */
public final class BatchesClient {
  private static final String PATH = "/v1/batches";

  /** Less than the transport waits for an answer. */
  private static final String LONG_POLL = "20s";

  private static final String SHORT_POLL = "1s";

  private record Retry(@Nullable Budget budget, @Nullable String branch) {}

  private final Transport transport;

  BatchesClient(Transport transport) {
    this.transport = transport;
  }

  /** Returns as soon as it is stored, without its items. */
  public BatchView create(NewBatch batch) {
    return transport.post(PATH, batch, BatchView.class);
  }

  /** With all its items. */
  public BatchView get(String id) {
    return transport.get(path(id), BatchView.class);
  }

  /** Takes the route's query parameters: status, offset, limit and wait. */
  public BatchView get(String id, Map<String, String> query) {
    return Json.read(transport.get(path(id), query.entrySet()), BatchView.class);
  }

  /** Waits until it is done, across restarts of the gateway. The result has all its items. */
  public BatchView await(String id) {
    return await(id, LONG_POLL, batch -> {});
  }

  /** Until it is done, the listener hears about once a second how it stands, without its items. */
  public BatchView await(String id, Consumer<BatchView> listener) {
    return await(id, SHORT_POLL, listener);
  }

  private BatchView await(String id, String poll, Consumer<BatchView> listener) {
    while (true) {
      BatchView batch = get(id, Map.of("wait", poll, "limit", "0"));
      if (!batch.done()) {
        listener.accept(batch);
        continue;
      }
      // Someone may have resumed or retried it between the two requests.
      BatchView report = get(id);
      if (report.done()) {
        return report;
      }
    }
  }

  /** The newest first, without their items. */
  public BatchPage list(int offset, int limit) {
    return transport.get(
        PATH, BatchPage.class, "offset", String.valueOf(offset), "limit", String.valueOf(limit));
  }

  /** The report, with a row for each item. No cell is a formula to a spreadsheet. */
  public byte[] csv(String id) {
    return csv(id, null);
  }

  /** Likewise, of the items that have this status, or with none of all. */
  public byte[] csv(String id, BatchItem.@Nullable Status status) {
    return transport.get(
        path(id) + "/csv",
        status == null ? List.of() : List.of(Map.entry("status", status.toString())));
  }

  /** Starts no more items, and ends those that run. Returns as soon as that is stored. */
  public BatchView cancel(String id) {
    return transport.post(path(id) + "/cancel", Map.of(), BatchView.class);
  }

  /** Starts the items that its trial has held. */
  public BatchView resume(String id) {
    return transport.post(path(id) + "/resume", Map.of(), BatchView.class);
  }

  /**
   * Runs the failed and the cancelled items again. A budget or a branch replaces the one that it
   * has.
   */
  public BatchView retry(String id, @Nullable Budget budget, @Nullable String branch) {
    return transport.post(path(id) + "/retry", new Retry(budget, branch), BatchView.class);
  }

  /** Forks an item's task into a session, once. For a day, a repeat gets the same session. */
  public SessionView keepAsSession(SessionId task) {
    return transport.postOnce(
        "keep-" + task, "/v1/sessions/" + task + "/fork", NewFork.at(null), SessionView.class);
  }

  /** Forgets a batch that is done. Its tasks stay. */
  public void remove(String id) {
    transport.delete(path(id));
  }

  private static String path(String id) {
    return PATH + "/" + Transport.encode(id);
  }
}
