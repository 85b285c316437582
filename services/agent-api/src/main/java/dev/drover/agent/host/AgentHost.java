package dev.drover.agent.host;

import dev.drover.agent.Agent;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.internal.Deadline;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.PromptId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.ToolCall;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Prompt;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Supervises the agent of one session. Whatever the agent does, every turn completes exactly once,
 * every interaction is resolved, an interrupt ends its own turn and no other, and a stop leaves no
 * process. Call it only on its loop.
 */
public final class AgentHost {
  private static final Duration INTERRUPT_PATIENCE = Duration.ofSeconds(5);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(1);

  /** Hears from the host, on its loop. */
  public interface Listener {
    void onEvent(@Nullable PromptId turn, Payload event);

    /** A line agent is over, and the session should stop. */
    void onFinished(String reason);
  }

  private final Placement placement;
  private final ProcessEngine engine;
  private final Loop loop;
  private final Listener listener;
  private final InstantSource clock;
  private final OpenWork open = new OpenWork();
  private final Causes causes = new Causes(open::isAtWork);
  private final EventSanitizer sanitizer = new EventSanitizer(this::announce);

  private @Nullable Instance instance;
  private CompletableFuture<Void> retirement = CompletableFuture.completedFuture(null);
  private @Nullable Turn turn;
  private @Nullable String conversation;
  private AgentChanged ownChoice = AgentChanged.NOTHING;
  private boolean paused;
  private boolean over;

  /** The running turn. */
  private static final class Turn {
    final PromptId id;
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    final List<Loop.Timer> timers = new ArrayList<>();

    /** The prompts that steered it, which end as it does. */
    final List<PromptId> joined = new ArrayList<>();

    @Nullable Watchdog watchdog;
    boolean delivered;
    boolean completing;

    /** How it is reported unless it succeeds, once the host has cut it short. */
    @Nullable TurnCompleted cutShort;

    Turn(PromptId id) {
      this.id = id;
    }
  }

  public AgentHost(Placement placement, ProcessEngine engine, Loop loop, Listener listener) {
    this(placement, engine, loop, InstantSource.system(), listener);
  }

  /** The clock dates the deadlines of interactions. */
  public AgentHost(
      Placement placement,
      ProcessEngine engine,
      Loop loop,
      InstantSource clock,
      Listener listener) {
    this.clock = clock;
    this.placement = placement;
    this.engine = engine;
    this.loop = loop;
    this.listener = listener;
    this.conversation = placement.conversation();
  }

  /** Starts a line agent, which may speak first. An agent with turns waits for its first prompt. */
  public void open() {
    if (!placement.settings().turns()) {
      instance();
    }
  }

  /** Runs a turn, or passes on a line. Do not call it while a turn runs. */
  public void prompt(Prompt prompt) {
    if (!placement.settings().turns()) {
      if (over) {
        listener.onEvent(null, new PromptDropped(List.of(prompt.id())));
      } else {
        instance().call(agent -> agent.prompt(prompt));
      }
      return;
    }
    Turn next = new Turn(prompt.id());
    turn = next;
    sanitizer.beginTurn();
    AgentDescriptor descriptor = placement.module().descriptor();
    descriptor
        .timeout()
        .ifPresent(
            limit ->
                next.timers.add(
                    Deadline.after(
                        loop,
                        limit,
                        () ->
                            timeOut(
                                Failure.TIMEOUT,
                                "The turn ran past the agent's timeout of %s.",
                                limit))));
    descriptor.stallTimeout().ifPresent(limit -> watch(next, limit));
    retirement.thenRun(
        () -> {
          if (!next.ended.isDone()) {
            next.delivered = true;
            instance().call(agent -> agent.prompt(prompt));
          }
        });
  }

  /**
   * Offers the prompt to that turn. If the agent takes it, it completes just before the turn, with
   * the same status.
   */
  public void steer(PromptId target, Prompt prompt) {
    Turn running = turn;
    if (running != null
        && running.id.equals(target)
        && running.delivered
        && running.cutShort == null
        && instance != null) {
      // It counts as taken unless the agent says otherwise: a prompt must never run twice.
      running.joined.add(prompt.id());
      instance.call(
          agent -> {
            if (!agent.steer(prompt)) {
              running.joined.remove(prompt.id());
            }
          });
    }
  }

