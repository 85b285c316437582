package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Plots;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Trial;
import dev.drover.model.SessionId;
import io.vertx.core.http.WebSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jfree.data.xy.XYSeries;

/**
 * Steady work on {@code serve} for a long time. In each round, lasting sessions stream text to
 * their clients, while new ones are made, watched, run, stopped and deleted.
 */
public final class Soak implements Work {
  private static final int RATE = 50;
  private static final int READINGS = 60;

  private record Gauge(XYSeries readings, LongSupplier value) {
    Gauge(String name, LongSupplier value) {
      this(new XYSeries(name), value);
    }

    /** The median of one third of the run. The first third is the warm-up. */
    double inThird(int third) {
      int count = readings.getItemCount();
      int from = third * count / 3;
      int to = Math.max(from + 1, (third + 1) * count / 3);
      return Samples.of(
              IntStream.range(from, to).boxed().toList(), i -> readings.getY(i).doubleValue())
          .median();
    }
  }

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Gateway gateway = new Drover(lab).serve("data");
    Footprint server = new Footprint(lab, gateway.process);
    List<Gauge> gauges =
        List.of(
            new Gauge("resident MiB", () -> server.resident() / 1024),
            new Gauge("live heap in MiB", () -> server.liveHeap() / 1024),
            new Gauge("threads", server::threads),
            new Gauge("file descriptors", server::descriptors));
    Sessions lasting = Sessions.open(gateway, Drover.ACP, scale.of(20));
    long messages = 0;
    int passing = 0;
    long began = System.nanoTime();
    for (long elapsed = 0, due = 0;
        elapsed < scale.soak().toNanos();
        elapsed = System.nanoTime() - began) {
      messages += round(scale, lasting, scale.of(5));
      passing += scale.of(5);
      if (elapsed >= due) {
        due += scale.soak().toNanos() / READINGS;
        double minutes = (System.nanoTime() - began) / 60e9;
        gauges.forEach(gauge -> gauge.readings().add(minutes, (double) gauge.value().getAsLong()));
      }
    }

    String work =
        "Soak of %d min, %s messages and %s sessions"
            .formatted(scale.soak().toMinutes(), format((double) messages), format(passing));
    for (Gauge gauge : gauges) {
      report.row(
          work + ": " + gauge.readings().getKey(),
          "last third " + format(gauge.inThird(2)),
          "middle third " + format(gauge.inThird(1)),
          "flat, within 10%",
          gauge.inThird(2) <= 1.1 * gauge.inThird(1));
    }
    report.plot("soak", Plots.overTime(work, gauges.stream().map(Gauge::readings).toList()));
  }

  private static long round(Scale scale, Sessions lasting, int passing) {
    Gateway gateway = lasting.gateway();
    Map<SessionId, WebSocket> sockets = new LinkedHashMap<>();
    List<Channel> channels = new ArrayList<>();
    for (int i = 0; i < passing; i++) {
      SessionId session = gateway.create(Drover.ACP);
      channels.add(new Channel(load -> gateway.client.prompt(session, load.prompt())));
      sockets.put(session, gateway.subscribe(session, 0, channels.get(i)));
    }
    Trial trial = lasting.play(Load.text(scale.run()).at(RATE), channels);
    sockets.forEach(
        (session, socket) -> {
          socket.close();
          gateway.client.delete(session);
        });
    return trial.received();
  }
}
