package dev.drover.worker.session;

import static org.awaitility.Awaitility.await;

import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Feature;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.stream.TextReader;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Prompt;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.log.TurnSummary;
import dev.drover.platform.pace.Pace;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.channel.Ports;
import dev.drover.worker.channel.SessionChannels;
import dev.drover.worker.limits.LimitWatch;
import dev.drover.worker.limits.SessionGuard;
import dev.drover.worker.provision.AgentProvider;
import dev.drover.worker.provision.DelegationTokens;
import dev.drover.worker.provision.ProvisionedAgent;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.git.CommandEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.common.header.Header;

/**
 * A worker's sessions with real processes, workspaces and checkpoints, a log in memory, and a clock
 * that stands still. Its one agent runs each prompt as a shell script, unless the test has a {@link
 * #scripts script} for that prompt.
 */
final class TestWorker implements SessionLog, AgentProvider, AutoCloseable {
  static final Instant NOW = Instant.parse("2026-01-02T03:04:05Z");
  static final Keyring KEYS = Keyring.NONE.withNewKey();
  static final String SECRET = "sk-0123456789abcdef";

  final Map<String, Consumer<AgentContext>> scripts = new ConcurrentHashMap<>();
  final List<TurnSummary> history = new CopyOnWriteArrayList<>();
  final HostedSessions sessions;

  final MemoryWire wire = new MemoryWire();
  final ChannelHub hub = new ChannelHub(() -> 1, wire, KEYS);
  volatile Ports ports;

  /** For the sessions that are opened from now on. */
  Long outputLimitBytes;

  private final SessionGuard.Factory guards;
  private final List<Event> log = new CopyOnWriteArrayList<>();
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final Workspaces workspaces;
  private final Map<String, String> environment;

  /** Workers in the same directory share a blob store. */
  TestWorker(Path directory, String id) {
    this(directory, id, SessionLimits.NONE);
  }

  TestWorker(Path directory, String id, SessionLimits limits) {
    guards = LimitWatch.start(limits, id + directory, List.of(directory.resolve(id)), engine);
    Blobs blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    environment =
        Map.of(
            "PATH",
            System.getenv("PATH"),
            "HOME",
            directory.toString(),
            "KEY",
            SECRET,
            "LLM_API_KEY",
            "the-models-key");
    workspaces =
        new Workspaces(
            id,
            WorkspaceSettings.DEFAULT.within(limits),
            directory.resolve(id),
            blobs,
            engine,
            () -> true);
    sessions =
        new HostedSessions(
            (session, epoch, open) ->
                new HostedSession(
                    session,
                    epoch,
                    open,
                    id,
                    this,
                    blobs,
                    workspaces,
                    this,
                    KEYS,
                    engine,
                    outputLimitBytes,
                    guards,
                    SessionNetwork.Proxies.NONE,
                    new SessionChannels.Services(
                        hub, (site, port, admin) -> ports.open(site, port, admin)),
                    InstantSource.fixed(NOW)),
            new DelegationTokens(null, () -> {}),
            new Ownerships(new CompletableFuture<>(), Pace.steady()));
  }

  CompletableFuture<Object> answer(WorkerRequest.WorkspaceRequest question) {
    return workspaces
        .answer(
            question,
            () -> new CommandEnvironment(environment, Secrets.NONE, null),
            () -> sessions.activityOf(question.site().session()))
        .result();
  }

  List<Event> events() {
    return List.copyOf(log);
  }

  /** Waits until the log has so many events of a type, and returns the data of the last. */
  <T extends Payload> T awaitEvent(Class<T> type, int count) {
    return await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> log.stream().map(Event::data).filter(type::isInstance).map(type::cast).toList(),
            found -> found.size() >= count)
        .get(count - 1);
  }

  @Override
  public synchronized CompletableFuture<Long> append(
      SessionId session, byte[] event, List<Header> headers) {
    log.add(EventCodec.decode(event));
    return CompletableFuture.completedFuture((long) log.size());
  }

  @Override
  public CompletableFuture<List<TurnSummary>> turns(SessionId session, long firstSeq) {
    return CompletableFuture.completedFuture(history);
  }

  @Override
  public ProvisionedAgent provide(SessionId session, SessionOwner owner, Settings settings) {
    if (!settings.agent().equals("shell")) {
      throw ErrorCode.UNKNOWN_AGENT.exception("There is no such agent.");
    }
    Set<Feature> features = settings.turns() ? Set.of(Feature.TURNS, Feature.APPROVALS) : Set.of();
    return new ProvisionedAgent(
        AgentModule.of(
            AgentDescriptor.of("shell", "test").withFeatures(features), features, ShellAgent::new),
        environment,
        UnaryOperator.identity(),
        null,
        Secrets.of(Map.of("KEY", SECRET)),
        List.of(),
        1 << 20,
        "unchanged",
        "account");
  }

  @Override
  public CommandEnvironment commandEnvironmentOf(
      SessionId session, SessionOwner owner, Settings settings, Secrets earlier) {
    return new CommandEnvironment(environment, earlier, null);
  }

  @Override
  public void share(SessionId session, List<String> agents) {}

  @Override
  public List<String> statePathsOf(String agent) {
    return List.of();
  }

  @Override
  public void close() {
    sessions.close();
    hub.close();
    guards.close();
    workspaces.close();
    engine.close();
  }

  private final class ShellAgent implements Agent {
    private final AgentContext context;
    private Runnable interrupt = () -> {};

    ShellAgent(AgentContext context) {
      this.context = context;
    }

    @Override
    public void prompt(Prompt prompt) {
      String lastLine = prompt.text().substring(prompt.text().lastIndexOf('\n') + 1);
      if (prompt.text().lines().anyMatch("repeat the prompt"::equals)) {
        context.emit(TurnCompleted.succeeded(prompt.text()));
      } else {
        scripts.getOrDefault(lastLine, unscripted -> runInShell(lastLine)).accept(context);
      }
    }

    private void runInShell(String script) {
      interrupt =
          context.start(
                  Launch.of(List.of("sh", "-c", script))
                      .in(context.directory())
                      .withEnvironment(context.environment()),
                  new TextReader(Channel.STDOUT, context.loop(), context::emit),
                  ending ->
                      context.emit(
                          ending.exit().succeeded()
                              ? TurnCompleted.succeeded("")
                              : TurnCompleted.failed("agent_exited", ending.exit().describe())))
              ::terminate;
    }

    @Override
    public void answer(InteractionResolved answer) {
      context.emit(
          TurnCompleted.succeeded(
              answer.decision()
                  + " by "
                  + answer.by()
                  + answer.answers().values().stream()
                      .map(given -> ": " + given.get(0))
                      .collect(Collectors.joining())));
    }

    @Override
    public boolean steer(Prompt prompt) {
      return true;
    }

    @Override
    public void interrupt() {
      interrupt.run();
    }
  }
}