  public void answer(InteractionResolved answer) {
    heard();
    if (open.note(answer) && instance != null) {
      instance.call(agent -> agent.answer(answer));
    }
  }

  /** Does nothing unless that turn is the one running. */
  public void interrupt(PromptId target) {
    if (turn != null && turn.id.equals(target)) {
      cutShort(TurnCompleted.interrupted(), INTERRUPT_PATIENCE);
    }
  }

  /** Whether the agent keeps a process between turns, which may remember what nothing else does. */
  public boolean hasProcess() {
    return instance != null && instance.hasProcess();
  }

  /** Stops or resumes reading from the agent's processes. */
  public void setPaused(boolean pause) {
    paused = pause;
    heard();
    if (instance != null) {
      instance.setPaused(pause);
    }
  }

  /** Ends the turn, then the agent. Completes on the loop, after the last event. */
  public CompletableFuture<Void> stop() {
    over = true;
    CompletableFuture<Void> idle =
        turn == null ? CompletableFuture.completedFuture(null) : turn.ended;
    cutShort(TurnCompleted.interrupted(), STOP_PATIENCE);
    return idle.thenComposeAsync(ignored -> retire(), loop);
  }

  /** Takes an event from the agent. Every driver's and plugin's events come through here. */
  void report(Payload event) {
    report(event, runningTurn());
  }

  void reportFor(@Nullable String call, Payload event) {
    report(event, causes.turnOfCall(call));
  }

  private void report(Payload event, @Nullable PromptId presumedTurn) {
    try {
      sanitizer.sanitize(event).ifPresent(sound -> accept(sound, presumedTurn));
    } catch (DroverException e) {
      fail(e);
    }
  }

  private void announce(Notice notice) {
    listener.onEvent(runningTurn(), notice);
  }

  private void accept(Payload event, @Nullable PromptId presumedTurn) {
    if (event instanceof TurnCompleted completed) {
      complete(completed);
      return;
    }
    if (!open.note(event)) {
      return;
    }
    if (!(event instanceof Output output && output.stream() == Channel.STDERR)) {
      heard();
    }
    if (event instanceof ConversationUpdated updated) {
      conversation = updated.id();
    } else if (event instanceof AgentChanged changed) {
      ownChoice = ownChoice.then(changed);
    }
    listener.onEvent(
        causes.attribute(event, presumedTurn),
        event instanceof InteractionRequested asked ? described(asked) : event);
    if (event instanceof AgentExited) {
      abandon(open.endsAtExit());
    } else if (open.isOverfull()) {
      abandon(open.cancellations());
      fail(ErrorCode.AGENT_ERROR.exception("The agent asked too many questions at once."));
    }
  }

  /** Ends an agent that cannot go on. A later turn gets a new one; a line session is over. */
  void fail(DroverException why) {
    String message = String.valueOf(why.getMessage());
    if (turn != null && turn.delivered) {
      if (turn.cutShort == null) {
        turn.cutShort = TurnCompleted.failed(why.code(), message);
      }
    } else {
      listener.onEvent(null, Notice.error(message));
    }
    if (!placement.settings().turns()) {
      finish(message);
    }
    retire();
  }

  /** The agent has shown a sign of life. */
  void heard() {
    if (turn != null && turn.watchdog != null) {
      turn.watchdog.hear();
    }
  }

  void finish(String reason) {
    if (!over) {
      over = true;
      listener.onFinished(reason);
    }
  }

  Optional<String> conversation() {
    return Optional.ofNullable(conversation);
  }

  Settings settings() {
    return placement.settings().changedBy(ownChoice);
  }

