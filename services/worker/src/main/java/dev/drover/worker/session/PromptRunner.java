package dev.drover.worker.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Feature;
import dev.drover.agent.host.AgentHost;
import dev.drover.agent.host.Placement;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Verify;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.model.session.Roster;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.check.ProtectedFiles;
import dev.drover.worker.limits.SessionGuard;
import dev.drover.worker.provision.AgentProvider;
import dev.drover.worker.provision.ProvisionedAgent;
import dev.drover.worker.redact.Redactor;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets a session's prompts to its agent: in order, and only once the workspace and the prompt's
 * blobs are here. Used on the session's loop.
 */
final class PromptRunner {
  private static final Duration LINE_PATIENCE = Duration.ofSeconds(2);

  /** Enough to tell accounts apart, and too little to confirm a guess of a key. */
  private static final int CREDENTIAL_CHARS = 10;

  /** A workspace that is ready, and the agent that it is for. */
  record Workplace(Path directory, AgentDescriptor agent) {}

  private final SessionId session;
  private final Order.Open open;
  private final AgentProvider agents;
  private final ProcessEngine engine;
  private final InstantSource clock;
  private final SessionWorkspace workspace;
  private final AgentSessionStore store;
  private final PromptPreparer preparer;
  private final Loop loop;
  private final Supplier<ConversationFiles> conversation;
  private final Redactor redactor;
  private final AgentHost.Listener listener;

  /** For each prompt that has not yet reached the agent, what completes if it is cancelled. */
  private final Map<PromptId, CompletableFuture<Void>> starting = new HashMap<>();

  private CompletableFuture<?> delivered = CompletableFuture.completedFuture(null);
  private @Nullable AgentHost host;
  private @Nullable ProvisionedAgent hostedAgent;
  private @Nullable Workplace workplace;
  private List<String> news = List.of();

  /** From the agent's latest provision, as its route to the proxy may have gained ports. */
  private @Nullable Confinement confinement;

  /** The name of the network that the agent's process has joined. */
  private volatile Optional<String> joined = Optional.empty();

  private AgentChanged changed;
  private boolean needsDigest;
  private boolean paused;

  PromptRunner(
      SessionId session,
      Order.Open open,
      AgentProvider agents,
      ProcessEngine engine,
      InstantSource clock,
      SessionWorkspace workspace,
      AgentSessionStore store,
      Loop loop,
      Supplier<ConversationFiles> conversation,
      Redactor redactor,
      AgentHost.Listener listener) {
    this.redactor = redactor;
    this.session = session;
    this.open = open;
    this.changed = requireNonNullElse(open.changed(), AgentChanged.NOTHING);
    this.agents = agents;
    this.engine = engine;
    this.clock = clock;
    this.workspace = workspace;
    this.store = store;
    this.preparer = new PromptPreparer(open.settings(), workspace, store);
    this.loop = loop;
    this.conversation = conversation;
    this.listener = listener;
  }

  /** A line agent starts at once. An agent with turns waits for its first prompt. */
  void open() {
    if (!open.settings().turns()) {
      inOrder(
          PromptId.random(),
          cancelled -> provisionedHost(null, cancelled),
          failure -> {
            if (failure != null) {
              listener.onEvent(null, Notice.error(String.valueOf(failure.getMessage())));
              listener.onFinished(String.valueOf(failure.getMessage()));
            }
          });
    }
  }

  void run(Order.Run order) {
    List<String> told = news;
    news = List.of();
    inOrder(
        order.prompt().id(),
        cancelled -> deliver(order, told, cancelled),
        failure -> giveUpOn(order.prompt(), failure));
  }

  /** The next prompt also tells the agent these sentences. */
  void tell(List<String> sentences) {
    news = sentences;
  }

  /**
   * Readies the workspace for a person, and starts no agent. A set-up command that fails does not
   * keep them out, as they may want to find out why.
   */
  CompletableFuture<Workplace> workplace(CompletableFuture<Void> abandoned) {
    CompletableFuture<Workplace> ready = new CompletableFuture<>();
    if (workplace != null) {
      ready.complete(workplace);
      return ready;
    }
    abandoned.thenRun(() -> ready.cancel(false));
    inOrder(
        PromptId.random(),
        cancelled -> {
          abandoned.thenRun(() -> cancelled.complete(null));
          return prepareForPerson(cancelled).thenAccept(ready::complete);
        },
        failure ->
            ready.completeExceptionally(
                requireNonNullElseGet(failure, CommandRunner::interrupted)));
    return ready;
  }

