package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.Authentication;
import dev.drover.agent.Scope;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.Project;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.settings.GitAuthor;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.egress.EgressProxy;
import dev.drover.worker.egress.HeldSecret;
import dev.drover.worker.egress.ProxiedRequests;
import dev.drover.worker.install.InstalledPackages;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.worktree.UserSettings;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Readies an agent: fills its home, and gives it its variables and its sandbox. With no project, no
 * sandbox and no stored sign-in, the agent simply runs in the user's own home, and nothing is
 * written. Thread-safe.
 */
public final class Provisioner {
  /** In a sandbox, git would otherwise refuse to commit. */
  private static final GitAuthor NOBODY = new GitAuthor("Drover", "drover@localhost");

  private final WorkerSettings settings;
  private final Agents agents;
  private final SandboxSource sandboxes;
  private final SettingsLog log;
  private final PrivateHomes homes;
  private final BrowserServer browser;
  private final DelegationTokens delegationTokens;
  private final @Nullable SandboxEgress egress;
  private final HomeChooser homeChooser;
  private final Confinements confinements;
  private final RedactedSecrets secrets;
  private final CommandEnvironments commands;
  private final AgentNetwork network;

  public Provisioner(
      WorkerSettings settings,
      Path directory,
      Agents agents,
      InstalledPackages packages,
      SandboxSource sandboxes,
      SettingsLog log,
      DelegationTokens delegationTokens,
      @Nullable EgressProxy proxy) {
    this.delegationTokens = delegationTokens;
    this.settings = settings;
    this.agents = agents;
    this.sandboxes = sandboxes;
    this.log = log;
    this.homes = new PrivateHomes(directory, agents, log, settings.keys());
    this.browser = new BrowserServer(packages, settings.setup().browser());
    // Its threads end by themselves when they are idle.
    Executor threads = Executors.newCachedThreadPool(Daemons.named("drover-models"));
    this.egress = proxy == null ? null : sandboxEgress(proxy, threads);
    this.homeChooser = new HomeChooser(agents, sandboxes, homes);
    this.confinements = new Confinements(settings, agents, packages, sandboxes, egress);
    this.secrets = new RedactedSecrets(agents, egress);
    this.commands =
        new CommandEnvironments(agents, homes, homeChooser, confinements, secrets, egress);
    this.network =
        new AgentNetwork(
            agents,
            new ModelReach(settings.setup().sandbox(), settings.environment(), threads),
            egress);
  }

  public CommandEnvironments commands() {
    return commands;
  }

  public AgentNetwork network() {
    return network;
  }

  RedactedSecrets secrets() {
    return secrets;
  }

  private SandboxEgress sandboxEgress(EgressProxy proxy, Executor threads) {
    ProxiedRequests requests = new ProxiedRequests(proxy);
    SignInTokens tokens =
        new SignInTokens(
            new StoredSignIns(agents, log, homes, requests), threads, InstantSource.system());
    return new SandboxEgress(proxy, settings, agents, delegationTokens, tokens);
  }

  /** Throws a {@link DroverException} that says what the agent lacks. */
  public ProvisionedAgent provide(ProvisionRequest request) {
    Project project = request.project() == null ? null : projectOf(request.project());
    ConfiguredAgent configured = configuredAgentFor(request);
    Sandbox.Kind kind = sandboxes.choose(request.sandbox());
    boolean onHost = kind == Sandbox.Kind.HOST;
    AgentCustomization customization = new AgentCustomization(configured.descriptor());
    if (project != null) {
      customization.addInstructions(project, onHost ? configured.home() : null);

      customization.addServers(
          project, agents.valuesOf(project), () -> browser.provide(configured.environment(), kind));
    }
    if (request.token() != null) {
      customization.addDelegation(
          delegationTokens.gateway(),
          egress == null
              ? request.token().text()
              : HeldSecret.placeholderFor(AgentCustomization.TOKEN));
    }
    AgentKeys keys = egress == null ? null : egress.keysOf(configured, request.project());
    if (keys != null) {
      customization.addProxyInstructions();
      customization.servers.replaceAll((name, server) -> keys.disguise(server));
    }
    customization.addSkills(request.skills().over(project == null ? List.of() : project.skills()));
    if (!onHost) {
      customization.files.put(".config/git/config", gitSettingsOf(request));
    }
    Path root = homeChooser.choose(request, configured).map(HomeChooser.Choice::root).orElse(null);
    List<Credential> credentials =
        root == null
            ? configured.currentCredentials()
            : homes.populate(root, configured, customization.files, onHost, egress != null);
    if (!onHost && credentials.isEmpty() && lacksModel(configured, keys)) {
      customization.warnings.add(
          "Agent '%s' has no key and no sign-in. %s"
              .formatted(request.agent(), whatSandboxHides(kind.toString())));
    }
    Map<String, String> variables = keys == null ? configured.environment() : keys.forModule();
    Map<String, String> environment =
        new HashMap<>(
            root == null ? variables : new PrivateHome(root).variables(variables, onHost));
    environment.putAll(customization.variables);
    Confinement confinement =
        confinements.of(
            request,
            root,
            confinements.impersonal(configured).environmentWithoutPlaceholders(),
            egress == null || keys == null
                ? null
                : egress.routeOfAgent(request, configured, keys).orElse(null));
    // From the configured command and not from a launch, whose arguments may hold a prompt.
    Confinement withScript =
        confinement == null
            ? null
            : CommandWords.script(configured.descriptor().command())
                .map(confinement::reading)
                .orElse(confinement);
    return new ProvisionedAgent(
        configured
            .module()
            .describedAs(
                configured
                    .descriptor()
                    .withMcpServers(List.copyOf(customization.servers.values()))),
        environment,
        withScript == null
            ? UnaryOperator.identity()
            : launch ->
                withScript.confine(
                    keys == null ? launch : keys.disguise(launch),
                    configured.descriptor().hasOwnSandbox()),
        configured.descriptor().command().isEmpty() ? null : confinement,
        secrets.of(request, configured, credentials),
        customization.warnings,
        settings.maxMessageBytes(),
        Ids.digest(
            configured.identity(),
            customization.digest(),
            Json.text(new TreeMap<>(environment)),
            confinement == null ? "" : confinement.identity()),
        configured.account(credentials, settings.id()));
  }

