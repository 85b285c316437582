package dev.drover.launcher.commands;

import dev.drover.launcher.program.EachId;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.DrainPreview;
import dev.drover.model.api.WorkerView;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Empties workers. */
@Command(
    name = "drain",
    description =
        "Give a worker no more sessions, until 'undrain' or its restart. Each of its sessions leaves as its turn ends, and waits if no other worker can take it.")
final class DrainCommand implements Callable<Integer> {
  private static final Duration POLL = Duration.ofMillis(200);

  @Parameters(
      arity = "1..*",
      paramLabel = "ID",
      description = "A worker that 'drover workers' lists.")
  private List<String> ids = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait until it is empty (default: 1h). It drains on regardless.")
  private Duration timeout = Duration.ofHours(1);

  @Option(
      names = "--dry-run",
      description =
          "Only print the warnings. Exits with 1 if sessions would be left with no worker.")
  private boolean dryRun;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    if (dryRun) {
      if (ids.size() > 1) {
        throw new UsageException(
            "--dry-run takes one worker, as each drain changes what the next would do.");
      }
      DrainPreview preview = gatewayOptions.client().previewDrain(ids.get(0));
      warn(preview);
      System.err.println("Nothing was drained.");
      return preview.last() || preview.stranded() > 0 ? 1 : 0;
    }
    long deadline = System.nanoTime() + timeout.toNanos();
    // All begin together, or a session could move to a worker that is drained next.
    EachId.runTogether(
        ids,
        id -> {
          Optional<DrainPreview> preview = preview(id);
          preview.ifPresent(DrainCommand::warn);
          gatewayOptions.client().drain(id);
          if (preview.filter(it -> it.reversible() && !it.warnings().isEmpty()).isPresent()) {
            System.err.println("To undo the drain: drover workers undrain " + id);
          }
          return () -> awaitEmpty(id, deadline);
        });
    return 0;
  }

  /** Empty from a gateway of an earlier release, which can still drain. */
  private Optional<DrainPreview> preview(String id) {
    try {
      return Optional.of(gatewayOptions.client().previewDrain(id));
    } catch (DroverException e) {
      if (ErrorCode.UPGRADE_REQUIRED.matches(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static void warn(DrainPreview preview) {
    preview
        .warnings()
        .forEach(warning -> System.err.println("Warning: " + Text.printable(warning)));
  }

  private void awaitEmpty(String id, long deadline) throws InterruptedException {
    int said = 0;
    // Another gateway behind the same address may hear of the drain a moment later.
    long seenDraining = -1;
    for (WorkerView now = find(id); now != null && now.sessions() > 0; now = find(id)) {
      if (now.draining()) {
        seenDraining = now.incarnation();
      } else if (now.incarnation() == seenDraining) {
        throw ErrorCode.CONFLICT.exception("Someone has undone the drain of worker " + id + ".");
      }
      if (System.nanoTime() > deadline) {
        throw ErrorCode.TIMEOUT.exception(
            "Worker %s still has %d session(s). Wait, or interrupt them."
                .formatted(id, now.sessions()));
      }
      if (now.sessions() != said) {
        said = now.sessions();
        System.err.println("Waiting for " + said + " session(s).");
      }
      Thread.sleep(POLL.toMillis());
    }
    System.err.println("Worker " + id + " is drained.");
  }

  private @Nullable WorkerView find(String id) {
    return gatewayOptions.client().workers().stream()
        .filter(worker -> worker.id().equals(id))
        .findFirst()
        .orElse(null);
  }
}
