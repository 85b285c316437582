package dev.drover.model.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session.Turn;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What events do to a session's queue, its turn and its interactions. */
final class TurnTransitions {
  private static final int RESULT_CHARS = 4000;
  private static final int FAILURE_CHARS = 500;
  private static final int MAX_SECRET_ANSWERS = 32;

  /** A turn fails with one of these codes only if its worker could not get it a workspace. */
  private static final Set<String> NO_WORKSPACE =
      codes(
          ErrorCode.CHECKPOINT_DAMAGED,
          ErrorCode.CHECKPOINT_MISSING,
          ErrorCode.CREDENTIAL_NOT_ALLOWED,
          ErrorCode.DIRECTORY_NOT_ALLOWED,
          ErrorCode.DIRECTORY_NOT_FOUND,
          ErrorCode.GIT_FAILED,
          ErrorCode.NOT_A_REPOSITORY,
          ErrorCode.REF_NOT_FOUND,
          ErrorCode.UNKNOWN_CREDENTIAL,
          ErrorCode.UPGRADE_REQUIRED,
          ErrorCode.URL_NOT_ALLOWED);

  /**
   * These mean the same while there is no checkpoint, as a workspace is saved before a turn ends.
   */
  private static final Set<String> NO_FIRST_WORKSPACE =
      codes(ErrorCode.DISK_ERROR, ErrorCode.TIMEOUT);

  private final Draft session;

  TurnTransitions(Draft session) {
    this.session = session;
  }

  void apply(Event event) {
    Payload data = event.data();
    if (data instanceof PromptSubmitted submitted) {
      submit(Prompt.of(submitted, event.full()), event.turn(), submitted.steer());
    } else if (data instanceof SessionResumed resumed) {
      resume(resumed.note());
    } else if (data instanceof ControlRequested control) {
      obey(control, event.turn());
    } else if (data instanceof TurnStarted) {
      start(requireNonNull(event.turn()));
    } else if (data instanceof TurnCompleted completed) {
      complete(requireNonNull(event.turn()), completed);
    } else if (data instanceof PromptDelivered delivered) {
      dequeue(List.of(delivered.id()));
    } else if (data instanceof PromptDropped dropped) {
      dequeue(dropped.ids());
    } else if (data instanceof UsageUpdated updated && session.turn != null) {
      session.turn = session.turn.with(updated.usage());
    } else if (data instanceof ConversationUpdated updated) {
      session.conversation = updated.id();
      if (updated.id() == null) {
        // The next conversation has been told nothing.
        session.roster = session.roster.toldUpTo(0);
      }
    } else if (data instanceof CheckpointSaved saved) {
      session.continuity = session.continuity.savedAs(saved.id()).withWorkspaceError(null);
    } else if (data instanceof AgentStarted) {
      session.continuity = session.continuity.withWorkspaceError(null);
    } else if (data instanceof InteractionRequested asked) {
      open(asked, event.full() != null);
    } else if (data instanceof InteractionReferred referred) {
      session.interactions =
          session.interactions.stream()
              .map(
                  open -> open.id().equals(referred.id()) ? open.withReferral(referred.by()) : open)
              .toList();
    } else if (data instanceof InteractionResolved answer) {
      resolve(answer);
    }
  }

  /** A prompt that comes too late for the turn that it should steer is an ordinary one. */
  private void submit(Prompt prompt, @Nullable PromptId named, boolean steers) {
    if (named != null && !steers) {
      putFirst(prompt);
    } else if (session.turn != null && session.turn.id().equals(named)) {
      enqueue(prompt.withSteering(true));
      session.order(new Order.Steer(session.turn.id(), prompt));
    } else {
      enqueue(prompt);
    }
  }

  private void resume(@Nullable PromptSubmitted note) {
    if (note != null && session.settings.turns()) {
      putFirst(Prompt.of(note, null));
    } else if (note != null) {
      enqueue(Prompt.of(note, null));
    }
    if (!session.queue.isEmpty()) {
      session.askToConfirm();
    }
  }

  /** It stands in for any follow-up that is due. */
  private void putFirst(Prompt prompt) {
    session.queue = Stream.concat(Stream.of(prompt), session.queue.stream()).toList();
    session.continuity = session.continuity.withFollowUp(null);
  }

