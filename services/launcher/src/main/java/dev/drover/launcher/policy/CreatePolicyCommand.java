package dev.drover.launcher.policy;

import static java.util.Objects.requireNonNull;

import dev.drover.client.PoliciesClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saves a policy. */
@Command(
    name = "create",
    description =
        "Make or replace a policy. Its rules count in the order given, and the first that holds decides.")
final class CreatePolicyCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "The policy's id.")
  private String id = "";

  /** One of the three options. */
  static final class RuleOption {
    @Option(names = "--allow", paramLabel = "CEL", description = "Allow a call if this holds.")
    @Nullable String allow;

    @Option(
        names = "--ask",
        paramLabel = "CEL",
        description = "Leave a call to a person if this holds.")
    @Nullable String ask;

    @Option(names = "--deny", paramLabel = "CEL", description = "Deny a call if this holds.")
    @Nullable String deny;

    Policy.Rule rule() {
      if (allow != null) {
        return new Policy.Rule(null, allow, Policy.Effect.ALLOW, null);
      }
      return ask != null
          ? new Policy.Rule(null, ask, Policy.Effect.ASK, null)
          : new Policy.Rule(null, requireNonNull(deny), Policy.Effect.DENY, null);
    }
  }

  @ArgGroup(multiplicity = "0..*")
  private List<RuleOption> rules = new ArrayList<>();

  @Option(
      names = "--extends",
      paramLabel = "ID",
      description = "Append a copy of this policy's rules.")
  private @Nullable String base;

  @Option(
      names = "--otherwise",
      paramLabel = "EFFECT",
      description = "allow, ask (the default) or deny.")
  private Policy.@Nullable Effect otherwise;

  @Option(names = "--description", paramLabel = "TEXT", description = "What it is for.")
  private @Nullable String description;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    PoliciesClient policies = gatewayOptions.startedClient().policies();
    Optional<Policy> extended = Optional.ofNullable(base).map(policies::get);
    policies.save(
        new Policy(
            id,
            description,
            Stream.concat(
                    rules.stream().map(RuleOption::rule),
                    extended.stream().flatMap(policy -> policy.rules().stream()))
                .toList(),
            otherwise != null ? otherwise : extended.map(Policy::otherwise).orElse(null)));
    System.err.println("Saved. Use it with: drover run AGENT --approvals " + id);
    return 0;
  }
}
