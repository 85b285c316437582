package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How fast one gateway reads, folds and stores a log of many sessions: the limit of a cluster. A
 * gateway with no store is timed until it has stored the log, less the time of a start that has
 * nothing to read. The broker shares its machine.
 */
public final class Ingest implements Work {
  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    String kafka = drover.broker();
    Gateway origin = drover.serve("origin", kafka);
    int count = scale.of(50);
    Sessions.open(origin, Drover.ACP, count)
        .play(Load.events(Duration.ofMinutes(5)).upTo(scale.of(3_000_000) / count));
    long records = origin.recordsRead();
    origin.process.close();

    List<Double> rates = new ArrayList<>();
    for (int i = 0; i < scale.runs(); i++) {
      Duration reading = untilStored(drover.gateway("gateway" + i, kafka));
      Duration starting = untilStored(drover.gateway("gateway" + i, kafka));
      rates.add(records * 1000.0 / Math.max(1, reading.minus(starting).toMillis()));
    }
    report.row(
        "One gateway's ingest, %s events of %d sessions".formatted(format((double) records), count),
        new Samples(rates).in("/s"),
        "");
  }

  private static Duration untilStored(Gateway gateway) {
    gateway.get("/v1/sessions?limit=1");
    Duration took = gateway.process.age();
    gateway.process.close();
    return took;
  }
}
