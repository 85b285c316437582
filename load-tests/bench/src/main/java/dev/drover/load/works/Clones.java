package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.peers.GitDaemon;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.model.event.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** How soon an agent starts in a clone of a large repository: the first time, and the second. */
public final class Clones implements Work {
  private static final int LINES_OF_A_FILE = 100;

  /** In seconds. */
  private record Run(double first, double second, double plainGit) {}

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    int files = scale.of(5_000);
    int commits = scale.of(50_000);
    GitDaemon git = GitDaemon.start(lab);
    git.create("large", files, LINES_OF_A_FILE, commits);
    Gateway gateway = new Drover(lab).serve("data");

    // Or the first session would also pay for a server that has run none.
    secondsToStart(gateway, git.create("small", 2, LINES_OF_A_FILE, 1));

    List<Run> runs = new ArrayList<>();
    for (int run = 0; run < scale.runs(); run++) {
      // To the worker, a new URL is a new repository.
      String url = git.alias("large", "large" + run);
      runs.add(
          new Run(secondsToStart(gateway, url), secondsToStart(gateway, url), gitClone(lab, url)));
    }
    Samples first = Samples.of(runs, Run::first);
    Samples second = Samples.of(runs, Run::second);
    double gain = first.median() / second.median();
    report.row(
        "A second clone session starts (%s files, %s commits, %s MB)"
            .formatted(format(files), format(commits), format(git.bytesOf("large") / 1e6)),
        "%s: **%s×** as fast".formatted(second.in(" s"), format(gain)),
        "the first %s; `git clone` %s"
            .formatted(first.in(" s"), Samples.of(runs, Run::plainGit).in(" s")),
        "5×",
        gain >= 5);
  }

  /** From the request for a session until its agent has changed a file of the repository. */
  private static double secondsToStart(Gateway gateway, String url) {
    Instant asked = Instant.now();
    try (ShellSession session = ShellSession.open(gateway, Workspace.cloneOf(url))) {
      return seconds(asked, session.run("test -s d0/f0; echo changed >>d0/f0").lastAct());
    }
  }

  private static double gitClone(Lab lab, String url) {
    Instant began = Instant.now();
    lab.shell("git clone -q \"$1\" clone", url);
    double seconds = seconds(began, Instant.now());
    lab.shell("rm -rf clone");
    return seconds;
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e9;
  }
}
