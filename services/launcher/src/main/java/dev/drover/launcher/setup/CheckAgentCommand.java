package dev.drover.launcher.setup;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentModule;
import dev.drover.agent.Catalog;
import dev.drover.agent.Feature;
import dev.drover.agent.Preflight;
import dev.drover.agent.process.Environment;
import dev.drover.conformance.Conformance;
import dev.drover.conformance.Finding;
import dev.drover.conformance.Subject;
import dev.drover.launcher.catalog.CatalogBuilder;
import dev.drover.launcher.program.UsageException;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.Config;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the conformance kit on an agent of this machine. */
@Command(
    name = "check",
    description = {
      "Try each feature that an agent declares. It needs no server, and uses neither a sandbox nor stored keys.",
      "This sends real prompts, which a real model charges for."
    })
final class CheckAgentCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "AGENT",
      description = "A built-in agent, or one from the configuration.")
  private String id = "";

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "A model to choose, for an agent that lists none.")
  private @Nullable String model;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CHECK",
      description = "Run only these checks.")
  private List<String> only = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The longest wait for any one thing (default: 2m; for a line agent, 10s).")
  private @Nullable Duration timeout;

  @Mixin private ServerOptions server = new ServerOptions();

  @Override
  public Integer call() throws IOException {
    Subject subject = subject();
    Path scratch = Files.createTempDirectory("drover-check");
    try {
      Conformance kit = new Conformance(subject, scratch);
      if (!kit.names().containsAll(only)) {
        throw new UsageException(
            "The checks of this agent are " + String.join(", ", kit.names()) + ".");
      }
      return run(kit) ? 0 : 1;
    } finally {
      Disk.delete(scratch);
    }
  }

  private Subject subject() {
    Config config = server.config();
    Catalog catalog = CatalogBuilder.catalog(config, server.remoteAgent());
    AgentModule module =
        catalog
            .find(id)
            .orElseThrow(
                () ->
                    ErrorCode.UNKNOWN_AGENT.exception(
                        "This machine's configuration has no agent '"
                            + id
                            + "'. Add it to drover.yaml. For an instance from 'agents create', check its type."));
    Map<String, String> environment =
        catalog.environmentOf(
            module.descriptor(), Environment.scrub(System.getenv(), config.secretVariables()));
    Preflight.check(module.descriptor(), environment);
    return new Subject(
        module,
        environment,
        model,
        requireNonNullElse(
            timeout, Duration.ofSeconds(module.descriptor().has(Feature.TURNS) ? 120 : 10)));
  }

  private boolean run(Conformance kit) {
    boolean passed = true;
    for (String name : only.isEmpty() ? kit.names() : only) {
      Finding finding = kit.run(name);
      System.out.println(
          "%-10s %-10s %s"
              .formatted(name, finding.status(), Text.oneLine(finding.detail(), 1200))
              .stripTrailing());
      passed &= finding.status() != Finding.Status.FAILED;
      if (!passed && name.equals(kit.names().get(0))) {
        // The others would all fail for the same reason.
        return false;
      }
    }
    if (!passed) {
      System.err.println(
          "If the agent lacks a feature, list only the others under its 'features'.");
    }
    return passed;
  }
}