  private CompletableFuture<Workplace> prepareForPerson(CompletableFuture<Void> cancelled) {
    if (workplace != null) {
      return CompletableFuture.completedFuture(workplace);
    }
    ConversationFiles earlier = conversation.get();
    Consumer<Payload> events = event -> loop.execute(() -> listener.onEvent(null, event));
    return onLoop(workspace.submit(requests -> provide()))
        .thenCompose(
            provisioned -> {
              throwIfCancelled(cancelled);
              redactor.learn(provisioned.secrets());
              return onLoop(
                  workspace.submit(
                      redactor.secrets(),
                      cancelled,
                      requests ->
                          new Workplace(
                              requests.prepareForPerson(RestorePoint.of(open), earlier, events),
                              provisioned.module().descriptor())));
            })
        .thenApply(ready -> workplace = ready);
  }

  /** The next agent that this epoch starts has that model and mode too. */
  void keep(AgentChanged latest) {
    changed = changed.then(latest);
  }

  /** An id that is the same for all turns that one of a provider's limits holds for. */
  @Nullable String credential() {
    return hostedAgent == null
        ? null
        : Ids.digest(hostedAgent.account(), String.valueOf(settings().model()))
            .substring(0, CREDENTIAL_CHARS);
  }

  /** Of the agent that has had the latest turn. */
  AgentDescriptor descriptor() {
    return requireNonNull(hostedAgent).module().descriptor();
  }

  private Settings settings() {
    return open.settings().changedBy(changed);
  }

  /** A prompt that cannot be read stays queued, and its own turn then says why. */
  void steer(PromptId turn, Prompt prompt) {
    inOrder(
        prompt.id(),
        cancelled ->
            host == null
                ? CompletableFuture.completedFuture(null)
                : prepare(new Order.Run(prompt))
                    .thenAccept(
                        whole -> {
                          if (host != null) {
                            host.steer(turn, whole);
                          }
                        }),
        failure -> {});
  }

  void answer(InteractionResolved answer) {
    if (host != null) {
      host.answer(answer);
    }
  }

  void interrupt(PromptId turn) {
    Optional.ofNullable(starting.get(turn)).ifPresent(cancelled -> cancelled.complete(null));
    if (host != null) {
      host.interrupt(turn);
    }
  }

  /** Lets go of an agent whose processes are being killed. The next prompt starts a new one. */
  void abort() {
    List.copyOf(starting.values()).forEach(cancelled -> cancelled.complete(null));
    delivered =
        delivered.thenCompose(
            ignored -> {
              AgentHost killed = host;
              host = null;
              return killed == null ? CompletableFuture.completedFuture(null) : killed.stop();
            });
  }

  void setPaused(boolean pause) {
    paused = pause;
    if (host != null) {
      host.setPaused(pause);
    }
  }

  /**
   * Completes on the loop, after the agent's last event. A line agent first gets the input that it
   * was sent.
   */
  CompletableFuture<?> stop() {
    Runnable giveUp = () -> starting.values().forEach(cancelled -> cancelled.complete(null));
    if (open.settings().turns()) {
      giveUp.run();
    } else {
      loop.after(LINE_PATIENCE, giveUp);
    }
    return delivered
        .thenCompose(
            ignored -> host == null ? CompletableFuture.completedFuture(null) : host.stop())
        .thenCompose(stopped -> withGuard(SessionGuard::close))
        .whenComplete((stopped, failure) -> workspace.network().close());
  }

  /**
   * Makes a call that blocks, and completes on the loop. With no limits, it is complete at once.
   */
  CompletableFuture<Void> withGuard(Consumer<SessionGuard> call) {
    return workspace.hasLimits()
        ? onLoop(
            CompletableFuture.runAsync(() -> call.accept(workspace.guard()), workspace.threads()))
        : CompletableFuture.completedFuture(null);
  }

