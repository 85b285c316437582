package dev.drover.load.works;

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
  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    List<Channel> peer = List.of(Websocketd.open(lab));
    Sessions session = Sessions.open(new Drover(lab).serve("data"), Drover.LINES, 1);
    Race.run(
            scale,
            time -> session.play(Load.lines(time)),
            time -> Trial.run(Load.lines(time), peer))
        .compareRates(
            report, "lines", "100-byte lines, one process to one client", "websocketd", 10);
  }
}
