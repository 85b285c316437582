package dev.drover.launcher.policy;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.Text;
import dev.drover.model.api.Policy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tries a policy on a call. */
@Command(
    name = "try",
    description = "Print what a policy would decide about a tool call. Nothing runs.")
final class TryPolicyCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "The policy's id.")
  private String id = "";

  @Parameters(index = "1", arity = "0..1", paramLabel = "COMMAND", description = "A shell command.")
  private @Nullable String command;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "execute, read, edit, search, fetch or other.")
  private @Nullable String kind;

  @Option(names = "--name", paramLabel = "NAME", description = "The tool's name.")
  private @Nullable String name;

  @Option(names = "--path", paramLabel = "PATH", description = "A path that it acts on.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--agent", paramLabel = "ID", description = "The session's agent.")
  private @Nullable String agent;

  @Option(names = "--label", paramLabel = "KEY=VALUE", description = "A label of the session.")
  private Map<String, String> labels = new HashMap<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    Policy.Ruling ruling =
        gatewayOptions
            .startedClient()
            .policies()
            .attempt(id, new Policy.Trial(name, kind, command, paths, agent, labels));
    System.out.println(PoliciesCommand.nameOf(ruling.effect()));
    System.err.println(
        Text.printable("By " + ruling.by() + ". " + requireNonNullElse(ruling.message(), ""))
            .strip());
    return 0;
  }
}
