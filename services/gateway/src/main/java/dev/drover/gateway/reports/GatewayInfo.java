package dev.drover.gateway.reports;

import dev.drover.gateway.fleet.SessionCounts;
import dev.drover.gateway.log.Replica;
import dev.drover.gateway.stream.Fanout;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.Collection;

/** Says what this gateway is, and how busy it and the cluster are. */
public final class GatewayInfo {
  /**
   * What a gateway says of itself.
   *
   * @param gateway the gateway's id
   * @param subscriptions how many subscriptions are open on this gateway
   * @param skippedRecords how many records were not valid events, since this gateway started
   */
  public record Info(
      String version, String gateway, int subscriptions, long skippedRecords, Demand demand) {}

  /**
   * A gateway's counters. They rise from its start, so two readings give a rate and a mean.
   *
   * @param records how many records the gateway has read
   * @param latencyMillis the sum of those records' times from being sent to being read
   * @param lag how many records the gateway has yet to read
   */
  public record Stats(
      String gateway,
      long records,
      long latencyMillis,
      long lag,
      Demand demand,
      SessionCounts sessions) {}

  /**
   * How many sessions of the whole cluster need a worker.
   *
   * @param running sessions that are working on a worker
   * @param waiting sessions that wait for a worker
   * @param total the sum of both
   */
  public record Demand(long running, long waiting, long total) {}

  private final String id;
  private final String version;
  private final Replica replica;
  private final Fanout fanout;

  public GatewayInfo(String id, String version, Replica replica, Fanout fanout) {
    this.id = id;
    this.version = version;
    this.replica = replica;
    this.fanout = fanout;
  }

  Info info() {
    return new Info(version, id, fanout.subscriptions(), replica.skipped(), demand());
  }

  Future<Stats> stats() {
    return replica
        .lag()
        .map(
            lag ->
                new Stats(
                    id,
                    replica.meter().records(),
                    replica.meter().latencyMillis(),
                    lag,
                    demand(),
                    SessionCounts.of(replica.active().values())));
  }

  /** An idle session gives up its slot, so it counts for nothing. */
  private Demand demand() {
    Collection<Session> active = replica.active().values();
    long running =
        active.stream().filter(session -> session.lease() != null && session.hasWork()).count();
    long waiting = active.stream().filter(Session::needsWorker).count();
    return new Demand(running, waiting, running + waiting);
  }
}
