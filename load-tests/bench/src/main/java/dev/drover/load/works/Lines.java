package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.peers.Websocketd;
import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Trial;
import java.util.List;

/** One process prints as fast as it can, to one client. */
public final class Lines implements Work {
  private static final String WORK = "100-byte lines, one process to one client";

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    List<Channel> peer = List.of(Websocketd.open(lab));
    Sessions session = Sessions.open(new Drover(lab).serve("data"), Drover.LINES, 1);
    Race.Contender ours = time -> session.play(Load.lines(time));
    Race.Contender theirs = time -> Trial.run(Load.lines(time), peer);
    // Drover goes first, so the client is as cold as the server.
    double firstOfOurs = ours.run(scale.run()).perSecond();
    double firstOfTheirs = theirs.run(scale.run()).perSecond();
    Race.run(scale, ours, theirs).compareRates(report, "lines", WORK, "websocketd", 10);
    report.row(
        WORK + ": the first run after a start",
        "%s/s: **%s×**".formatted(format(firstOfOurs), format(firstOfOurs / firstOfTheirs)),
        "websocketd %s/s".formatted(format(firstOfTheirs)));
  }
}