  private CompletableFuture<?> deliver(
      Order.Run order, List<String> told, CompletableFuture<Void> cancelled) {
    Prompt prompt = order.prompt();
    boolean turns = open.settings().turns();
    if (!turns && host == null) {
      return CompletableFuture.failedFuture(new CancellationException());
    }
    return provisionedHost(turns ? prompt.id() : null, cancelled)
        .thenCompose(agent -> beginTurn(prompt.id(), cancelled).thenApply(begun -> agent))
        .thenCompose(agent -> noteProtectedFiles(order, cancelled).thenApply(noted -> agent))
        .thenCompose(
            agent ->
                turns
                    ? withGuard(SessionGuard::begin)
                        .thenCompose(begun -> prepareNetwork())
                        .thenApply(prepared -> agent)
                    : CompletableFuture.completedFuture(agent))
        .thenCompose(
            agent ->
                prepare(needsDigest ? order.withWholeBriefing() : order)
                    .thenAccept(
                        whole -> {
                          throwIfCancelled(cancelled);
                          needsDigest = false;
                          agent.prompt(PromptPreparer.withNews(whole, told, descriptor()));
                        }));
  }

  /** Completes on the loop. */
  private CompletableFuture<Void> prepareNetwork() {
    Confinement now = confinement;
    return now == null || !SharedNetwork.isPossibleIn(now.sandbox())
        ? CompletableFuture.completedFuture(null)
        : onLoop(
            CompletableFuture.runAsync(
                () -> now.prepare(workspace.network(), workspace.guard().restraint()),
                workspace.threads()));
  }

  private CompletableFuture<?> beginTurn(PromptId turn, CompletableFuture<Void> cancelled) {
    // Only a workspace with a path has a person at work beside the agent. For any other, this
    // job only waits for a merge.
    if (!open.settings().turns()
        || (open.settings().workspace().path() == null && !workspace.isMerging())) {
      return CompletableFuture.completedFuture(null);
    }
    Consumer<Payload> events = event -> loop.execute(() -> listener.onEvent(turn, event));
    return onLoop(
        workspace.submit(
            redactor.secrets(),
            cancelled,
            requests -> {
              requests.beginTurn(events);
              return turn;
            }));
  }