  /** With what a policy or a person needs to judge it, and its deadline. */
  private InteractionRequested described(InteractionRequested asked) {
    Duration patience = placement.settings().approvalTimeout();
    // A session of an earlier release may have any timeout.
    InteractionRequested timed =
        patience == null
            ? asked
            : asked.withExpiry(
                clock.instant().plus(Collections.min(List.of(patience, Bounds.LONGEST))));
    RealPaths paths = new RealPaths(placement.directory());
    InteractionRequested shown = ChangePreviews.bounded(timed, paths::resolve);
    if (asked.kind() != InteractionRequested.Kind.PERMISSION) {
      return shown;
    }
    ToolCall tool = paths.resolve(open.subjectOf(asked));
    // A command is shown as it will run: after a cd, a shorter path would name another file.
    boolean isCommand = tool.command() != null || tool.kind().equals("execute");
    return shown
        .withTool(tool)
        .withTitle(isCommand ? asked.title() : paths.shortenIn(asked.title()));
  }

  private Instance instance() {
    if (instance != null) {
      return instance;
    }
    Instance fresh = new Instance(this, placement, engine, loop);
    instance = fresh;
    fresh.setPaused(paused);
    fresh.open();
    return fresh;
  }

  private void watch(Turn running, Duration limit) {
    running.watchdog =
        new Watchdog(
            loop,
            limit,
            () -> paused || !open.isEmpty(),
            () ->
                timeOut(
                    "stalled",
                    "The agent was silent for %s, with no tool running. If that is normal for it, raise its stallTimeout.",
                    limit));
    running.timers.add(running.watchdog);
  }

  private void timeOut(String code, String sentence, Duration limit) {
    Failure why = new Failure(code, sentence.formatted(Durations.format(limit)));
    cutShort(new TurnCompleted(TurnStatus.TIMED_OUT, null, why, null), INTERRUPT_PATIENCE);
  }

  private void cutShort(TurnCompleted outcome, Duration patience) {
    Turn target = turn;
    if (target == null) {
      return;
    }
    target.timers.add(Deadline.after(loop, patience, this::retire));
    if (target.cutShort != null) {
      return;
    }
    target.cutShort = outcome;
    if (!target.delivered) {
      complete(outcome);
    } else if (instance != null) {
      instance.call(Agent::interrupt);
    }
  }

  /** Ends the agent and its processes, then the turn that it was running if it did not. */
  private CompletableFuture<Void> retire() {
    Instance leaving = instance;
    if (leaving == null || leaving.isEnding()) {
      return retirement;
    }
    retirement =
        leaving
            .end()
            .thenRun(
                () -> {
                  instance = null;
                  abandon(open.endsAtExit());
                  if (turn != null && turn.delivered) {
                    complete(TurnCompleted.interrupted());
                  }
                });
    return retirement;
  }

  private void complete(TurnCompleted reported) {
    Turn ending = turn;
    if (ending == null || ending.completing || (!ending.delivered && ending.cutShort == null)) {
      return;
    }
    ending.completing = true;
    TurnCompleted cut = ending.cutShort;
    TurnCompleted end =
        cut == null || reported.status() == TurnStatus.SUCCEEDED
            ? reported
            : new TurnCompleted(
                cut.status(), reported.text(), cut.error(), reported.usage(), reported.diff());
    if (end.status() != TurnStatus.SUCCEEDED) {
      // After a success, what is still open is work in the background, and stays answerable.
      // So does the work of an earlier turn.
      abandon(
          open.cancellations().stream()
              .filter(closing -> !causes.isOfAnotherTurn(closing, ending.id))
              .toList());
    }
    ending.timers.forEach(Loop.Timer::cancel);
    turn = null;
    ending.joined.forEach(
        prompt ->
            listener.onEvent(
                prompt, new TurnCompleted(end.status(), end.text(), end.error(), null)));
    listener.onEvent(ending.id, end);
    ending.ended.complete(null);
  }

  private void abandon(List<Payload> ends) {
    ends.forEach(open::note);
    for (Payload end : ends) {
      listener.onEvent(causes.attribute(end, runningTurn()), end);
      if (end instanceof InteractionResolved cancelled && instance != null) {
        instance.call(agent -> agent.answer(cancelled));
      }
    }
  }

  private @Nullable PromptId runningTurn() {
    return turn == null ? null : turn.id;
  }
}
