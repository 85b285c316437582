package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.peers.JetStream;
import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Stencil;
import dev.drover.load.stream.Tally;
import dev.drover.load.stream.Trial;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A client reads a long session from its start. */
public final class Replay implements Work {
  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    JetStream peer = new JetStream(lab);
    Drover drover = new Drover(lab);
    EventLog log = new EventLog(drover.broker());
    Gateway gateway = drover.serve("data", log.kafka());
    Sessions session = Sessions.open(gateway, Drover.ACP, 1);
    Load history = Load.events(Duration.ofMinutes(5)).upTo(scale.of(1_000_000));
    session.play(history);
    peer.fill(history, new Stencil(log.firstPlanOf(session.first())));
    Race.run(
            scale,
            time ->
                replay(history, channel -> gateway.subscribe(session.first(), 0, channel)::close),
            time -> replay(history, peer::replay))
        .compareRates(
            report,
            "replay",
            "Replay of %s events to one client".formatted(format((double) history.count())),
            "JetStream",
            1);
  }

  private interface Source {
    /** Returns what ends the replay. */
    Runnable feed(Channel channel) throws Exception;
  }

  private static Trial replay(Load history, Source source) throws Exception {
    Channel channel = Channel.listening();
    Tally tally = new Tally(history, Trial.newHistogram());
    channel.expect(tally);
    long began = System.nanoTime();
    Runnable end = source.feed(channel);
    Tally.Count count = tally.count().get(history.millis(), TimeUnit.MILLISECONDS);
    end.run();
    if (count.received() != history.count()) {
      throw new IllegalStateException("A replay gave " + count.received() + " messages.");
    }
    return new Trial(
        count.received(), 0, Duration.ofNanos(count.endedAt() - began), Trial.newHistogram());
  }
}