  private void enqueue(Prompt prompt) {
    session.queue = Stream.concat(session.queue.stream(), Stream.of(prompt)).toList();
    if (!session.settings.turns()) {
      session.order(new Order.Run(prompt));
    } else if (session.queue.size() == 1) {
      session.askToConfirm();
    }
  }

  private void dequeue(List<PromptId> ids) {
    Set<PromptId> leaving = Set.copyOf(ids);
    session.queue =
        session.queue.stream().filter(prompt -> !leaving.contains(prompt.id())).toList();
  }

  private void start(PromptId prompt) {
    new ChannelTransitions(session).turnStarts();
    if (!session.news.isEmpty()) {
      session.order(new Order.Tell(session.news.stream().map(News::text).toList()));
      session.news = session.news.stream().map(each -> new News(each.text(), true)).toList();
    }
    session.queue.stream()
        .filter(queued -> queued.id().equals(prompt))
        .forEach(queued -> session.order(new RecoveryTransitions(session).orderFor(queued)));
    dequeue(List.of(prompt));
    session.turn =
        new Turn(
            prompt,
            Usage.NONE,
            session.span.updatedAt(),
            session.settings.runOn(session.roster.guest()).model(),
            false);
    session.continuity = session.continuity.working();
    session.failure = null;
  }

  private void complete(PromptId prompt, TurnCompleted end) {
    Failure error = end.error() == null ? null : inShort(end.error());
    if (session.settings.task() != null) {
      session.result = resultOf(session.settings.task(), prompt, end.status(), error);
    }
    Turn running = session.turn;
    boolean wasRunning = running != null && running.id().equals(prompt);
    if (running == null || wasRunning) {
      noteFailure(end);
    }
    if (running == null || !wasRunning) {
      dequeue(List.of(prompt));
      new RecoveryTransitions(session).neverRan(prompt);
      return;
    }
    Usage usage = requireNonNullElse(end.usage(), running.usage()).bounded();
    session.turn = running.with(usage);
    session.ledger = session.build().runningSpend().orElseThrow().into(session.ledger);
    session.spent = session.spent.plus(usage);
    session.turn = null;
    session.queue = session.queue.stream().map(left -> left.withSteering(false)).toList();
    session.continuity = session.continuity.after(prompt, end.status(), session.settings.onLost());
    new VerificationTransitions(session).turnEnded(running, end, error);
    new RecoveryTransitions(session).turnEnded(running, end, error);
    noteWorkspace(end);
    // A briefing twice is better than none, so only a turn that a model has seen counts.
    if (agentSucceeded(end) || usage.tokens() > 0) {
      session.continuity = session.continuity.withBriefing(false);
      session.news = session.news.stream().filter(each -> !each.told()).toList();
      session.roster = session.roster.toldUpTo(0);
    }
  }

  private Session.Result resultOf(
      Assignment task, PromptId prompt, TurnStatus status, @Nullable Failure error) {
    long seq = session.span.lastSeq();
    if (status != TurnStatus.SUCCEEDED || !task.failOnDenied() || session.denied == 0) {
      return new Session.Result(prompt, seq, status, error);
    }
    String count =
        session.denied == 1
            ? "1 request of the agent was"
            : session.denied + " requests of the agent were";
    return new Session.Result(
        prompt,
        seq,
        TurnStatus.FAILED,
        new Failure(Failure.DENIED, count + " denied, and the task has 'failOnDenied'."));
  }

  /** Whatever then came of its check. */
  boolean agentSucceeded(TurnCompleted end) {
    return end.status() == TurnStatus.SUCCEEDED
        || (session.verification != null && end.error() != null && end.error().rejectsTheWork());
  }

  /** An interrupt, or a prompt that was cancelled, says nothing of how the work goes. */
  private void noteFailure(TurnCompleted end) {
    if (end.status() == TurnStatus.SUCCEEDED || end.status() == TurnStatus.INTERRUPTED) {
      return;
    }
    String status = end.status().name().toLowerCase(Locale.ROOT);
    Failure error =
        requireNonNullElse(end.error(), new Failure(status, "The turn did not finish."));
    session.failure = error.withMessage(Text.abbreviate(error.message(), FAILURE_CHARS));
  }

