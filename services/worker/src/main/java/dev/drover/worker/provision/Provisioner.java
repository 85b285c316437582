package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.agent.Authentication;
import dev.drover.agent.Profile;
import dev.drover.agent.Scope;
import dev.drover.agent.process.Environment;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.ProxyRoute;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.AgentReach;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.Project;
import dev.drover.model.event.Skills;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.GitAuthor;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.BoundSecret;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.egress.EgressProxy;
import dev.drover.worker.egress.HeldSecret;
import dev.drover.worker.egress.ProxiedRequests;
import dev.drover.worker.egress.SessionProxy;
import dev.drover.worker.install.InstalledPackages;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.worktree.UserSettings;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses an agent's home and sandbox, and fills them. With no project, no sandbox and no stored
 * sign-in, the agent simply runs in the user's own home, and nothing is written. Thread-safe.
 */
public final class Provisioner {
  private static final Logger LOG = LoggerFactory.getLogger(Provisioner.class);

  /** In a sandbox, git would otherwise refuse to commit. */
  private static final GitAuthor NOBODY = new GitAuthor("Drover", "drover@localhost");

  private final WorkerSettings settings;
  private final Agents agents;
  private final InstalledPackages packages;
  private final WorkerSandboxes workerSandboxes;
  private final SettingsLog log;
  private final PrivateHomes homes;
  private final BrowserServer browser;
  private final DelegationTokens delegationTokens;
  private final ModelReach modelReach;
  private final @Nullable SandboxEgress egress;

