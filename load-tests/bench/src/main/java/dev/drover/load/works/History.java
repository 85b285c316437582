package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;
import static dev.drover.load.report.Samples.formatBytes;

import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Corpus;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.ToDoubleBiFunction;

/** What a long history costs, on a cluster with 10 GB of events beside one with 100 MB. */
public final class History implements Work {
  private static final int FEW_SESSIONS = 10;
  private static final int MANY_SESSIONS = 1000;
  private static final int SESSION_BYTES = 10_000_000;
  private static final int QUICK_SESSION_BYTES = 200_000;
  private static final double WITHIN = 1.5;

  /** A request of milliseconds is repeated in each run, and its mean counts. */
  private static final int REPEATS = 10;

  /** The two take turns, so that a machine that drifts is fair to both. */
  private record Contest(AgedCluster small, AgedCluster large, int runs, Report report) {
    /** The first run is not counted. Each run gets its number, which names a small session. */
    void compare(String what, ToDoubleBiFunction<AgedCluster, Integer> millis) {
      List<Double> ofSmall = new ArrayList<>();
      List<Double> ofLarge = new ArrayList<>();
      for (int run = 0; run <= runs; run++) {
        ofSmall.add(millis.applyAsDouble(small, run));
        ofLarge.add(millis.applyAsDouble(large, run));
      }
      Samples base = new Samples(ofSmall.subList(1, ofSmall.size()));
      Samples cost = new Samples(ofLarge.subList(1, ofLarge.size()));
      double ratio = cost.median() / base.median();
      report.row(
          titleOf(large, what),
          "%s: **%s×**".formatted(cost.in(" ms"), format(ratio)),
          "at %s: %s".formatted(formatBytes(small.rawBytes()), base.in(" ms")),
          "within " + WITHIN + "×",
          ratio <= WITHIN);
    }

    void time(String what, int repeats, ObjIntConsumer<AgedCluster> request) {
      compare(
          what,
          (cluster, run) -> {
            long began = System.nanoTime();
            for (int i = 0; i < repeats; i++) {
              request.accept(cluster, run);
            }
            return (System.nanoTime() - began) / 1e6 / repeats;
          });
    }
  }

  @Override
  public void run(Lab lab, Scale scale, Report report) throws SQLException {
    int sessionBytes = scale.equals(Scale.QUICK) ? QUICK_SESSION_BYTES : SESSION_BYTES;
    Corpus prose = Corpus.prose(2 * sessionBytes);
    Corpus buildLog = Corpus.buildLog(6 * sessionBytes);
    AgedCluster small = new AgedCluster(lab.own(new Lab()), scale.runs() + 1);
    small.fill(scale.of(FEW_SESSIONS), sessionBytes, prose, buildLog);
    AgedCluster large = new AgedCluster(lab, scale.runs() + 1);
    large.fill(scale.of(MANY_SESSIONS), sessionBytes, prose, buildLog);

    reportDisks(small, large, report);
    Contest contest = new Contest(small, large, scale.runs(), report);
    contest.time("fork of a small, old session", REPEATS, AgedCluster::fork);
    contest.time("its trace, with rejected records", REPEATS, AgedCluster::traceByHttp);
    contest.time("`drover trace` of it", 1, AgedCluster::traceByCommand);
    contest.time("its hand-off, and the next agent's turn", 1, AgedCluster::handOff);
    contest.compare(
        "a gateway with an empty disk is ready", (cluster, run) -> cluster.newGatewayMillis());
  }

  private static void reportDisks(AgedCluster small, AgedCluster large, Report report)
      throws SQLException {
    AgedCluster.Disk ofSmall = small.measureDiskAndRestart();
    AgedCluster.Disk ofLarge = large.measureDiskAndRestart();
    String beside = "at " + formatBytes(small.rawBytes()) + ": ";
    report.row(
        titleOf(large, "a gateway's disk, without its search index"),
        shareOf(large, ofLarge.rest()),
        beside + shareOf(small, ofSmall.rest()),
        "under 10%",
        ofLarge.rest() < large.rawBytes() / 10);
    report.row(
        titleOf(large, "its search index"),
        shareOf(large, ofLarge.searchIndex()),
        beside + shareOf(small, ofSmall.searchIndex()));
    report.row(
        titleOf(large, "the blob store"),
        shareOf(large, large.blobStoreBytes()),
        "Kafka, untrimmed: " + shareOf(large, large.kafkaBytes()));
  }

  private static String titleOf(AgedCluster cluster, String what) {
    return formatBytes(cluster.rawBytes()) + " of history: " + what;
  }

  private static String shareOf(AgedCluster cluster, long bytes) {
    return "%s, %s%%".formatted(formatBytes(bytes), format(100.0 * bytes / cluster.rawBytes()));
  }
}