  /** For an agent that gives its tools only some of its variables. */
  private byte[] gitSettingsOf(ProvisionRequest request) {
    GitAuthor author =
        Optional.ofNullable(request.owner())
            .flatMap(owner -> GitAuthor.ofCommitsBy(owner.user(), agents.stored()))
            .orElse(NOBODY);
    return (UserSettings.line("user.name", author.name())
            + UserSettings.line("user.email", author.email()))
        .getBytes(UTF_8);
  }

  /** The kind of sandbox that a project asks for. */
  public @Nullable String sandboxOf(@Nullable String project) {
    return Optional.ofNullable(project)
        .flatMap(agents.stored()::findProject)
        .map(Project::sandbox)
        .orElse(null);
  }

  /** The kind of sandbox that a use gets which asks for this one. */
  Sandbox.Kind sandboxFor(@Nullable String asked) {
    return sandboxes.choose(asked);
  }

  /**
   * A sentence for a user whose agent is signed in outside a sandbox of this kind, and not in it.
   */
  public static String whatSandboxHides(String kind) {
    return "It runs in a %s sandbox, which has its variables and the files of its sign-in, but not the user's own settings or keychain."
        .formatted(kind);
  }

  private boolean lacksModel(ConfiguredAgent configured, @Nullable AgentKeys known) {
    AgentKeys keys =
        known != null ? known : new AgentKeys(configured, List.of(), settings.environment());
    return keys.hasProcess()
        && keys.routes().isEmpty()
        && !configured.descriptor().modelAccess().providers().isEmpty();
  }

  /** The projects in which the agent has been at home here. */
  public Stream<String> projectsOf(String agent) {
    return homes.projectsOf(agent);
  }

  /** Removes what the settings no longer call for. */
  public void tidy(List<Path> sessionHomes) {
    homes.tidy(sessionHomes);
  }

  /** Blocks until the worker has read all the settings that are stored. */
  void catchUp() {
    agents.adopt(log.catchUp().join());
  }

  /** The worker may not yet have read of a project that is new. */
  private Project projectOf(String id) {
    if (agents.stored().findProject(id).isEmpty()) {
      catchUp();
    }
    return agents.stored().project(id);
  }

  private ConfiguredAgent configuredAgentFor(ProvisionRequest request) {
    ConfiguredAgent configured =
        agents
            .configuredAgent(request.use())
            .orElseThrow(
                () ->
                    ErrorCode.UNKNOWN_AGENT.exception(
                        "Worker %s no longer has the agent '%s'. Start a new session."
                            .formatted(settings.id(), request.agent())));
    if (configured.problem() != null) {
      throw ErrorCode.AGENT_NOT_READY.exception(configured.problem());
    }
    if (configured.source() == CredentialSource.NONE
        && configured.descriptor().authentication().mode() != Authentication.Mode.NONE) {
      throw ErrorCode.AGENT_NOT_READY.exception(
          configured.credentialsIn(agents.stored()).refusalOf(request.agent()));
    }
    Scope scope = request.project() == null ? Scope.HOST : Scope.PROJECT;
    if (!configured.descriptor().scopes().contains(scope)) {
      throw ErrorCode.WRONG_SCOPE.exception(
          "On worker %s, agent '%s' lacks the scope '%s'."
              .formatted(settings.id(), request.agent(), scope));
    }
    return configured;
  }
}
