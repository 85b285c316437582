package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Scale;
import dev.drover.load.rig.Waits;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Trial;
import dev.drover.model.SessionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The same work on one, two and four workers and gateways. Agents should divide among the workers
 * and clients among the gateways, while every gateway reads every record.
 */
public final class Division implements Work {
  private static final int RATE = 25;

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    Drover drover = new Drover(lab);
    String kafka = drover.broker();
    List<Program> workers = new ArrayList<>();
    List<Gateway> gateways = new ArrayList<>();
    for (int size : scale.divisor() == 1 ? List.of(1, 2, 4) : List.of(2)) {
      while (workers.size() < size) {
        workers.add(drover.worker("w" + workers.size(), kafka));
        gateways.add(drover.gateway("g" + gateways.size(), kafka));
      }
      for (Gateway gateway : gateways) {
        Waits.until("the workers to join", () -> gateway.client.workers().size() == size);
      }
      measure(lab, scale, workers, gateways, report);
    }
  }

  private static void measure(
      Lab lab, Scale scale, List<Program> workers, List<Gateway> gateways, Report report)
      throws Exception {
    Sessions sessions = Sessions.open(gateways.get(0), Drover.ACP, scale.of(40));
    List<Channel> watchers = new ArrayList<>();
    for (SessionId session : sessions.ids()) {
      for (int i = 0; i < scale.of(20); i++) {
        watchers.add(Channel.listening());
        gateways.get(i % gateways.size()).subscribe(session, 0, watchers.get(watchers.size() - 1));
      }
    }
    Race.Contender all = time -> sessions.play(Load.events(time).at(RATE), watchers);
    Race.warmUp(scale, all);

    Meters<Program> workerCpu = new Meters<>(workers, worker -> cpuOf(lab, worker));
    Meters<Gateway> gatewayCpu = new Meters<>(gateways, gateway -> cpuOf(lab, gateway.process));
    Meters<Gateway> records = new Meters<>(gateways, Gateway::recordsRead);
    Trial trial = all.run(scale.run().multipliedBy(scale.runs()));
    Map<String, Long> held =
        sessions.ids().stream()
            .map(id -> String.valueOf(sessions.gateway().client.session(id).worker()))
            .collect(Collectors.groupingBy(worker -> worker, Collectors.counting()));
    report.row(
        "%d of each service, %s messages"
            .formatted(workers.size(), format((double) trial.received())),
        "each worker: %s sessions, %s ms of CPU"
            .formatted(range(held.values()), range(workerCpu.since())),
        "each gateway: %s records read, %s subscriptions, %s ms of CPU"
            .formatted(
                range(records.since()),
                range(gateways.stream().map(Division::subscriptionsOf).toList()),
                range(gatewayCpu.since())));
    for (SessionId session : sessions.ids()) {
      sessions.gateway().client.stop(session);
    }
    for (Gateway gateway : gateways) {
      Waits.until("the sessions to stop", () -> subscriptionsOf(gateway) == 0);
    }
  }

  /** A counter of each of several things, from now on. */
  private static final class Meters<T> {
    private final Map<T, Long> start = new LinkedHashMap<>();
    private final Function<T, Long> counter;

    Meters(List<T> things, Function<T, Long> counter) {
      this.counter = counter;
      things.forEach(thing -> start.put(thing, counter.apply(thing)));
    }

    List<Long> since() {
      return start.entrySet().stream()
          .map(each -> counter.apply(each.getKey()) - each.getValue())
          .toList();
    }
  }

  private static long cpuOf(Lab lab, Program jvm) {
    return new Footprint(lab, jvm).cpu().toMillis();
  }

  private static long subscriptionsOf(Gateway gateway) {
    return gateway.get("/v1/info").required("subscriptions").asLong();
  }

  private static String range(Collection<Long> values) {
    String least = format(Collections.min(values).doubleValue());
    String most = format(Collections.max(values).doubleValue());
    return least.equals(most) ? least : least + "–" + most;
  }
}
