package dev.drover.load.works;

import dev.drover.load.peers.BareKafka;
import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Stencil;
import dev.drover.load.stream.Trial;
import java.util.List;

/** Events that cannot be merged, from one agent to one client, beside the broker's own limit. */
public final class Events implements Work {
  /** Kafka's default. It fills the batches of a flood, and would add to each paced message. */
  private static final int FLOOD_LINGER_MILLIS = 5;

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    Drover drover = new Drover(lab);
    EventLog log = new EventLog(drover.broker());
    Sessions session = Sessions.open(drover.serve("data", log.kafka()), Drover.ACP, 1);
    session.play(Load.events(scale.run()).upTo(1));
    Stencil event = new Stencil(log.firstPlanOf(session.first()));
    List<Channel> peer = List.of(BareKafka.open(lab, log, event, FLOOD_LINGER_MILLIS));
    Race.run(
            scale,
            time -> session.play(Load.events(time)),
            time -> Trial.run(Load.events(time), peer))
        .compareRates(
            report,
            "events",
            "Unmergeable events of %d bytes, agent to client".formatted(event.bytes()),
            "bare Kafka",
            0.6);
  }
}
