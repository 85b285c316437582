package dev.drover.load.works;

import dev.drover.load.report.Plots;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The runs of two contenders. They take turns, so that a machine that drifts is fair to both. */
record Race(List<Trial> first, List<Trial> second) {
  /** Plays a load for that long, and returns once its system is quiet again. */
  interface Contender {
    Trial run(Duration time) throws Exception;
  }

  /**
   * The second is a peer with little to compile, or the same system again, so it warms up sooner.
   */
  static Race run(Scale scale, Contender first, Contender second) throws Exception {
    warmUp(scale, first);
    warmUp(scale.warmUp().dividedBy(3), scale, second);
    Race race = new Race(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < scale.runs(); i++) {
      race.first.add(first.run(scale.run()));
      race.second.add(second.run(scale.run()));
    }
    return race;
  }

  /** In whole runs, so that the code for a run's start and end is compiled too. */
  static void warmUp(Scale scale, Contender contender) throws Exception {
    warmUp(scale.warmUp(), scale, contender);
  }

  private static void warmUp(Duration time, Scale scale, Contender contender) throws Exception {
    long end = System.nanoTime() + time.toNanos();
    do {
      contender.run(scale.run());
    } while (System.nanoTime() < end);
  }

  /** Drover is the first, and is to reach {@code factor} times the second's rate. */
  void compareRates(Report report, String plot, String work, String peer, double factor) {
    Samples ours = Samples.of(first, Trial::perSecond);
    Samples theirs = Samples.of(second, Trial::perSecond);
    double ratio = ours.median() / theirs.median();
    long lost = second.stream().mapToLong(Trial::lost).sum();
    long sent = lost + second.stream().mapToLong(Trial::received).sum();
    report.row(
        work,
        "%s: **%s×**".formatted(ours.in("/s"), Samples.format(ratio)),
        "%s %s%s"
            .formatted(
                peer,
                theirs.in("/s"),
                lost == 0 ? "" : ", losing " + Samples.format(100.0 * lost / sent) + "%"),
        Samples.format(factor) + "×",
        ratio >= factor);
    report.plot(
        plot, Plots.runs(work, List.of(Map.entry("Drover", ours), Map.entry(peer, theirs))));
  }

  static Samples millisAt(double percentile, List<Trial> runs) {
    return Samples.of(runs, run -> run.millisAt(percentile));
  }

  static Map.Entry<String, Histogram> tailOf(String name, List<Trial> runs) {
    Histogram all = Trial.newHistogram();
    runs.forEach(run -> all.add(run.latencies()));
    return Map.entry(name, all);
  }
}
