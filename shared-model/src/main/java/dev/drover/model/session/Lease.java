package dev.drover.model.session;

import dev.drover.model.Incarnation;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's ownership of a session for one epoch.
 *
 * @param issued the number of the latest order
 * @param orders those that the worker has not yet acknowledged in the log, oldest first
 * @param confirmed the worker has been heard from since the next turn became due
 * @param recall the agent must be replaced, so no more turns start in this epoch
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public record Lease(
    Incarnation worker,
    int issued,
    List<Order> orders,
    boolean confirmed,
    @Nullable Recall recall) {

  /** Why an epoch is to end, and since when. */
  public record Recall(String reason, Instant since) {}

  public Lease(Incarnation worker, int issued, List<Order> orders, boolean confirmed) {
    this(worker, issued, orders, confirmed, null);
  }

  Lease issue(Order.Task task) {
    Order order = new Order(issued + 1, task);
    return new Lease(
        worker,
        order.number(),
        Stream.concat(orders.stream(), Stream.of(order)).toList(),
        confirmed && !(task instanceof Order.Confirm),
        recall);
  }

  Lease acknowledge(int number) {
    return orders.isEmpty() || orders.get(0).number() > number
        ? this
        : new Lease(
            worker,
            issued,
            orders.stream().filter(o -> o.number() > number).toList(),
            confirmed,
            recall);
  }

  Lease confirm() {
    return new Lease(worker, issued, orders, true, recall);
  }

  Lease recall(String reason, Instant time) {
    return recall != null ? this : recallAnew(reason, time);
  }

  Lease recallAnew(String reason, Instant time) {
    return new Lease(worker, issued, orders, confirmed, new Recall(reason, time));
  }
}
