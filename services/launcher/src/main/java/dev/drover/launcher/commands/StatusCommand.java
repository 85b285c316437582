package dev.drover.launcher.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Health;
import dev.drover.model.api.Identity;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.api.SessionView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Says whether the gateway is well, or how a session stands. */
@Command(
    name = "status",
    description = {
      "Say who you are, and list the gateway's problems. Exits with 1 if there are any.",
      "With an ID, show that session: what it waits for, its workspace, usage, budget, context, limits, jobs, grants and pull requests."
    })
public final class StatusCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "ID",
      description = "A session's id, or a unique start of it.")
  private @Nullable String session;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    if (session != null) {
      SessionView view = gatewayOptions.client().session(gatewayOptions.session(session));
      if (json) {
        System.out.println(Json.text(view));
      } else {
        SessionReport.print(view, pullRequestsOf(view));
      }
      return 0;
    }
    Health health = gatewayOptions.client().status();
    Identity me = gatewayOptions.client().me();
    if (json) {
      System.out.println(Json.text(((ObjectNode) Json.tree(health)).set("me", Json.tree(me))));
    } else {
      System.out.println(
          Text.printable(
              "You are %s, with the role %s, on %s at %s."
                  .formatted(me.user(), me.role(), health.gateway(), gatewayOptions.address())));
      health
          .problems()
          .forEach(trouble -> System.out.println("✗ " + Text.printable(trouble.detail())));
      if (health.problems().isEmpty()) {
        System.out.println("✓ It has Kafka, its blob store, room on its disk, and a worker.");
      }
      Optional.ofNullable(health.history()).ifPresent(history -> print(history, health));
    }
    return health.problems().isEmpty() ? 0 : 1;
  }

  /** A gateway of an earlier release has no such route. */
  private List<PullRequestView> pullRequestsOf(SessionView view) {
    try {
      return gatewayOptions.client().pullRequests(view.id());
    } catch (DroverException e) {
      if (ErrorCode.NOT_FOUND.matches(e)) {
        return List.of();
      }
      throw e;
    }
  }

  private static void print(Health.History history, Health health) {
    String reason = history.reason();
    long bytes = history.sealedBytes();
    boolean isSaid =
        health.problems().stream().anyMatch(trouble -> trouble.detail().equals(reason));
    System.out.printf(
        Locale.ROOT,
        "History: %s are sealed in the blob store, and %,d records are not yet.%s%n",
        bytes < 1e6
            ? String.format(Locale.ROOT, "%.1f kB", bytes / 1e3)
            : String.format(Locale.ROOT, "%,.1f MB", bytes / 1e6),
        history.unsealedRecords(),
        reason == null || isSaid ? "" : " Sealing waits. " + Text.printable(reason));
  }
}
