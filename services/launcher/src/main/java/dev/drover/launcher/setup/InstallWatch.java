package dev.drover.launcher.setup;

import dev.drover.client.SetupClient;
import dev.drover.model.Text;
import dev.drover.model.api.Installation;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Names agents and their workers, and follows the workers until they are done. */
final class InstallWatch {
  private static final Duration POLL = Duration.ofMillis(300);

  @Parameters(
      arity = "1..*",
      paramLabel = "AGENT",
      description = "An agent that 'drover agents search' lists.")
  List<String> agents = new ArrayList<>();

  @Option(
      names = "--worker",
      paramLabel = "ID",
      description = "Only on this worker (default: all, also those that join later).")
  @Nullable String worker;

  @Option(names = "--detach", description = "Return at once.")
  private boolean detach;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait (default: 20m). The workers go on regardless.")
  private Duration timeout = Duration.ofMinutes(20);

  /** Returns whether it is known to be done everywhere. Throws if it has failed anywhere. */
  boolean follow(SetupClient setup, Installation begun) throws InterruptedException {
    String prefix = agents.size() > 1 ? begun.agent() + " on " : "";
    long deadline = System.nanoTime() + timeout.toNanos();
    Set<Installation.OnWorker> shown = Set.of();
    Installation now = begun;
    while (!now.done() && !detach) {
      if (System.nanoTime() > deadline) {
        throw ErrorCode.TIMEOUT.exception(
            "The workers are still at it. Repeat the command to go on waiting.");
      }
      for (Installation.OnWorker state : now.workers()) {
        if (!shown.contains(state)) {
          System.err.println(prefix + describe(state));
        }
      }
      shown = Set.copyOf(now.workers());
      Thread.sleep(POLL.toMillis());
      now = setup.installation(begun.agent(), worker);
    }
    now.workers().forEach(state -> System.out.println(prefix + describe(state)));
    long failed =
        now.workers().stream().filter(state -> state.state() == Installation.State.FAILED).count();
    if (failed > 0) {
      throw ErrorCode.INSTALL_FAILED.exception(
          "It failed on " + failed + " worker(s), which will try again by themselves.");
    }
    if (now.workers().isEmpty()) {
      System.err.println("No worker is live. Each does it when it joins.");
    }
    return now.done();
  }

  private static String describe(Installation.OnWorker state) {
    return Text.oneLine(
        state.id()
            + ": "
            + state.state().name().toLowerCase(Locale.ROOT)
            + (state.version() == null ? "" : " " + state.version())
            + (state.detail() == null ? "" : ". " + state.detail()),
        600);
  }
}
