package dev.drover.load.works;

import dev.drover.load.peers.SandboxAgent;
import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Trial;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Many agents stream text as fast as they can, each to its client. */
public final class Updates implements Work {
  /** The rates of all agents together that are offered to the peer. 0 is a flood. */
  private static final List<Integer> OFFERS = List.of(50_000, 100_000, 200_000, 0);

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    int count = scale.of(50);
    List<Channel> peer = Stream.generate(new SandboxAgent(lab)::open).limit(count).toList();
    Sessions sessions = Sessions.open(new Drover(lab).serve("data"), Drover.ACP, count);
    int rate = bestRate(scale, peer);
    Race.run(
            scale,
            time -> sessions.play(Load.text(time)),
            time -> Trial.runLossy(Load.text(time).at(rate), peer))
        .compareRates(
            report,
            "updates",
            "ACP text updates, %d sessions".formatted(count),
            "sandbox-agent",
            3);
  }

  /** The peer has no back-pressure, so it may deliver more when it is offered less. */
  private static int bestRate(Scale scale, List<Channel> peer) {
    Map<Integer, Double> delivered = new HashMap<>();
    for (int offer : OFFERS) {
      int each = offer / peer.size();
      delivered.put(each, Trial.runLossy(Load.text(scale.run()).at(each), peer).perSecond());
    }
    return Collections.max(delivered.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
