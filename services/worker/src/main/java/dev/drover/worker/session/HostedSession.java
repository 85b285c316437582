package dev.drover.worker.session;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.host.AgentHost;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Order;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.inbox.OrderSequence;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.channel.SessionChannels;
import dev.drover.worker.limits.SessionGuard;
import dev.drover.worker.provision.AgentProvider;
import dev.drover.worker.redact.Redactor;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One epoch of one session on this worker: its orders go in, and its agent's events come out. */
public final class HostedSession implements AgentHost.Listener {
  /** Why an epoch ends here. */
  enum End {
    /** The log asked for it. */
    STOPPED,
    /**
     * A line agent has no turn's end to wait for, so it gives up its session when the worker
     * drains.
     */
    DRAINED,
    /** The worker is closing. It saves what it has, and a controller tidies the log. */
    CLOSED,
    /** The session has another owner, or none. Nothing written would be accepted. */
    REVOKED;

    Failure forChannels() {
      return new Failure(
          ErrorCode.CHANNEL_CLOSED.toString(),
          this == STOPPED ? "The session was stopped." : "The session has left its worker.");
    }
  }

  private final SessionId session;
  private final int epoch;
  private final boolean turns;
  private final boolean hasTimeBudget;
  private final InstantSource clock;
  private final Loop loop;
  private final Outbox outbox;
  private final Checkpointer checkpointer;
  private final TurnChecker checker;
  private final PromptRunner runner;
  private final SessionChannels channels;
  private final OutputLimit outputLimit;
  private final Grants grants;
  private final SessionNetwork.Proxies proxies;
  private final SessionNetwork network;
  private final AnswerDecrypter decrypter;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** Completes when every message so far has been handled. Guarded by {@link HostedSessions}. */
  private CompletableFuture<?> handled = CompletableFuture.completedFuture(null);

  /** The number of the last order that was taken. Each event carries it as its {@code ack}. */
  private volatile int taken;

  private volatile boolean throttled;
  private volatile @Nullable PromptId running;

  /**
   * The running turn until its agent ends it. {@link #running} lasts until its checkpoint is saved.
   */
  private @Nullable PromptId unfinished;

  private @Nullable End end;

  /** Why the running turn is being interrupted, if the log says. */
  private @Nullable Failure cause;

  /** The limit on memory, processes or disk that the running turn, or a line agent, has passed. */
  private @Nullable Failure breach;

  /** What the running turn has left of its session's. */
  private @Nullable Recovery recovery;

