package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Budget;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Workspace;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The fields of a new session, as flags. */
public final class NewSessionOptions {
  @Mixin private WorkspaceOptions workspaceOptions = new WorkspaceOptions();

  @Mixin private StartOptions start = new StartOptions();

  @Option(
      names = "--approvals",
      paramLabel = "POLICY",
      description =
          "ask, allow, deny, or one of 'drover policies'. By default what nobody is there to answer is denied.")
  private @Nullable String approvals;

  @Option(
      names = "--approval-timeout",
      paramLabel = "TIME",
      description = "Deny what nobody has answered after this long, such as 2h.")
  private @Nullable Duration approvalTimeout;

  @Mixin private BudgetOptions budget = new BudgetOptions();

  @Option(
      names = "--team",
      paramLabel = "ID",
      description = "Which of your teams pays, if you are in several.")
  private @Nullable String team;

  @Option(names = "--mode", paramLabel = "NAME", description = "The agent's mode.")
  private @Nullable String mode;

  @Option(names = "--reasoning", paramLabel = "LEVEL", description = "How hard the model thinks.")
  private @Nullable String reasoning;

  @Option(names = "--title", paramLabel = "TEXT", description = "The session's name in lists.")
  private @Nullable String title;

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "Metadata to find the session by.")
  private Map<String, String> labels = new HashMap<>();

  @Option(
      names = "--on-lost",
      paramLabel = "POLICY",
      description =
          "wait, or continue: send a follow-up prompt after a turn is lost with its worker.")
  private @Nullable OnLost onLost;

  @Mixin private CheckOptions verify = new CheckOptions();

  @Mixin private RecoveryOptions recovery = new RecoveryOptions();

  @Mixin private DelegationOptions delegation = new DelegationOptions();

  @Mixin private Attachments attachments = new Attachments();

  public boolean namesApprovals() {
    return approvals != null;
  }

  /** Fails on a mistake in the flags, before anything is started. */
  public void check(GatewayOptions gatewayOptions) {
    workspaceOptions.workspace(gatewayOptions);
    budget.over(Budget.NONE);
    delegation.limits();
    recovery.over(null);
    verify.over(null);
  }

  /** Uploads the attachments. */
  public NewSession session(
      String agent, @Nullable String prompt, boolean last, GatewayOptions gatewayOptions) {
    DroverClient client = gatewayOptions.client();
    return new NewSession(
        agent,
        prompt,
        last,
        attachments.upload(client),
        defaultWorkspace(client, agent).orElseGet(() -> workspaceOptions.workspace(gatewayOptions)),
        start.model(),
        mode,
        approvals,
        title,
        labels,
        start.selector(),
        onLost,
        reasoning,
        start.project(),
        start.sandbox(),
        SessionOptions.builder()
            .budget(budget.over(Budget.NONE))
            .team(team)
            .approvalTimeout(approvalTimeout)
            .delegation(delegation.limits())
            .recovery(recovery.over(null))
            .onFailure(recovery.onFailure())
            .verify(verify.over(null))
            .build());
  }

  /** The project's place, or else the agent's own, unless an option names one. */
  private Optional<Workspace> defaultWorkspace(DroverClient client, String agent) {
    return !workspaceOptions.namesNoPlace()
        ? Optional.empty()
        : Optional.ofNullable(start.project())
            .map(id -> client.projects().get(id).workspace())
            .or(
                () ->
                    client.agents().stream()
                        .filter(known -> known.id().equals(agent))
                        .flatMap(known -> Stream.ofNullable(known.about().path()))
                        .findFirst()
                        .map(Workspace::directory))
            .map(workspaceOptions::in);
  }
}
