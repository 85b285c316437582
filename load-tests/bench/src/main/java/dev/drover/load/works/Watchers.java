package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Plots;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Trial;
import io.vertx.core.http.WebSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Many clients watch one session, each on a socket of its own. */
public final class Watchers implements Work {
  private static final int RATE = 50;

  /** More than the buffers between a gateway and a client that has stopped reading hold. */
  private static final int BACKLOG_EVENTS = 100_000;

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    Gateway gateway = new Drover(lab).serve("data");
    Sessions session = Sessions.open(gateway, Drover.ACP, 1);
    session.play(Load.events(Duration.ofMinutes(5)).upTo(scale.of(BACKLOG_EVENTS)));
    long now = gateway.settle(session.first()).lastSeq();
    int count = scale.of(2000);
    List<Channel> watchers = Stream.generate(Channel::listening).limit(count - 1).toList();
    watchers.forEach(watcher -> gateway.subscribe(session.first(), now, watcher));

    Race.Contender all = time -> session.play(Load.events(time).at(RATE), watchers);
    Race race =
        Race.run(
            scale,
            all,
            time -> {
              // It asks for the whole log and reads none of it, so its socket is full at once.
              WebSocket stalled =
                  gateway.subscribe(session.first(), 0, Channel.listening()).pause();
              Trial trial = all.run(time);
              stalled.close();
              return trial;
            });
    Samples plain = Race.millisAt(99, race.first());
    Samples stalled = Race.millisAt(99, race.second());
    String work = "50 events/s to %s watchers".formatted(format(count));
    report.row(
        work + ", p99",
        plain.in(" ms"),
        "with one stalled " + stalled.in(" ms"),
        "under 100 ms",
        Math.max(plain.median(), stalled.median()) < 100);
    report.plot(
        "watchers",
        Plots.tails(
            work,
            List.of(
                Race.tailOf("All read", race.first()), Race.tailOf("One stalled", race.second()))));
  }
}