  /** Takes no order yet, not even {@code open}. */
  public HostedSession(
      SessionId session,
      int epoch,
      Order.Open open,
      String worker,
      SessionLog log,
      Blobs blobs,
      Workspaces workspaces,
      AgentProvider agents,
      Keyring keys,
      ProcessEngine engine,
      @Nullable Long outputLimitBytes,
      SessionGuard.Factory guards,
      SessionNetwork.Proxies proxies,
      SessionChannels.Services channelServices,
      InstantSource clock) {
    this.session = session;
    this.epoch = epoch;
    this.turns = open.settings().turns();
    Budget budget = open.settings().budget();
    this.hasTimeBudget = budget != null && budget.time() != null;
    this.clock = clock;
    this.loop = engine.newLoop();
    this.outputLimit = new OutputLimit(outputLimitBytes);
    // An agent's events pass the checkpointer, the checker, the redactor, the outbox and the
    // writer, in that order.
    EventWriter writer = new EventWriter(session, log, blobs, workspaces.threads());
    this.outbox = new Outbox(writer, loop, this::throttle);
    Redactor redactor = new Redactor(this::write);
    this.grants = new Grants(open);
    this.proxies = proxies;
    this.network =
        new SessionNetwork(
            open.grants(), open.settings(), clock, loop, event -> onEvent(unfinished, event));
    this.decrypter = new AnswerDecrypter(session, keys, redactor::learn);
    open.secretAnswers().forEach(earlier -> decrypter.decrypt(earlier, unheard -> {}));
    SessionWorkspace workspace =
        new SessionWorkspace(
            session,
            SessionOwner.of(open.owner(), open.settings()),
            open.settings(),
            workspaces,
            agents,
            guards,
            passed -> loop.execute(() -> endAtLimit(passed.failure())));
    this.checker =
        new TurnChecker(workspace, open.settings().outputSchema(), loop, new CheckHost(redactor));
    this.checkpointer =
        new Checkpointer(
            worker,
            epoch,
            workspace,
            RestorePoint.of(open),
            new ConversationFiles(
                agents.statePathsOf(open.settings().agent()),
                open.conversation(),
                open.resting().stream()
                    .map(
                        other ->
                            new ConversationFiles(
                                agents.statePathsOf(other.agent()), other.conversation()))
                    .toList()),
            loop,
            (turn, event) ->
                checker.pass(
                    turn,
                    event instanceof TurnCompleted completed ? failedIfBreached(completed) : event),
            this::applyBackPressure,
            redactor::secrets);
    OrderedSteps steps = new OrderedSteps();
    WorkspacePreparer preparer =
        new WorkspacePreparer(
            session,
            open,
            agents,
            workspace,
            steps,
            loop,
            checkpointer::conversation,
            redactor,
            this);
    this.runner =
        new PromptRunner(
            open,
            engine,
            clock,
            workspace,
            preparer,
            steps,
            new AgentSessionStore(
                session, open.firstSeq(), log, writer, blobs, workspaces, redactor::secrets),
            loop,
            checkpointer::conversation,
            this);
    this.channels =
        new SessionChannels(
            session,
            channelServices,
            loop,
            new ChannelHost(
                session,
                loop,
                workspace,
                preparer,
                checkpointer,
                redactor,
                this::maySaveForChannel));
  }

  int epoch() {
    return epoch;
  }

  boolean hasTurns() {
    return turns;
  }

  /** Whether ending it now would cut work short. */
  boolean isBusy() {
    return !turns || running != null;
  }

  WorkerReport.HeldSession report() {
    return new WorkerReport.HeldSession(session, epoch, taken, throttled);
  }

  /** Completes when the agent is gone and its last event is stored. */
  CompletableFuture<Void> ended() {
    return ended;
  }

  /** Holds back every message until the future completes. */
  void waitFor(CompletableFuture<?> predecessor) {
    handled = predecessor;
  }

  /** Takes an order that the {@link OrderSequence} has admitted. */
  void take(Order order) {
    inOrder(
        () -> {
          if (end == null) {
            taken = order.number();
            carryOut(order.task());
          }
        });
  }

  void wasReadUpTo(long seq) {
    inOrder(() -> outbox.wasReadUpTo(seq));
  }

  /** Returns {@link #ended}. */
  CompletableFuture<Void> end(End why) {
    inOrder(() -> endNow(why));
    return ended;
  }

  @Override
  public void onEvent(@Nullable PromptId turn, Payload event) {
    OutputLimit.Verdict verdict = outputLimit.judge(event);
    if (verdict != OutputLimit.Verdict.KEEP) {
      if (verdict == OutputLimit.Verdict.EXCEEDED) {
        endOutput(unfinished);
      }
      return;
    }
    if (event instanceof TurnCompleted && Objects.equals(turn, unfinished)) {
      unfinished = null;
      network.endTurn();
    }
    if (!(event instanceof TurnCompleted completed && isAbandoned(completed))) {
      checkpointer.pass(turn, enriched(turn, network.metered(event)));
    }
  }

  /** Nobody asked to interrupt a turn that is abandoned: a controller will report it as lost. */
  private boolean isAbandoned(TurnCompleted completed) {
    return end == End.REVOKED
        || (end == End.CLOSED && completed.status() == TurnStatus.INTERRUPTED);
  }

  /** Adds what the agent's host cannot know. */
  private Payload enriched(@Nullable PromptId turn, Payload event) {
    if (event instanceof TurnCompleted completed) {
      TurnCompleted ending = explained(completed);
      return isFollowedUp(turn, ending) ? ending.continuing(runner.credential()) : ending;
    }
    if (event instanceof AgentChanged changed) {
      runner.keep(changed);
    }
    return event instanceof InteractionRequested asked ? grants.offer(asked) : event;
  }

