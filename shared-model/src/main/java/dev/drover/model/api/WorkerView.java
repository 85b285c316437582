package dev.drover.model.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A live worker.
 *
 * @param draining it takes no new work, and gives up each session as its turn ends
 * @param slots how many sessions the worker can hold at once
 * @param sessions how many of its slots are in use
 * @param agents the agents that it can run
 * @param sandboxes the kinds of sandbox that the worker offers, with its default first
 * @param running how many of its sessions are working, or wait for an answer. A gateway of an
 *     earlier release leaves this out.
 * @param idle how many of its sessions only hold a slot. A gateway of an earlier release leaves
 *     this out.
 * @param problems what has failed on it, or is set up wrongly
 * @param reach what its agents can reach; absent if the worker or the gateway is of an earlier
 *     release
 * @param reachSummary the same in sentences, each of which starts with its topic and a colon; empty
 *     without {@code reach}
 */
public record WorkerView(
    String id,
    long incarnation,
    boolean draining,
    Map<String, String> labels,
    int slots,
    int sessions,
    List<String> agents,
    List<String> sandboxes,
    @Nullable Integer running,
    @Nullable Integer idle,
    List<String> problems,
    @Nullable WorkerReach reach,
    List<String> reachSummary) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public WorkerView(
      String id,
      long incarnation,
      boolean draining,
      Map<String, String> labels,
      int slots,
      int sessions,
      List<String> agents,
      List<String> sandboxes) {
    this(
        id,
        incarnation,
        draining,
        labels,
        slots,
        sessions,
        agents,
        sandboxes,
        null,
        null,
        List.of(),
        null,
        List.of());
  }
}
