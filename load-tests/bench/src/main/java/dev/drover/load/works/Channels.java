package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.client.EventFeed;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.rig.Waits;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/** A keystroke's echo, and what a download through a port costs the services and other sessions. */
public final class Channels implements Work {
  private static final Duration BETWEEN_KEYS = Duration.ofMillis(10);
  private static final int KEYS_FOR_A_TURN = 20;
  private static final double ECHO_TARGET_MILLIS = 20;

  /** What two other sessions feel, in nanoseconds. */
  private record Delays(Histogram echoes, Histogram turns) {
    double echo(double percentile) {
      return echoes.getValueAtPercentile(percentile) / 1e6;
    }

    double turn() {
      return turns.getValueAtPercentile(50) / 1e6;
    }
  }

  private record Run(Delays quiet, Delays loaded, double speed) {}

  /** In MiB. */
  private record Memory(double resident, double heap, double forwarder) {
    static Memory of(Footprint services, Footprint forwarder) {
      return new Memory(
          services.resident() / 1024.0,
          services.liveHeap() / 1024.0,
          forwarder.resident() / 1024.0);
    }

    boolean isNear(Memory before) {
      return resident <= 1.1 * before.resident
          && heap <= 1.1 * before.heap
          && forwarder <= 1.1 * before.forwarder;
    }

    String describe() {
      return "gateway and worker %s MiB resident, %s live heap; `drover forward` %s"
          .formatted(format(resident), format(heap), format(forwarder));
    }
  }

  /** One session is typed into, and another runs short turns. */
  private record Bystanders(Typist typist, Gateway gateway, SessionId agent, EventFeed feed) {
    Delays measureFor(Duration time) throws InterruptedException {
      long end = System.nanoTime() + time.toNanos();
      return measureUntil(() -> System.nanoTime() > end);
    }

    Delays measureUntil(BooleanSupplier over) throws InterruptedException {
      Delays delays = new Delays(new Histogram(3), new Histogram(3));
      int keys = 0;
      do {
        if (keys++ % KEYS_FOR_A_TURN == 0) {
          long began = System.nanoTime();
          runTurn();
          delays.turns().recordValue(System.nanoTime() - began);
        }
        Waits.idle(BETWEEN_KEYS);
        long began = System.nanoTime();
        typist.press();
        delays.echoes().recordValue(System.nanoTime() - began);
      } while (!over.getAsBoolean());
      return delays;
    }

    private void runTurn() {
      gateway.client.prompt(agent, "hello");
      while (true) {
        Payload event = feed.next().orElseThrow().data();
        if (event instanceof TurnCompleted end) {
          if (end.status() != TurnStatus.SUCCEEDED) {
            throw new IllegalStateException("A turn failed: " + end);
          }
          return;
        }
      }
    }
  }

  @Override
  public void run(Lab lab, Scale scale, Report report) throws InterruptedException {
    Map<String, Object> sandbox =
        Map.of("kind", "bubblewrap", "egress", Map.of("allow", List.of()));
    Drover drover = new Drover(lab, Map.of("sandbox", sandbox), Map.of());
    Gateway gateway = drover.serve("data", drover.broker());
    ForwardedServer server = new ForwardedServer(lab, drover, gateway, gateway.create(Drover.ECHO));
    SessionId agent = gateway.create(Drover.ECHO);
    Bystanders others =
        new Bystanders(
            lab.own(Typist.in(gateway, gateway.create(Drover.ECHO))),
            gateway,
            agent,
            lab.own(gateway.client.follow(agent, 0)));
    Footprint services = new Footprint(lab, gateway.process);
    Footprint forwarder = new Footprint(lab, server.forward);
    int mebibytes = scale.of(512);

    server.download(2 * mebibytes);
    others.measureFor(scale.warmUp());
    Memory before = Memory.of(services, forwarder);
    List<Run> runs = new ArrayList<>();
    for (int run = 0; run < scale.runs(); run++) {
      Delays quiet = others.measureFor(scale.run());
      CompletableFuture<Double> speed =
          CompletableFuture.supplyAsync(() -> server.download(mebibytes));
      runs.add(new Run(quiet, others.measureUntil(speed::isDone), speed.join()));
    }
    CompletableFuture<Memory> stalled = new CompletableFuture<>();
    server.download(
        mebibytes,
        () -> {
          Waits.idle(scale.run().multipliedBy(3));
          stalled.complete(Memory.of(services, forwarder));
        });

    reportDelays(report, runs, mebibytes);
    report.row(
        "Memory after %s MiB more, while a client has stopped reading"
            .formatted(format(scale.runs() * mebibytes)),
        stalled.join().describe(),
        "after the first %s MiB: %s".formatted(format(2 * mebibytes), before.describe()),
        "flat, within 10%",
        stalled.join().isNear(before));
  }

  private static void reportDelays(Report report, List<Run> runs, int mebibytes) {
    Samples quiet = Samples.of(runs, run -> run.quiet().echo(50));
    report.row(
        "A keystroke's echo, p50",
        quiet.in(" ms"),
        "p99 " + millis(runs, run -> run.quiet().echo(99)),
        "within 20 ms",
        quiet.median() <= ECHO_TARGET_MILLIS);
    report.row(
        "A download of %d MiB through `drover forward`".formatted(mebibytes),
        Samples.of(runs, Run::speed).in(" MB/s"),
        "");
    Samples loaded = Samples.of(runs, run -> run.loaded().echo(50));
    report.row(
        "Another session's echo meanwhile, p50",
        loaded.in(" ms"),
        "p99 " + millis(runs, run -> run.loaded().echo(99)),
        "within 20 ms",
        loaded.median() <= ECHO_TARGET_MILLIS);
    report.row(
        "Another session's short turn meanwhile, p50",
        "%s: **%s×**"
            .formatted(
                millis(runs, run -> run.loaded().turn()),
                format(Samples.of(runs, run -> run.loaded().turn() / run.quiet().turn()).median())),
        "with no download " + millis(runs, run -> run.quiet().turn()));
  }

  private static String millis(List<Run> runs, ToDoubleFunction<Run> figure) {
    return Samples.of(runs, figure).in(" ms");
  }
}