  /** A prompt that steered the turn ends with it, and has no follow-up of its own. */
  private boolean isFollowedUp(@Nullable PromptId turn, TurnCompleted ending) {
    return recovery != null
        && end != End.STOPPED
        && Objects.equals(turn, running)
        && ending.status() == TurnStatus.FAILED
        && recovery.covers(ending.error(), clock.instant());
  }

  @Override
  public void onFinished(String reason) {
    // If the kernel has killed the agent at a limit, that is the reason to give.
    runner
        .withGuard(SessionGuard::check)
        .whenComplete(
            (checked, failure) -> {
              if (breach == null) {
                requestStop(reason);
              }
            });
  }

  private void requestStop(String reason) {
    onEvent(null, new ControlRequested(ControlRequested.Action.STOP, "agent", reason));
  }

  /** The guard is killing the session's processes. */
  private void endAtLimit(Failure why) {
    if (end != null) {
      return;
    }
    if (!turns || running != null) {
      breach = why;
    }
    if (running == null) {
      onEvent(null, Notice.error(why.message()));
    }
    if (!turns) {
      requestStop(why.message());
    }
    checker.interrupt(running);
    runner.abort();
  }

  /** Applied after the checkpoint, as the last look at the limits comes just before that. */
  private TurnCompleted failedIfBreached(TurnCompleted completed) {
    return breach == null ? completed : completed.endedAs(TurnStatus.FAILED, breach);
  }

  /** The agent has passed the limit on its output, in that turn or outside any. */
  private void endOutput(@Nullable PromptId turn) {
    if (!turns) {
      String reason = outputLimit.failure("The session is stopped.").message();
      onEvent(null, Notice.error(reason));
      onFinished(reason);
    } else if (turn == null || cause != null) {
      String reason = outputLimit.failure("The rest is dropped until the next prompt.").message();
      onEvent(turn, Notice.error(reason));
    } else {
      cause = outputLimit.failure("The turn was ended, and the rest of its output is dropped.");
      // Not at once, as the agent's own code is calling.
      loop.execute(() -> runner.interrupt(turn));
    }
  }

  private boolean isCutAtLimit() {
    return cause != null && cause.code().equals(Failure.RESOURCE_LIMIT);
  }

  private TurnCompleted explained(TurnCompleted completed) {
    if (isCutAtLimit()) {
      // Even if the agent finished first, some of its output is missing.
      return new TurnCompleted(TurnStatus.FAILED, null, cause, completed.usage(), completed.diff());
    }
    if (cause == null || completed.status() != TurnStatus.INTERRUPTED) {
      return completed;
    }
    TurnStatus status =
        cause.code().equals(Failure.TIMEOUT) ? TurnStatus.TIMED_OUT : TurnStatus.INTERRUPTED;
    return new TurnCompleted(status, completed.text(), cause, completed.usage(), completed.diff());
  }

  private void write(@Nullable PromptId turn, Payload event) {
    outbox.add(Event.of(session, clock.instant(), event).inTurn(turn).inEpoch(epoch).acking(taken));
    if (event instanceof TurnCompleted && Objects.equals(turn, running)) {
      running = null;
      breach = null;
    }
  }

