package dev.drover.launcher.acp;

import dev.drover.client.DroverClient;
import dev.drover.launcher.commands.CheckOptions;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.RecoveryOptions;
import dev.drover.launcher.commands.StartOptions;
import dev.drover.launcher.commands.WorkspaceOptions;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What the editor's new sessions start with, as flags. */
final class EditorSessionOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command = CommandSpec.create();

  @Parameters(
      arity = "0..1",
      paramLabel = "AGENT",
      description =
          "An agent that 'drover agents' lists (default: the first coding agent that is ready).")
  private @Nullable String agent;

  @Mixin private WorkspaceOptions place = new WorkspaceOptions();

  @Mixin private StartOptions start = new StartOptions();

  @Option(
      names = "--approvals",
      paramLabel = "POLICY",
      description = "ask (the default), allow, deny, or one of 'drover policies'.")
  private @Nullable String approvals;

  @Mixin private CheckOptions verify = new CheckOptions();

  @Mixin private RecoveryOptions recovery = new RecoveryOptions();

  /** Fails on a mistake in the flags, before anything is started. */
  void check(GatewayOptions gatewayOptions) {
    place.given(gatewayOptions);
    recovery.over(null);
    verify.check(start.project());
  }

  NewSession session(Path cwd, DroverClient client, GatewayOptions gatewayOptions) {
    List<AgentView> catalog = SessionPickers.catalog(client, start.project());
    String chosen = agent != null ? agent : firstReady(catalog);
    Workspace workspace =
        Optional.ofNullable(place.given(gatewayOptions))
            .map(given -> namesAPath() || given.path() == null ? given : at(cwd, given))
            .or(
                () ->
                    Optional.ofNullable(start.project())
                        .map(id -> client.projects().get(id).workspace()))
            .or(() -> homeOf(chosen, catalog))
            .orElseGet(() -> Workspace.directory(cwd.toString()));
    return new NewSession(
        chosen,
        null,
        false,
        List.of(),
        workspace,
        start.model(),
        null,
        approvals,
        null,
        Map.of(),
        start.selector(),
        null,
        null,
        start.project(),
        start.sandbox(),
        SessionOptions.builder()
            .recovery(recovery.over(null))
            .onFailure(recovery.onFailure())
            .verify(verify.in(start.project(), client))
            .build());
  }

  private boolean namesAPath() {
    return command.commandLine().getParseResult().hasMatchedOption("--dir");
  }

  /** "Here" is the editor's directory, which need not be this process's. */
  private static Workspace at(Path cwd, Workspace workspace) {
    return Json.with(workspace, "path", cwd.toString());
  }

  private static Optional<Workspace> homeOf(String agent, List<AgentView> catalog) {
    return catalog.stream()
        .filter(known -> known.id().equals(agent))
        .flatMap(known -> Stream.ofNullable(known.about().path()))
        .findFirst()
        .map(Workspace::directory);
  }

  private static String firstReady(List<AgentView> catalog) {
    return catalog.stream()
        .filter(known -> known.ready() && known.capabilities().contains("code"))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.AGENT_NOT_READY.exception(
                    "No coding agent is ready. Run 'drover doctor', or name an agent: drover acp demo"))
        .id();
  }
}