  public Provisioner(
      WorkerSettings settings,
      Path directory,
      Agents agents,
      InstalledPackages packages,
      WorkerSandboxes workerSandboxes,
      SettingsLog log,
      DelegationTokens delegationTokens,
      @Nullable EgressProxy egress) {

    this.delegationTokens = delegationTokens;
    this.settings = settings;
    this.agents = agents;
    this.packages = packages;
    this.workerSandboxes = workerSandboxes;
    this.log = log;
    this.homes = new PrivateHomes(directory, agents, log, settings.keys());
    this.browser = new BrowserServer(packages, settings.setup().browser());
    // Its threads end by themselves when they are idle.
    Executor threads = Executors.newCachedThreadPool(Daemons.named("drover-models"));
    this.modelReach = new ModelReach(settings.setup().sandbox(), settings.environment(), threads);
    this.egress = egress == null ? null : sandboxEgress(egress, threads);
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
    Sandbox.Kind kind = workerSandboxes.choose(request.sandbox());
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
    Path root = homeRootOf(request, configured).orElse(null);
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
            root == null ? variables : in(new PrivateHome(root).path(), variables, onHost));
    environment.putAll(customization.variables);
    Confinement confinement =
        confinementOf(
            request,
            root,
            impersonal(configured).environmentWithoutPlaceholders(),
            egress == null || keys == null
                ? null
                : egress.routeOfAgent(request, configured, keys).orElse(null));
    return new ProvisionedAgent(
        configured
            .module()
            .describedAs(
                configured
                    .descriptor()
                    .withMcpServers(List.copyOf(customization.servers.values()))),
        environment,
        confinement == null
            ? UnaryOperator.identity()
            : launch ->
                confinement.confine(
                    keys == null ? launch : keys.disguise(launch),
                    configured.descriptor().hasOwnSandbox()),
        secretsOf(request, configured, credentials),
        customization.warnings,
        settings.maxMessageBytes(),
        Ids.digest(
            configured.identity(),
            customization.digest(),
            Json.text(new TreeMap<>(environment)),
            confinement == null ? "" : confinement.identity()),
        configured.account(credentials, settings.id()));
  }

  /**
   * For work on the workspace after the agent has run. It also collects the credentials that the
   * agent has refreshed.
   */
  public CommandEnvironment commandEnvironmentFor(ProvisionRequest request) {
    agents.configuredAgent(request.use()).ifPresent(configured -> collect(request, configured));
    ConfiguredAgent configured = agents.configuredAgent(request.use()).orElse(null);
    ConfiguredAgent impersonal = configured == null ? null : impersonal(configured);
    Map<String, String> outside =
        impersonal == null
            ? agents.neutralEnvironment()
            : impersonal.environmentWithoutPlaceholders();
    Path root =
        configured == null ? request.privateRoot() : homeRootOf(request, configured).orElse(null);
    Confinement confinement =
        confinementOf(
            request,
            root,
            outside,
            egress == null ? null : egress.routeOfCommands(request, configured).orElse(null));
    Map<String, String> environment = outside;
    if (confinement != null && root != null) {
      if (configured != null) {
        environment =
            egress == null
                ? configured.environmentWithoutPlaceholders()
                : egress.keysOf(configured, request.project()).inside();
      }
      environment = in(Disk.privateDirectory(new PrivateHome(root).path()), environment, false);
    }
    return new CommandEnvironment(
        environment,
        configured == null || impersonal == null
            ? Secrets.NONE
            : secretsOf(request, configured, configured.currentCredentials())
                .and(maskedOnly(impersonal, configured)),
        confinement);
  }

  /**
   * As the worker's own commands get it, outside any sandbox: with the cluster's credentials,
   * unless they are forbidden.
   */
  private ConfiguredAgent impersonal(ConfiguredAgent configured) {
    return credentialsOf(configured).forbiddingTeam() != null
        ? agents.withoutCredentials(configured)
        : agents
            .configuredAgent(configured.descriptor().id())
            .orElseGet(() -> agents.withoutCredentials(configured));
  }

  private AgentCredentials credentialsOf(ConfiguredAgent configured) {
    return AgentCredentials.of(
        agents.stored(),
        configured.descriptor().id(),
        configured.use().owner(),
        configured.use().project());
  }

  /**
   * Keys that the session's agent does not get, and that a restore must therefore not put into its
   * files.
   */
  private static Secrets maskedOnly(ConfiguredAgent impersonal, ConfiguredAgent configured) {
    Map<String, String> others = new HashMap<>(impersonal.secrets());
    others.values().removeAll(configured.secrets().values());
    return Secrets.of(others).withholding(others.values());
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

  /** The keys of an agent that does not run now. */
  Secrets secretsOf(AgentUse use) {
    return agents
        .configuredAgent(use)
        .map(configured -> secretsOf(configured, configured.currentCredentials()))
        .orElse(Secrets.NONE);
  }

  /** For git that runs before the agent has a session, with what a clone would get. */
  CommandEnvironment commandEnvironmentFor(String agent) {
    return agents
        .configuredAgent(agent)
        .map(
            configured ->
                new CommandEnvironment(
                    configured.environmentWithoutPlaceholders(),
                    Secrets.of(configured.secrets()),
                    null))
        .orElseGet(this::neutralCommandEnvironment);
  }

  /** For work that is for no agent. */
  CommandEnvironment neutralCommandEnvironment() {
    return new CommandEnvironment(agents.neutralEnvironment(), Secrets.NONE, null);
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
    return workerSandboxes.choose(asked);
  }

  /** What each agent gets through the egress proxy. None on a worker that has no proxy. */
  public List<AgentReach> reachOfAgents() {
    return agents.descriptors().stream().flatMap(agent -> reachOf(agent.id()).stream()).toList();
  }

  /** It never fails, as heartbeats depend on it. The agent's offer logs the same fault. */
  private Optional<AgentReach> reachOf(String agent) {
    try {
      return egress == null ? Optional.empty() : agents.configuredAgent(agent).map(egress::reachOf);
    } catch (RuntimeException e) {
      LOG.debug("The reach of agent '{}' is not known", agent, e);
      return Optional.empty();
    }
  }

  /** Why the agent could not reach its model from this worker's sandbox. It never blocks. */
  public Optional<String> networkProblemOf(ConfiguredAgent configured) {
    return modelReach.problemOf(configured);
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

  /** Whether the egress proxy counts the agent's tokens. */
  public boolean meters(ConfiguredAgent configured) {
    return egress != null && egress.meters(configured);
  }

  /** Whether this worker has an egress proxy. */
  public boolean hasProxy() {
    return egress != null;
  }

  /** For a probe, if this worker has an egress proxy. The caller closes it. */
  public Optional<SessionProxy> openProxy() {
    return Optional.ofNullable(egress).map(SandboxEgress::open);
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
          credentialsOf(configured).refusalOf(request.agent()));
    }
    Scope scope = request.project() == null ? Scope.HOST : Scope.PROJECT;
    if (!configured.descriptor().scopes().contains(scope)) {
      throw ErrorCode.WRONG_SCOPE.exception(
          "On worker %s, agent '%s' lacks the scope '%s'."
              .formatted(settings.id(), request.agent(), scope));
    }
    return configured;
  }

  /** Empty for the user's own home. */
  private Optional<Path> homeRootOf(ProvisionRequest request, ConfiguredAgent configured) {
    String project = request.project();
    // The homes that last are shared, so a session with skills of its own needs one to itself.
    if (!request.skills().equals(Skills.NONE)
        && configured.descriptor().profile().skills() != null) {
      return Optional.of(request.privateRoot());
    }
    if (workerSandboxes.choose(request.sandbox()) == Sandbox.Kind.HOST) {
      // With the cluster's credentials, a home here is only a view of that of the worker's user.
      boolean ofCluster = configured.source() == CredentialSource.CLUSTER;
      boolean needsOne =
          (project != null || !ofCluster || !configured.credentials().isEmpty())
              && !configured.descriptor().profile().equals(Profile.NONE);
      return needsOne
          ? Optional.of(
              homes.lasting(
                  request.agent(),
                  project,
                  false,
                  ofCluster ? null : Objects.toString(request.use().user(), "")))
          : Optional.empty();
    }
    boolean kept =
        project != null
            && request.session() != null
            && agents.stored().findProject(project).filter(Project::keepSandbox).isPresent();
    // A kept sandbox's home from before homes had owners is the root user's.
    String owner =
        SessionOwner.ROOT_USER.equals(request.use().user()) ? null : request.use().user();
    return Optional.of(
        kept ? homes.lasting(request.agent(), project, true, owner) : request.privateRoot());
  }

  private @Nullable Confinement confinementOf(
      ProvisionRequest request,
      @Nullable Path homeRoot,
      Map<String, String> outside,
      @Nullable ProxyRoute route) {
    Sandbox.Kind kind = workerSandboxes.choose(request.sandbox());
    if (kind == Sandbox.Kind.HOST) {
      return null;
    }
    Confinement confinement =
        new Confinement(
            workerSandboxes.prepared(kind),
            new Enclosure(
                Stream.concat(
                        Stream.of(new PrivateHome(requireNonNull(homeRoot)).path()),
                        request.writable().stream())
                    .toList(),
                List.of(packages.root()),
                Stream.concat(settings.hidden().stream(), Stream.of(Environment.homeIn(outside)))
                    .toList(),
                route),
            outside,
            egress == null ? null : egress.fetchProxyOf(request).orElse(null));
    return request.guard().apply(confinement);
  }

  /** A failure here must not cost the session its checkpoint. The next run tries again. */
  private void collect(ProvisionRequest request, ConfiguredAgent configured) {
    try {
      homeRootOf(request, configured)
          .ifPresent(
              root -> {
                homes.collect(root, configured);
                if (egress != null) {
                  homes.withdrawHeld(root);
                }
              });
    } catch (DroverException | CompletionException e) {
      LOG.warn("A refreshed credential of {} is not yet stored. {}", configured, e.getMessage());
    }
  }

  private Secrets secretsOf(
      ProvisionRequest request, ConfiguredAgent configured, List<Credential> credentials) {
    Secrets secrets = secretsOf(configured, credentials);
    if (request.token() != null) {
      String token = request.token().text();
      secrets =
          secrets
              .and(Secrets.of(Map.of(AgentCustomization.TOKEN, token)))
              .withholding(egress == null ? List.of() : List.of(token));
    }
    return request.project() == null
        ? secrets
        : secrets
            .and(Secrets.of(agents.secretsOf(request.project())))
            .withholding(valuesOf(agents.boundSecretsOf(request.project())));
  }

  private Secrets secretsOf(ConfiguredAgent configured, List<Credential> credentials) {
    List<BoundSecret> withheld =
        egress == null ? configured.bound() : egress.keysOf(configured, null).withheld();
    Map<String, String> values = new HashMap<>(configured.secrets());
    withheld.forEach(secret -> values.putIfAbsent(secret.name(), secret.value()));
    Map<String, String> tokens = new HashMap<>();
    credentials.forEach(credential -> tokens.putAll(credential.tokens()));
    values.putAll(tokens);
    return Secrets.of(values)
        .withholding(valuesOf(withheld))
        .withholding(egress == null ? List.of() : tokens.values());
  }

  private static List<String> valuesOf(List<BoundSecret> secrets) {
    return secrets.stream().map(BoundSecret::value).toList();
  }

  /** These variables would lead out of a home that is not linked to the user's. */
  private static Map<String, String> in(Path home, Map<String, String> variables, boolean linked) {
    Map<String, String> moved = new HashMap<>(variables);
    moved.keySet().removeIf(name -> !linked && name.matches("XDG_.*|TMPDIR|SSH_AUTH_SOCK"));
    moved.put("HOME", home.toString());
    return moved;
  }
}
