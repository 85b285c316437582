package dev.drover.launcher.setup;

import dev.drover.client.SetupClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.EachId;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.InstallRequest;
import dev.drover.model.api.Installation;
import dev.drover.model.internal.ErrorCode;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code install} and {@code update} have in common. */
final class InstallOptions {
  @Mixin private InstallWatch watch = new InstallWatch();

  @Option(names = "--version", paramLabel = "VERSION", description = "Exactly this version.")
  private @Nullable String version;

  @Option(
      names = "--least-version",
      paramLabel = "VERSION",
      description = "This version, or a later one.")
  private @Nullable String leastVersion;

  @Option(
      names = "--approve",
      paramLabel = "DIGEST",
      description = "Allow the commands of a remote entry, which were shown with this digest.")
  private @Nullable String approve;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  int run(boolean afresh) {
    if (watch.agents.size() > 1 && (version != null || leastVersion != null || approve != null)) {
      throw new UsageException(
          "--version, --least-version and --approve are for one agent. Run a command for each.");
    }
    SetupClient setup = gatewayOptions.startedClient().setup();
    EachId.runTogether(
        watch.agents,
        agent -> {
          Installation begun = begin(setup, agent, afresh);
          return () -> {
            if (watch.follow(setup, begun)) {
              System.err.println(
                  "See what it offers, or still needs, with: drover agents show " + agent);
            }
          };
        });
    return 0;
  }

  private Installation begin(SetupClient setup, String agent, boolean afresh) {
    Function<@Nullable String, Installation> request =
        approval -> {
          InstallRequest asked = new InstallRequest(watch.worker, version, leastVersion, approval);
          return afresh ? setup.update(agent, asked) : setup.install(agent, asked);
        };
    try {
      return request.apply(approve);
    } catch (DroverException e) {
      if (!ErrorCode.APPROVAL_REQUIRED.matches(e)) {
        throw e;
      }
      return request.apply(approval(setup, agent).orElseThrow(() -> e));
    }
  }

  private Optional<String> approval(SetupClient setup, String agent) {
    return setup.search(agent).agents().stream()
        .filter(entry -> entry.id().equals(agent) && entry.approval() != null)
        .findFirst()
        .map(
            entry -> {
              System.err.printf(
                  "This agent comes from the remote registry. Workers would run:%n  %s%n  %s%n",
                  Text.printable(String.valueOf(entry.install())),
                  Text.printable(String.valueOf(entry.launch())));
              if (!UserInput.confirms("Allow that?")) {
                throw ErrorCode.APPROVAL_REQUIRED.exception(
                    "Nothing was installed. To allow it, add: --approve " + entry.approval());
              }
              return entry.approval();
            });
  }
}