  private CompletableFuture<?> noteProtectedFiles(
      Order.Run order, CompletableFuture<Void> cancelled) {
    Verify verify = order.attempt() == null ? null : order.attempt().verify();
    if (verify == null || verify.protect().isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    PromptId turn = order.prompt().id();
    Consumer<Payload> events = event -> loop.execute(() -> listener.onEvent(turn, event));
    return onLoop(
        workspace.submit(
            redactor.secrets(),
            cancelled,
            requests -> {
              new ProtectedFiles(requests.prepared(), verify.protect()).noteStart(events);
              return turn;
            }));
  }

  /** Ends a prompt that never reached the agent. With no failure, it was cancelled. */
  private void giveUpOn(Prompt prompt, @Nullable DroverException failure) {
    if (open.settings().turns()) {
      listener.onEvent(
          prompt.id(),
          failure == null
              ? TurnCompleted.interrupted()
              : TurnCompleted.failed(failure.code(), String.valueOf(failure.getMessage())));
      return;
    }
    if (failure != null) {
      listener.onEvent(null, Notice.error(String.valueOf(failure.getMessage())));
    }
    listener.onEvent(null, new PromptDropped(List.of(prompt.id())));
  }

  /**
   * Every future here completes on the loop. {@code onFailure} gets null for a step that was
   * cancelled.
   */
  private void inOrder(
      PromptId prompt,
      Function<CompletableFuture<Void>, CompletableFuture<?>> step,
      Consumer<@Nullable DroverException> onFailure) {
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    starting.put(prompt, cancelled);
    delivered =
        delivered
            .thenCompose(ignored -> step.apply(cancelled))
            .handle(
                (done, failure) -> {
                  starting.remove(prompt, cancelled);
                  if (failure != null) {
                    onFailure.accept(
                        cancelled.isDone() || failure.getCause() instanceof CancellationException
                            ? null
                            : Failures.explain(failure));
                  }
                  return null;
                });
  }

  /**
   * The agent is provisioned before each turn, so that a turn which failed can be tried again, and
   * a changed setting counts.
   */
  private CompletableFuture<AgentHost> provisionedHost(
      @Nullable PromptId turn, CompletableFuture<Void> cancelled) {
    if (host != null && turn == null) {
      return CompletableFuture.completedFuture(host);
    }
    // The first waits its turn, as an earlier job may be removing the session's old copy.
    CompletableFuture<ProvisionedAgent> provided =
        host == null
            ? workspace.submit(requests -> provide()).copy()
            : CompletableFuture.supplyAsync(this::provide, workspace.threads());
    cancelled.thenRun(() -> provided.cancel(false));
    return onLoop(provided)
        .thenCompose(
            provisioned -> {
              redactor.learn(provisioned.secrets());
              confinement = provisioned.confinement();
              AgentHost running = host;
              if (running == null) {
                return start(provisioned, turn, cancelled);
              }
              // Ending a process that cannot resume would cost the conversation.
              if ((provisioned.identity().equals(requireNonNull(hostedAgent).identity())
                      && !hasLostNetwork(running))
                  || (running.hasProcess()
                      && !provisioned.module().descriptor().has(Feature.RESUME))) {
                return CompletableFuture.completedFuture(running);
              }
              host = null;
              return running.stop().thenCompose(stopped -> start(provisioned, turn, cancelled));
            });
  }

  /** A process in a network whose holder was killed reaches neither the proxy nor new commands. */
  private boolean hasLostNetwork(AgentHost running) {
    return running.hasProcess() && joined.isPresent() && !joined.equals(workspace.network().name());
  }

  /** Blocks. */
  private ProvisionedAgent provide() {
    if (!open.resting().isEmpty()) {
      agents.share(
          session,
          Stream.concat(
                  open.resting().stream().map(Roster.Memory::agent),
                  Stream.of(open.settings().agent()))
              .toList());
    }
    return agents.provide(session, SessionOwner.of(open.owner(), open.settings()), open.settings());
  }

  private CompletableFuture<AgentHost> start(
      ProvisionedAgent provisioned, @Nullable PromptId turn, CompletableFuture<Void> cancelled) {
    ConversationFiles earlier = conversation.get();
    Consumer<Payload> events = event -> loop.execute(() -> listener.onEvent(turn, event));
    return onLoop(
            workspace.submit(
                redactor.secrets(),
                cancelled,
                requests -> prepareWorkspace(requests, earlier, events)))
        .thenCompose(
            ready ->
                open.settings().turns()
                    ? CompletableFuture.completedFuture(ready)
                    : prepareNetwork().thenApply(prepared -> ready))
        .thenApply(
            ready -> {
              throwIfCancelled(cancelled);
              needsDigest = ready.forgotten();
              tellWhatIsMissing(turn, provisioned, ready);
              return openHost(provisioned, ready.directory());
            });
  }

  /** Blocks. */
  private WorkspaceRequests.Ready prepareWorkspace(
      WorkspaceRequests requests, ConversationFiles earlier, Consumer<Payload> events) {
    WorkspaceRequests.Ready ready = requests.prepare(RestorePoint.of(open), earlier, events);
    workspace.guard().check();
    if (!open.settings().turns()) {
      workspace.guard().begin();
    }
    return ready;
  }

  private void tellWhatIsMissing(
      @Nullable PromptId turn, ProvisionedAgent provisioned, WorkspaceRequests.Ready ready) {
    provisioned.warnings().forEach(warning -> listener.onEvent(turn, Notice.warning(warning)));
    if (ready.forgotten()) {
      listener.onEvent(turn, new ConversationUpdated(null));
      listener.onEvent(
          turn,
          Notice.warning(
              "This agent's own memory could not come along. The prompt carries a digest of the earlier turns instead."));
    }
  }

  private AgentHost openHost(ProvisionedAgent provisioned, Path directory) {
    Placement placement =
        new Placement(
            provisioned.module(),
            settings(),
            directory,
            provisioned.environment(),
            conversation.get().id(),
            store,
            provisioned.maxMessageBytes(),
            launch -> {
              Launch own = workspace.network().join(workspace.guard().restrain(launch));
              joined = own.network();
              return provisioned.sandbox().apply(own);
            });
    AgentHost opened = new AgentHost(placement, engine, loop, clock, listener);
    host = opened;
    hostedAgent = provisioned;
    workplace = new Workplace(directory, provisioned.module().descriptor());
    opened.setPaused(paused);
    opened.open();
    return opened;
  }

  private CompletableFuture<Prompt> prepare(Order.Run order) {
    CompletableFuture<Prompt> ready = preparer.prepare(order, descriptor());
    return ready.isDone() ? ready : onLoop(ready);
  }

  private <T> CompletableFuture<T> onLoop(CompletableFuture<T> elsewhere) {
    return elsewhere.whenCompleteAsync((result, failure) -> {}, loop);
  }

  private static void throwIfCancelled(CompletableFuture<Void> cancelled) {
    if (cancelled.isDone()) {
      throw new CancellationException();
    }
  }
}
