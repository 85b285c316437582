package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.sandbox.ProxyRoute;
import dev.drover.model.api.AgentReach;
import dev.drover.platform.members.SessionToken;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.BoundSecret;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.egress.EgressProxy;
import dev.drover.worker.egress.HeldSecret;
import dev.drover.worker.egress.SessionProxy;
import dev.drover.worker.egress.SessionRules;
import dev.drover.worker.workspace.git.FetchProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Routes sandboxes through the worker's egress proxy, each with the rules of its agent and its
 * project. Thread-safe.
 */
final class SandboxEgress {
  private final EgressProxy proxy;
  private final WorkerSettings settings;
  private final Agents agents;
  private final DelegationTokens delegationTokens;
  private final SignInTokens signInTokens;

  /** Of the proxies that have rules. An entry goes when its proxy is no longer used. */
  private final Map<SessionProxy, ProxyRoute> routes =
      Collections.synchronizedMap(new WeakHashMap<>());

  SandboxEgress(
      EgressProxy proxy,
      WorkerSettings settings,
      Agents agents,
      DelegationTokens delegationTokens,
      SignInTokens signInTokens) {
    this.signInTokens = signInTokens;
    this.proxy = proxy;
    this.settings = settings;
    this.agents = agents;
    this.delegationTokens = delegationTokens;
  }

  /** For a probe. The caller closes it. */
  SessionProxy open() {
    return proxy.open();
  }

  AgentKeys keysOf(ConfiguredAgent agent, @Nullable String project) {
    return new AgentKeys(
        agent,
        project == null
            ? List.of()
            : agents.boundSecretsOf(project).stream()
                .filter(secret -> !agent.outranks(secret.name()))
                .toList(),
        settings.environment());
  }

  /** Blocks. The agent's rules hold from now on. Empty if its session does not run here. */
  Optional<ProxyRoute> routeOfAgent(
      ProvisionRequest request, ConfiguredAgent agent, AgentKeys keys) {
    return proxyOf(request)
        .flatMap(
            own -> {
              synchronized (own) {
                Optional<ProxyRoute> route = own.serve(rulesOf(request, agent, keys));
                route.ifPresent(served -> routes.put(own, served));
                return route;
              }
            });
  }

  /**
   * Blocks. A command shares the rules of the session's agent. It must not replace them, as its
   * request may name another agent than the one that is at work.
   */
  Optional<ProxyRoute> routeOfCommands(ProvisionRequest request, @Nullable ConfiguredAgent agent) {
    return proxyOf(request)
        .flatMap(
            own -> {
              synchronized (own) {
                return Optional.ofNullable(routes.get(own))
                    .or(
                        () ->
                            agent == null
                                ? own.serve(SessionRules.NONE)
                                : routeOfAgent(
                                    request.withToken(null),
                                    agent,
                                    keysOf(agent, request.project())));
              }
            });
  }

  Optional<FetchProxy> fetchProxyOf(ProvisionRequest request) {
    return Optional.ofNullable(request.session())
        .map(session -> new FetchProxy(proxy, session, hostsOf(request.project())));
  }

  /** Reads the files of the user's own sign-in, and no more. */
  AgentReach reachOf(ConfiguredAgent agent) {
    AgentKeys keys = keysOf(agent, null);
    SessionRules rules = rulesOf(agent, keys, List.of(), null);
    return new AgentReach(
        agent.descriptor().id(),
        sorted(
            Stream.of(
                    rules.models().stream(),
                    rules.allowed().stream(),
                    rules.secrets().stream().flatMap(secret -> secret.hosts().stream()))
                .flatMap(hosts -> hosts)
                .map(host -> host.toString().replaceFirst(":443$", ""))),
        sorted(
            Stream.concat(
                keys.withheld().stream().map(BoundSecret::name),
                rules.secrets().stream().map(HeldSecret::name))),
        sorted(
            Stream.concat(
                keys.visible(),
                HeldSignIn.visibleAmong(agent.descriptor(), agent.currentCredentials()).stream()
                    .map(Credential::path))));
  }

  /** Whether the proxy reads the replies of the agent's model. */
  boolean meters(ConfiguredAgent agent) {
    return !rulesOf(agent, keysOf(agent, null), List.of(), null).models().isEmpty();
  }

  private Optional<SessionProxy> proxyOf(ProvisionRequest request) {
    return Optional.ofNullable(request.proxy())
        .or(() -> Optional.ofNullable(request.session()).flatMap(proxy::find));
  }

  private SessionRules rulesOf(ProvisionRequest request, ConfiguredAgent agent, AgentKeys keys) {
    SessionToken token = request.token();
    return rulesOf(
        agent,
        keys,
        hostsOf(request.project()),
        token == null
            ? null
            : Destination.of(delegationTokens.gateway())
                .map(address -> new SessionRules.GatewayAccess(address, token.text()))
                .orElse(null));
  }

  private SessionRules rulesOf(
      ConfiguredAgent agent,
      AgentKeys keys,
      List<HostPattern> ofProject,
      SessionRules.@Nullable GatewayAccess gateway) {
    List<HostPattern> allowed = new ArrayList<>(ofProject);
    allowed.addAll(keys.tunnelledHosts());
    List<HostPattern> models = new ArrayList<>(keys.modelHosts());
    List<HeldSecret> secrets =
        new ArrayList<>(keys.forProxy().stream().map(BoundSecret::held).toList());
    List<Credential> credentials = agent.currentCredentials();
    HeldSignIn.among(agent.descriptor(), credentials)
        .ifPresent(
            held -> {
              List<HostPattern> hosts =
                  ModelRoute.of(held.token().provider(), agent.environment()).hosts();
              models.addAll(hosts);
              secrets.add(
                  new HeldSecret(
                      held.format().path(),
                      held.placeholder(),
                      hosts,
                      () -> signInTokens.tokenOf(agent, held)));
            });
    HeldSignIn.visibleAmong(agent.descriptor(), credentials)
        .forEach(credential -> allowed.addAll(hostsOfSignIn(agent, credential)));
    return new SessionRules(allowed, secrets, models, gateway, List.of());
  }

  private static List<HostPattern> hostsOfSignIn(ConfiguredAgent agent, Credential credential) {
    String text = new String(credential.content(), UTF_8).toLowerCase(Locale.ROOT);
    return agent.descriptor().modelAccess().signInHosts().entrySet().stream()
        .filter(hosts -> text.contains(hosts.getKey()))
        .flatMap(hosts -> ModelRoute.patternsOf(hosts.getValue()).stream())
        .toList();
  }

  private List<HostPattern> hostsOf(@Nullable String project) {
    return Optional.ofNullable(project)
        .flatMap(agents.stored()::findProject)
        .map(found -> ModelRoute.patternsOf(found.allowHosts()))
        .orElse(List.of());
  }

  private static List<String> sorted(Stream<String> names) {
    return names.distinct().sorted().toList();
  }
}
