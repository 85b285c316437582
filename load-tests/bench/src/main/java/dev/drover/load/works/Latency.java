package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.peers.BareKafka;
import dev.drover.load.report.Plots;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Stencil;
import dev.drover.load.stream.Trial;
import java.util.List;

/** From the moment that an agent's write is due to a client's read, at a steady rate. */
public final class Latency implements Work {
  private static final int RATE = 5000;

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    Drover drover = new Drover(lab);
    EventLog log = new EventLog(drover.broker());
    Sessions session = Sessions.open(drover.serve("data", log.kafka()), Drover.ACP, 1);
    session.play(Load.events(scale.run()).upTo(1));
    List<Channel> peer =
        List.of(BareKafka.open(lab, log, new Stencil(log.firstPlanOf(session.first())), 0));
    Race.Contender ours = time -> session.play(Load.events(time).at(RATE));
    Race.Contender theirs = time -> Trial.run(Load.events(time).at(RATE), peer);
    // Both have a Kafka client to compile, whose code for a request runs seldom.
    Race.warmUp(scale, theirs);
    Race race = Race.run(scale, ours, theirs);
    compare(report, race, 50, 1.5);
    compare(report, race, 99, 2);
    report.plot(
        "latency",
        Plots.tails(
            "Write to read, at 5,000 events a second",
            List.of(
                Race.tailOf("Drover", race.first()), Race.tailOf("bare Kafka", race.second()))));
  }

  private static void compare(Report report, Race race, int percentile, double factor) {
    Samples ours = Race.millisAt(percentile, race.first());
    Samples theirs = Race.millisAt(percentile, race.second());
    double ratio = ours.median() / theirs.median();
    report.row(
        "Write to read at 5,000 events/s, p" + percentile,
        "%s: **%s×**".formatted(ours.in(" ms"), format(ratio)),
        "bare Kafka " + theirs.in(" ms"),
        "within " + format(factor) + "×",
        ratio <= factor);
  }
}
