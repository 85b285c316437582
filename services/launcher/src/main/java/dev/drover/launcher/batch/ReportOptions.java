package dev.drover.launcher.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.BatchesClient;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.jline.utils.Signals;
import picocli.CommandLine.Option;

/** Follows a batch, and prints its report in the form that the flags ask for. */
final class ReportOptions {
  /** What a shell expects of a program that SIGINT has ended. */
  private static final int INTERRUPTED = 130;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  @Option(names = "--csv", description = "Print the report as CSV.")
  private boolean csv;

  /** Fails on a mistake in the flags, before anything is started. */
  void check(boolean willReport) {
    if (json && csv) {
      throw new UsageException("Pass only one of --json and --csv.");
    }
    if (csv && !willReport) {
      throw new UsageException(
          "There is no report yet for --csv. Get it later: drover batches show ID --wait --csv");
    }
  }

  /** Reports on a batch that was set going, or only names it. Returns the exit code. */
  int finish(BatchesClient batches, BatchView batch, boolean wait) {
    if (wait) {
      return print(batches, await(batches, batch.id()), false);
    }
    System.out.println(json ? ControlEscapes.in(Json.text(batch)) : batch.id());
    System.err.println("To follow it: drover batches show " + batch.id() + " --wait");
    return 0;
  }

  /** Whatever ends the wait leaves the batch running, and says how to come back. */
  static BatchView await(BatchesClient batches, String id) {
    String goesOn =
        "The batch goes on. To follow it: drover batches show %1$s --wait%nTo end it: drover batches cancel %1$s"
            .formatted(id);
    Signals.register(
        "INT",
        () -> {
          System.err.println("\n" + goesOn);
          System.exit(INTERRUPTED);
        });
    try (Progress progress = progressOf(batches, id)) {
      return batches.await(id, progress);
    } catch (DroverException e) {
      if (ErrorCode.UNREACHABLE.matches(e)) {
        System.err.println(goesOn);
      }
      throw e;
    }
  }

  private static Progress progressOf(BatchesClient batches, String id) {
    return new Progress(
        System.err,
        Terminals.canRedraw(),
        InstantSource.system(),
        (status, limit) ->
            batches
                .get(id, Map.of("status", status.toString(), "limit", String.valueOf(limit)))
                .items());
  }

  /** Prints the report, with all items or only those that failed, and returns the exit code. */
  int print(BatchesClient batches, BatchView batch, boolean onlyFailed) {
    BatchItem.Status only = onlyFailed ? BatchItem.Status.FAILED : null;
    List<BatchItem> items =
        batch.items().stream().filter(item -> only == null || item.status() == only).toList();
    if (json) {
      System.out.println(ControlEscapes.in(Json.text(Records.with(batch, "items", items))));
    } else if (csv) {
      System.out.print(ControlEscapes.in(new String(batches.csv(batch.id(), only), UTF_8)));
    } else if (!items.isEmpty()) {
      ItemTable.of(batch, items).print();
    }
    System.out.flush();
    Summary.of(batch).forEach(System.err::println);
    return !batch.done() || Summary.succeeded(batch) ? 0 : 1;
  }
}
