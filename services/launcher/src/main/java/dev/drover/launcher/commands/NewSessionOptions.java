package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** The fields of a new session, as flags. */
final class NewSessionOptions {
  @Mixin private WorkspaceOptions workspaceOptions = new WorkspaceOptions();
  @Mixin private SettingOptions settings = new SettingOptions();
  @Mixin private BudgetOptions budget = new BudgetOptions();
  @Mixin private DelegationOptions delegation = new DelegationOptions();

  boolean namesApprovals() {
    return settings.namesApprovals();
  }

  /** Fails on a mistake in the flags, before anything is started. */
  void check(GatewayOptions gatewayOptions) {
    workspaceOptions.workspace(gatewayOptions);
    budget.over(Budget.NONE);
    delegation.limits();
    settings.check();
  }

  /** Uploads the attachments. */
  NewSession session(
      String agent, @Nullable String prompt, boolean last, GatewayOptions gatewayOptions) {
    DroverClient client = gatewayOptions.client();
    NewSession session = settings.session(agent, client);
    return Records.with(session, "last", last)
        .withPrompt(prompt)
        .withWorkspace(
            defaultWorkspace(client, agent)
                .orElseGet(() -> workspaceOptions.workspace(gatewayOptions)))
        .withOptions(
            session.options().toBuilder()
                .budget(budget.over(Budget.NONE))
                .delegation(delegation.limits())
                .build());
  }

  /** The project's place, or else the agent's own, unless an option names one. */
  private Optional<Workspace> defaultWorkspace(DroverClient client, String agent) {
    return !workspaceOptions.namesNoPlace()
        ? Optional.empty()
        : Optional.ofNullable(settings.project())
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