  private void inOrder(Runnable task) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    handled.thenRun(
        () ->
            loop.execute(
                () -> {
                  try {
                    task.run();
                  } finally {
                    done.complete(null);
                  }
                }));
    handled = done;
  }

  private void carryOut(Order.Task task) {
    if (task instanceof Order.Open) {
      network.open(proxies, session, epoch);
      runner.open();
    } else if (task instanceof Order.Confirm) {
      write(null, new SessionConfirmed());
    } else if (task instanceof Order.Run run) {
      running = turns ? run.prompt().id() : null;
      unfinished = running;
      cause = null;
      recovery = run.recovery();
      if (turns) {
        network.beginTurn();
      }
      // A line agent that has passed the limit is being stopped.
      if (turns || !outputLimit.isExceeded()) {
        outputLimit.reset();
      }
      checker.begin(run);
      runner.run(run);
    } else if (task instanceof Order.Steer steer) {
      runner.steer(steer.turn(), steer.prompt());
    } else if (task instanceof Order.Resolve resolve) {
      if (!network.take(resolve.answer())) {
        runner.answer(
            decrypter.decrypt(grants.note(resolve.answer()), notice -> onEvent(running, notice)));
      }
    } else if (task instanceof Order.Interrupt interrupt) {
      if (interrupt.cause() != null && interrupt.turn().equals(running) && !isCutAtLimit()) {
        cause = interrupt.cause();
      }
      runner.interrupt(interrupt.turn());
      if (endsTheCheck(interrupt.cause())) {
        checker.interrupt(interrupt.turn());
      }
    } else if (task instanceof Order.Recover recover) {
      recovery = recover.recovery();
    } else if (task instanceof Order.Tell tell) {
      runner.tell(tell.news());
    } else if (task instanceof Order.StartChannel start) {
      channels.start(start.channel());
    } else if (task instanceof Order.EndChannel ending) {
      channels.end(ending.channel(), ending.reason());
    } else if (task instanceof Order.Stop) {
      endNow(End.STOPPED);
    }
  }

  /** A check spends no tokens, so work that has just used up its budget still gets its verdict. */
  private boolean endsTheCheck(@Nullable Failure why) {
    return why == null || hasTimeBudget || !why.code().equals(ErrorCode.BUDGET_EXCEEDED.toString());
  }

  private void throttle(boolean on) {
    throttled = on;
    applyBackPressure();
  }

  private void applyBackPressure() {
    runner.setPaused(throttled || checkpointer.isHolding());
  }

  private void endNow(End why) {
    if (end != null) {
      return;
    }
    end = why;
    network.close();
    checker.interrupt(running);
    CompletableFuture<Void> channelsClosed = channels.endAll(why.forChannels());
    runner
        .stop()
        .thenCompose(stopped -> channelsClosed)
        .thenCompose(closed -> checkpointer.settled())
        .thenCompose(saved -> checker.settled())
        .thenCompose(
            settled ->
                why != End.REVOKED && isBusy()
                    ? checkpointer.save(running)
                    : CompletableFuture.completedFuture(null))
        .whenComplete(
            (saved, failure) -> {
              // Whatever went wrong, the session must give up its slot and let its next epoch
              // begin.
              if (failure != null) {
                write(null, Notice.error(String.valueOf(Failures.explain(failure).getMessage())));
              }
              if (why == End.STOPPED || why == End.DRAINED) {
                write(null, new SessionReleased(why.name().toLowerCase(Locale.ROOT)));
              }
              outbox.flush().whenComplete((stored, unstored) -> ended.complete(null));
            });
  }

  /** A turn that is under way saves at its end. */
  private boolean maySaveForChannel() {
    return end == null ? unfinished == null : end != End.REVOKED;
  }

  private final class CheckHost implements TurnChecker.Host {
    private final Redactor redactor;

    CheckHost(Redactor redactor) {
      this.redactor = redactor;
    }

    @Override
    public AgentDescriptor agent() {
      return runner.descriptor();
    }

    @Override
    public Secrets secrets() {
      return redactor.secrets();
    }

    @Override
    public CompletableFuture<Void> save() {
      return checkpointer.save(null).thenRun(() -> {});
    }

    @Override
    public Optional<TurnCompleted> conclude(TurnCompleted judged) {
      if (isAbandoned(judged)) {
        // Its checkpoint is saved already.
        running = null;
        return Optional.empty();
      }
      TurnCompleted last =
          end == End.STOPPED ? judged.endedAs(judged.status(), judged.error()) : judged;
      return Optional.of(failedIfBreached(explained(last)));
    }

    @Override
    public void publish(@Nullable PromptId turn, Payload event) {
      redactor.accept(turn, event);
    }
  }
}
