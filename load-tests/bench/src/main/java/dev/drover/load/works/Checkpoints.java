package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.peers.GitDaemon;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Scale;
import dev.drover.model.event.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** What the checkpoint at a small turn's end costs in a large workspace, in time and in bytes. */
public final class Checkpoints implements Work {
  private static final int LINES_OF_A_FILE = 10;

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    Bench bench = new Bench(lab, scale, report, drover, drover.serve("data"));
    GitDaemon git = GitDaemon.start(lab);

    // This comes first, as its many turns also warm the server up.
    bench.tinyTurns();

    int tracked = scale.of(50_000);
    bench.smallTurns(
        format(tracked) + " tracked files", git.create("large", tracked, LINES_OF_A_FILE, 1), "");

    int directories = scale.of(200);
    bench.smallTurns(
        format(directories * 100) + " untracked files",
        git.create("small", 100, LINES_OF_A_FILE, 1),
        """
        for d in $(seq %d); do
          mkdir -p new/$d
          head -c 30000 /dev/urandom | base64 -w 40 | split -l %d - new/$d/
        done
        """
            .formatted(directories, LINES_OF_A_FILE));
  }

  /** One turn, and {@code git status} right after it. */
  private record Cost(double millis, double kilobytes, double status, double statusOfAll) {}

  private record Bench(Lab lab, Scale scale, Report report, Drover drover, Gateway gateway) {
    void tinyTurns() {
      int files = scale.of(200);
      int turns = scale.of(330);
      long before = drover.storedBytes();
      try (ShellSession session = ShellSession.open(gateway, Workspace.SCRATCH)) {
        session.run(
            "for f in $(seq %d); do head -c 100000 /dev/urandom >$f; done".formatted(files));
        for (int turn = 0; turn < turns; turn++) {
          session.run("echo %d >>notes".formatted(turn));
        }
      }
      double megabytes = (drover.storedBytes() - before) / 1e6;
      report.row(
          "%d tiny turns on a workspace of %s MB: stored".formatted(turns, format(files / 10.0)),
          format(megabytes) + " MB",
          "",
          "under 30 MB",
          megabytes < 30);
    }

    void smallTurns(String files, String url, String firstScript) {
      try (ShellSession session = ShellSession.open(gateway, Workspace.cloneOf(url))) {
        Cost first = cost(session, firstScript + change(0));
        report.row(
            files + ": the first turn",
            "ends in %s ms, stores %s kB".formatted(format(first.millis), format(first.kilobytes)),
            "");

        // The first git status after a checkout writes the whole index again.
        costs(session, scale.runs(), Bench::change);
        List<Cost> costs = costs(session, 8 * scale.runs(), Bench::change);
        Samples end = Samples.of(costs, Cost::millis);
        Samples status = Samples.of(costs, Cost::status);
        Samples stored = Samples.of(costs, Cost::kilobytes);
        report.row(
            files + ": a turn that changes one ends in",
            end.in(" ms"),
            "`git status` %s; with `-uall` %s"
                .formatted(status.in(" ms"), Samples.of(costs, Cost::statusOfAll).in(" ms")),
            "2× `git status` + 100 ms",
            end.median() <= 2 * status.median() + 100);
        report.row(files + ": it stores", stored.in(" kB"), "", "under 50 kB", stored.most() < 50);

        String commit = "; git -c user.name=B -c user.email=b@example.com commit -qam Change";
        List<Cost> commits = costs(session, 2 * scale.runs(), turn -> change(turn) + commit);
        report.row(
            files + ": a turn that also commits",
            "ends in %s, stores %s"
                .formatted(
                    Samples.of(commits, Cost::millis).in(" ms"),
                    Samples.of(commits, Cost::kilobytes).in(" kB")),
            "");
      }
    }

    private static String change(int turn) {
      return "echo changed >>d0/f" + turn;
    }

    private List<Cost> costs(ShellSession session, int turns, IntFunction<String> script) {
      List<Cost> costs = new ArrayList<>();
      for (int turn = 0; turn < turns; turn++) {
        costs.add(cost(session, script.apply(turn)));
      }
      return costs;
    }

    private Cost cost(ShellSession session, String script) {
      long before = drover.storedBytes();
      ShellSession.Turn turn = session.run(script);
      return new Cost(
          turn.endMillis(),
          (drover.storedBytes() - before) / 1e3,
          statusMillis(turn.directory(), "-unormal"),
          statusMillis(turn.directory(), "-uall"));
    }

    private double statusMillis(String directory, String untracked) {
      Program status = lab.start(Map.of(), List.of("git", "-C", directory, "status", untracked));
      status.finish();
      return status.age().toNanos() / 1e6;
    }
  }
}