  private void noteWorkspace(TurnCompleted end) {
    Failure error = end.status() == TurnStatus.FAILED ? end.error() : null;
    if (agentSucceeded(end)) {
      session.continuity = session.continuity.withWorkspaceError(null);
    } else if (error != null
        && (NO_WORKSPACE.contains(error.code())
            || (session.continuity.checkpoint() == null
                && NO_FIRST_WORKSPACE.contains(error.code())))) {
      session.continuity = session.continuity.withWorkspaceError(inShort(error));
    }
  }

  private static Failure inShort(Failure error) {
    return error.withMessage(Text.abbreviate(error.message(), RESULT_CHARS));
  }

  private static Set<String> codes(ErrorCode... codes) {
    return Stream.of(codes).map(ErrorCode::toString).collect(Collectors.toUnmodifiableSet());
  }

  private void obey(ControlRequested control, @Nullable PromptId target) {
    switch (control.action()) {
      case INTERRUPT -> interrupt(target, control.cause());
      case RESTART -> {
        if (session.turn != null) {
          interrupt(session.turn.id(), null);
        }
      }
      case CANCEL -> cancel(target);
      case STOP -> {}
    }
  }

  /** An interrupt that lost the race with its turn's end finds no target and does nothing. */
  private void interrupt(@Nullable PromptId target, @Nullable Failure cause) {
    Turn running = session.turn;
    boolean steers = session.queue.stream().anyMatch(p -> p.steering() && p.id().equals(target));
    boolean finishes =
        session.retry != null
            && session.retry.stage() != Retry.Stage.OVER
            && session.retry.first().equals(target);
    boolean attempts = session.verification != null && session.verification.includes(target);
    if (running != null && (steers || finishes || attempts || running.id().equals(target))) {
      session.order(new Order.Interrupt(running.id(), cause));
      session.turn = running.interrupt();
      if (cause != null && cause.code().equals(Failure.PARKED)) {
        session.continuity = session.continuity.withFollowUp(running.id());
      } else if (running.id().equals(session.continuity.followUp())) {
        session.continuity = session.continuity.withFollowUp(null);
      }
    } else if (session.settings.turns()) {
      cancel(target);
    }
  }

  private void cancel(@Nullable PromptId target) {
    session.queue =
        session.queue.stream().map(p -> p.id().equals(target) ? p.cancel() : p).toList();
  }

  /** No rule may judge a call by a preview of it. */
  private void open(InteractionRequested asked, boolean isPreview) {
    session.interactions =
        Stream.concat(
                session.interactions.stream(),
                Stream.of(
                    isPreview ? asked.withTool(null).withGrant(null, asked.granted()) : asked))
            .toList();
  }

  private void resolve(InteractionResolved answer) {
    if (session.interactions.stream()
        .filter(open -> open.id().equals(answer.id()))
        .flatMap(open -> open.options().stream())
        .anyMatch(
            chosen ->
                chosen.id().equals(answer.option()) && chosen.kind().equals("allow_always"))) {
      new AgentTransitions(session).letOffAsking();
    }
    if (answer.decision() == Decision.DENY && session.settings.task() != null) {
      session.denied++;
    }
    if (answer.encrypted() != null) {
      session.secretAnswers =
          Stream.concat(Stream.of(answer), session.secretAnswers.stream())
              .limit(MAX_SECRET_ANSWERS)
              .toList();
    }
    if (InteractionRequested.ALLOW_SESSION.equals(answer.option())) {
      Stream<String> given =
          session.interactions.stream()
              .filter(open -> open.id().equals(answer.id()))
              .flatMap(open -> Stream.ofNullable(open.grant()));
      session.grants =
          Stream.concat(session.grants.stream(), given)
              .distinct()
              .limit(Session.MAX_GRANTS)
              .toList();
    }
    session.interactions =
        session.interactions.stream().filter(open -> !open.id().equals(answer.id())).toList();
    if (answer.decision() != Decision.CANCELLED) {
      session.order(new Order.Resolve(answer));
    }
  }
}
