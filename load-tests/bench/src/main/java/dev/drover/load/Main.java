package dev.drover.load;

import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.works.Channels;
import dev.drover.load.works.Checkpoints;
import dev.drover.load.works.Clones;
import dev.drover.load.works.Division;
import dev.drover.load.works.Egress;
import dev.drover.load.works.Events;
import dev.drover.load.works.History;
import dev.drover.load.works.IdleSessions;
import dev.drover.load.works.Ingest;
import dev.drover.load.works.Latency;
import dev.drover.load.works.Lines;
import dev.drover.load.works.Processes;
import dev.drover.load.works.Replay;
import dev.drover.load.works.Serve;
import dev.drover.load.works.Soak;
import dev.drover.load.works.Turns;
import dev.drover.load.works.Updates;
import dev.drover.load.works.Watchers;
import dev.drover.load.works.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmark command. */
@Command(
    name = "load-tests/run",
    description =
        "Runs Drover and its peers on the same work. It fails if a work cannot run or a message is"
            + " lost, and never for a missed target.")
public final class Main implements Callable<Integer> {
  enum Name {
    LINES,
    UPDATES,
    EVENTS,
    LATENCY,
    REPLAY,
    WATCHERS,
    PROCESSES,
    IDLE,
    SERVE,
    INGEST,
    HISTORY,
    TURNS,
    DIVISION,
    CHECKPOINTS,
    CLONES,
    EGRESS,
    CHANNELS,
    SOAK;

    Work work() {
      return switch (this) {
        case LINES -> new Lines();
        case UPDATES -> new Updates();
        case EVENTS -> new Events();
        case LATENCY -> new Latency();
        case REPLAY -> new Replay();
        case WATCHERS -> new Watchers();
        case PROCESSES -> new Processes();
        case IDLE -> new IdleSessions();
        case SERVE -> new Serve();
        case INGEST -> new Ingest();
        case HISTORY -> new History();
        case TURNS -> new Turns();
        case DIVISION -> new Division();
        case CHECKPOINTS -> new Checkpoints();
        case CLONES -> new Clones();
        case EGRESS -> new Egress();
        case CHANNELS -> new Channels();
        case SOAK -> new Soak();
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Parameters(paramLabel = "WORK", description = "${COMPLETION-CANDIDATES} (default: all).")
  private List<Name> names = new ArrayList<>();

  @Option(names = "--quick", description = "Tiny runs, which only show that the harness works.")
  private boolean quick;

  @Option(
      names = "--divide",
      paramLabel = "N",
      description = "Divide the counts of sessions, clients and events by this.")
  private int divisor = 1;

  @Option(
      names = "--checkout",
      paramLabel = "DIR",
      description = "Measure the Drover of another checkout, or of an archive's bin directory.")
  private @Nullable Path checkout;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "For table.md and the plots (default: target/bench).")
  private Path out = Lab.ROOT.resolve("target/bench");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    if (divisor < 1) {
      System.err.println("--divide must be at least 1.");
      return 2;
    }
    if (checkout != null) {
      Drover.useCheckout(checkout);
    }
    Report report = new Report(out, machine());
    int status = 0;
    for (Name name : names.isEmpty() ? List.of(Name.values()) : names) {
      try (Lab lab = new Lab()) {
        name.work().run(lab, quick ? Scale.QUICK : Scale.FULL.dividedBy(divisor), report);
      } catch (Exception e) {
        status = 1;
        report.row(name.toString(), "did not run to its end", "");
        e.printStackTrace(System.err);
      }
    }
    return status;
  }

  private static String machine() throws IOException {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    return "%d cores of %s, JDK %s."
        .formatted(
            Runtime.getRuntime().availableProcessors(), processor, Runtime.version().feature());
  }
}
