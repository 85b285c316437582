package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Scale;
import dev.drover.load.rig.Waits;
import dev.drover.load.stream.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Drover on a laptop: how soon it is ready, what it costs at rest, and one command against it. */
public final class Serve implements Work {
  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    List<Duration> fresh = new ArrayList<>();
    List<Duration> stopped = new ArrayList<>();
    List<Duration> killed = new ArrayList<>();
    for (int i = 0; i < scale.runs(); i++) {
      fresh.add(startAndEnd(drover.serve("data" + i), Program::close));
      stopped.add(startAndEnd(drover.serve("data" + i), Program::kill));
      killed.add(startAndEnd(drover.serve("data" + i), Program::close));
    }
    report.row(
        "`serve` is ready, after a stop",
        seconds(stopped).in(" s"),
        "on new data %s; after `kill -9` %s"
            .formatted(seconds(fresh).in(" s"), seconds(killed).in(" s")),
        "3 s",
        Stream.of(fresh, stopped, killed).allMatch(starts -> seconds(starts).median() <= 3));

    Gateway gateway = drover.serve("data0");
    Sessions.open(gateway, Drover.ACP, scale.of(10)).play(Load.text(scale.run()).at(50));
    rest(scale, new Footprint(lab, gateway.process), report);
    Samples command = Samples.take(4 * scale.runs(), () -> listMillis(drover));
    report.row("`drover sessions`", command.in(" ms"), "", "under 300 ms", command.median() < 300);
  }

  private static void rest(Scale scale, Footprint server, Report report) {
    Waits.idle(scale.warmUp());
    // At full scale each reading spans a whole round of rest, with its heartbeats.
    Duration time = scale.run().multipliedBy(10);
    Samples percent =
        Samples.take(
            scale.runs(),
            () -> {
              Duration before = server.cpu();
              Waits.idle(time);
              return 100.0 * server.cpu().minus(before).toMillis() / time.toMillis();
            });
    double resident = server.resident() / 1024.0;
    String work = "`serve` at rest, after ten sessions: ";
    report.row(work + "memory", format(resident) + " MiB", "", "under 400 MiB", resident < 400);
    report.row(work + "of a core", percent.in("%"), "", "under 1%", percent.median() < 1);
  }

  private static double listMillis(Drover drover) {
    Program command = drover.start("sessions", "--data", "data0");
    if (!command.finish().contains(Drover.ACP)) {
      throw new IllegalStateException("'drover sessions' listed no session.");
    }
    return command.age().toNanos() / 1e6;
  }

  private static Duration startAndEnd(Gateway gateway, Consumer<Program> end) {
    end.accept(gateway.process);
    return gateway.startUp;
  }

  private static Samples seconds(List<Duration> starts) {
    return Samples.of(starts, start -> start.toMillis() / 1000.0);
  }
}
