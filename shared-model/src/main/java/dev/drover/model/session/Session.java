package dev.drover.model.session;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Access;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.BackgroundJob;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.event.ImportOrigin;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.SeqRange;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.FoldVersions;
import dev.drover.model.usage.Spend;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the accepted events of one log add up to. Its JSON is a snapshot. The deprecated
 * components are internal to Drover.
 *
 * @param by who created it
 * @param waitingSince when it came to need a worker, if it does
 * @param epoch how many times the session has been assigned
 * @param lease the current epoch's owner, if it still has one
 * @param lastWorker the latest owner, whose disk holds the workspace and the conversation
 * @param queue prompts that have not started; for a line agent, those not known to have arrived
 * @param spent the usage of completed turns
 * @param conversation the agent's own id for resuming
 * @param revision how many times its settings have changed
 * @param ledger {@code spent}, line by line
 * @param worked absent until its first turn
 * @param result how a task's latest prompt ended
 * @param parkAfter a failure for which {@code onFailure} is about to park it
 * @param jobs what its agent runs in the background
 * @param grants what a person has allowed for the rest of the session
 * @param secretAnswers the latest, encrypted, so that a worker can keep them out of the log
 * @param failure why its latest turn failed, until another starts. No rule reads it.
 * @param verification present if its latest turn had a check or a schema to meet
 * @param denied how many approvals and questions of a task were denied, by anyone, in all its turns
 * @param channels the commands, terminals and ports that people have open
 * @param news what people have done, until a turn that told of it has reached the agent's model
 * @param importedTurns how many of the turns that it was imported with are in its log
 * @param rewinds absent until its first
 */
@SuppressWarnings("DeprecatedVariable") // On a component, it deprecates the accessor.
public record Session(
    SessionId id,
    String by,
    Settings settings,
    Span span,
    Phase phase,
    @Nullable String stopReason,
    int epoch,
    @Deprecated @Nullable Lease lease,
    @Nullable String lastWorker,
    List<Prompt> queue,
    @Nullable Turn turn,
    List<InteractionRequested> interactions,
    Usage spent,
    @Nullable String conversation,
    @Deprecated Continuity continuity,
    @Nullable Instant waitingSince,
    @Deprecated Requests requests,
    int revision,
    @Nullable Hold hold,
    List<Spend> ledger,
    @Deprecated @Nullable Stopwatch worked,
    @Nullable Result result,
    Map<String, Access> sharedWith,
    @Deprecated @Nullable Retry retry,
    @Nullable Result parkAfter,
    @Deprecated @Nullable Roster roster,
    @Deprecated @Nullable Gauges gauges,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<BackgroundJob> jobs,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> grants,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InteractionResolved> secretAnswers,
    @Nullable Failure failure,
    @Deprecated @Nullable Verification verification,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int denied,
    @Deprecated @JsonInclude(JsonInclude.Include.NON_EMPTY) List<OpenChannel> channels,
    @Deprecated @JsonInclude(JsonInclude.Include.NON_EMPTY) List<News> news,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int importedTurns,
    @Deprecated @Nullable Rewinds rewinds) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public Session(
      SessionId id,
      String by,
      Settings settings,
      Span span,
      Phase phase,
      @Nullable String stopReason,
      int epoch,
      @Nullable Lease lease,
      @Nullable String lastWorker,
      List<Prompt> queue,
      @Nullable Turn turn,
      List<InteractionRequested> interactions,
      Usage spent,
      @Nullable String conversation,
      Continuity continuity,
      @Nullable Instant waitingSince,
      Requests requests,
      int revision,
      @Nullable Hold hold,
      List<Spend> ledger,
      @Nullable Stopwatch worked,
      @Nullable Result result,
      Map<String, Access> sharedWith) {
    this(
        id,
        by,
        settings,
        span,
        phase,
        stopReason,
        epoch,
        lease,
        lastWorker,
        queue,
        turn,
        interactions,
        spent,
        conversation,
        continuity,
        waitingSince,
        requests,
        revision,
        hold,
        ledger,
        worked,
        result,
        sharedWith,
        null,
        null,
        null,
        null,
        List.of(),
        List.of(),
        List.of(),
        null,
        null,
        0,
        List.of(),
        List.of(),
        0,
        null);
  }

  /** In place of a user's name, in {@link #sharedWith}. */
  public static final String EVERYONE = "*";

  public static final int MAX_SHARES = 100;

  public static final int MAX_GRANTS = 100;

  /**
   * @deprecated Internal to Drover. It stays only for compatibility.
   */
  @Deprecated
  public Session(
      SessionId id,
      String by,
      Settings settings,
      Span span,
      Phase phase,
      @Nullable String stopReason,
      int epoch,
      @Nullable Lease lease,
      @Nullable String lastWorker,
      List<Prompt> queue,
      @Nullable Turn turn,
      List<InteractionRequested> interactions,
      Usage spent,
      @Nullable String conversation,
      Continuity continuity,
      @Nullable Instant waitingSince,
      Requests requests) {
    this(
        id,
        by,
        settings,
        span,
        phase,
        stopReason,
        epoch,
        lease,
        lastWorker,
        queue,
        turn,
        interactions,
        spent,
        conversation,
        continuity,
        waitingSince,
        requests,
        0,
        null,
        List.of(),
        null,
        null,
        Map.of());
  }

  /**
   * @deprecated Internal to Drover: {@link Fold} makes sessions. It stays only for compatibility.
   */
  @Deprecated
  public Session {
    // A snapshot of the first format has only the sum.
    if (ledger.isEmpty() && !spent.equals(Usage.NONE)) {
      ledger = List.of(Spend.ofTurn(span.updatedAt(), settings.agent(), spent));
    }
  }

  /** Where a session is in its life. Only {@code OPEN} and {@code PARKED} can alternate. */
  public enum Phase {
    OPEN,
    PARKED,
    STOPPING,
    STOPPED,
    DELETED
  }

  /** The first and last accepted events. */
  public record Span(long firstSeq, Instant createdAt, long lastSeq, Instant updatedAt) {}

  /**
   * The running turn.
   *
   * @param usage what it has spent so far
   * @param model the one that the settings named at its start
   * @param interrupted its worker has been told to end it
   */
  public record Turn(
      PromptId id,
      Usage usage,
      @Nullable Instant startedAt,
      @Nullable String model,
      boolean interrupted) {
    public Turn {
      usage = usage.bounded();
    }

    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public Turn(PromptId id, Usage usage) {
      this(id, usage, null, null, false);
    }

    Turn with(Usage sofar) {
      return new Turn(id, sofar, startedAt, model, interrupted);
    }

    Turn interrupt() {
      return new Turn(id, usage, startedAt, model, true);
    }
  }

  /** A {@code turn.completed} in short, and its place in the log. */
  public record Result(PromptId turn, long seq, TurnStatus status, @Nullable Failure error) {}

  /** Whether there is work to do and no worker to do it. */
  public boolean needsWorker() {
    boolean forAgent = phase == Phase.OPEN && hasWork() && !isHeldByLimit() && parkAfter == null;
    return lease == null && (forAgent || needsWorkerForChannels());
  }

  /** A line agent would start with its epoch, so a channel does not wake one that is parked. */
  private boolean needsWorkerForChannels() {
    return (phase == Phase.OPEN || (phase == Phase.PARKED && settings.turns()))
        && channels.stream().anyMatch(channel -> channel.closing() == null);
  }

  /**
   * @deprecated Internal to Drover.
   */
  @Deprecated
  public Optional<OpenChannel> channel(String channel) {
    return channels.stream().filter(open -> open.id().equals(channel)).findFirst();
  }

  /** Whether no turn may start, as the follow-up of a limit is due or waits. */
  public boolean isHeldByLimit() {
    return retry != null && (retry.isDue() || retry.stage() == Retry.Stage.WAITING);
  }

  /**
   * Present while the session has nothing to do but wait for a limit.
   *
   * @deprecated Internal to Drover.
   */
  @Deprecated
  public Optional<Retry> limitWait() {
    return Optional.ofNullable(retry)
        .filter(any -> phase == Phase.OPEN && any.stage() == Retry.Stage.WAITING);
  }

  /**
   * Whether the latest turn has failed its check or its schema, and its follow-up is yet to come.
   */
  public boolean awaitsNextAttempt() {
    return verification != null && verification.isDue();
  }

  /**
   * How many turns of its latest prompt were checked. It is 1 if one has run, and none was checked.
   */
  public int attempts() {
    return Math.max(worked == null ? 0 : 1, verification == null ? 0 : verification.attempts());
  }

  /** The latest verdict on its latest prompt. */
  public @Nullable Check check() {
    return verification == null ? null : verification.check();
  }

  /** Who runs the prompt, if that is not the session's own agent and model. */
  public @Nullable AgentChoice guestFor(Prompt prompt) {
    return prompt.choice() == null || settings.isOwn(prompt.choice()) ? null : prompt.choice();
  }

  /** Who runs in the latest epoch, if that is not the session's own agent and model. */
  public @Nullable AgentChoice guest() {
    return roster == null ? null : roster.guest();
  }

  /** Who runs the next turn, if that is not the session's own agent and model. */
  public @Nullable AgentChoice nextGuest() {
    return queue.stream()
        .filter(prompt -> !prompt.cancelled())
        .findFirst()
        .map(this::guestFor)
        .orElse(null);
  }

  /** The settings of the next turn. */
  public Settings nextSettings() {
    return settings.runOn(nextGuest());
  }

  /** Whether a reader of the second fold would get this state wrong. */
  public boolean needsThirdFold() {
    return FoldVersions.neededFor(settings) >= 3
        || (retry != null && retry.stage() != Retry.Stage.OVER)
        || parkAfter != null
        || verification != null
        || !secretAnswers.isEmpty()
        || !channels.isEmpty()
        || !news.isEmpty()
        || rewinds != null
        || (roster != null && (roster.guest() != null || !roster.resting().isEmpty()))
        || queue.stream().anyMatch(prompt -> prompt.choice() != null);
  }

  /** Whether no turn runs or waits, and no follow-up is due. */
  public boolean isSettled() {
    return !hasWork() && continuity.followUp() == null;
  }

  /** Whether it has turns, of which none runs, waits or is about to be queued. */
  public boolean canRewind() {
    // The follow-up of a turn that was parked or lost comes only with a resume.
    return !hasWork()
        && !isHeldByLimit()
        && !awaitsNextAttempt()
        && (continuity.followUp() == null || phase == Phase.PARKED);
  }

  /** The turns that started in these parts of its log are out of the conversation. */
  public List<SeqRange> takenBack() {
    return rewinds == null ? List.of() : rewinds.takenBack();
  }

  /** Whether it is a task that stays idle once it is done. */
  public boolean staysOpen() {
    Assignment task = settings.task();
    return task != null && task.staysOpen();
  }

  /** Whether it is a task whose result is final, or for one that stays open, is its latest. */
  public boolean isDone() {
    return hasStopped() || (staysOpen() && result != null && isSettled());
  }

  /** Whether a rewind may still be at work. One that was given up leaves no event. */
  public boolean isRewindingAt(Instant now) {
    return rewinds != null
        && rewinds.pending()
        && now.isBefore(span.updatedAt().plus(Rewinds.USUALLY_OVER));
  }

  /** Whether a turn runs or waits. A line agent always has work. */
  public boolean hasWork() {
    return !settings.turns() || turn != null || !queue.isEmpty();
  }

  /** What the user may do with it, whatever their role. */
  public Access accessOf(String user) {
    return user.equals(by)
        ? Access.CONTROL
        : Collections.max(
            List.of(
                sharedWith.getOrDefault(user, Access.NONE),
                sharedWith.getOrDefault(EVERYONE, Access.NONE)));
  }

  /** Whether its log lacks turns that it was imported with, and can still take them. */
  public boolean isImporting() {
    ImportOrigin origin = settings.importedFrom();
    return origin != null
        && importedTurns < origin.turns()
        && epoch == 0
        && queue.isEmpty()
        && !hasStopped();
  }

  public boolean hasStopped() {
    return phase == Phase.STOPPED || phase == Phase.DELETED;
  }

  /** Whether a stop has been asked for, so that the session takes no more work. */
  public boolean hasBegunToStop() {
    return phase == Phase.STOPPING || hasStopped();
  }

  /**
   * A day after its deletion a session judges as none does, so readers may drop it, each in its own
   * time.
   */
  public boolean isForgottenAt(Instant time) {
    return phase == Phase.DELETED && !time.isBefore(span.updatedAt().plus(Requests.WINDOW));
  }

  /** All usage, the running turn's included. */
  public Usage usage() {
    return spent.plus(turn == null ? Usage.NONE : turn.usage());
  }

  /** What the running turn has spent so far, as a line of the ledger. */
  public Optional<Spend> runningSpend() {
    return Optional.ofNullable(turn)
        .map(
            running ->
                Spend.ofTurn(
                    requireNonNullElse(running.startedAt(), span.updatedAt()),
                    workingAgent(),
                    running.usage().model() == null
                        ? running.usage().withModel(running.model())
                        : running.usage()));
  }

  /** The ledger, with the running turn in it once that has spent anything. */
  public List<Spend> spending() {
    return runningSpend()
        .filter(line -> line.usage().tokens() > 0 || line.hasCost())
        .map(line -> line.into(ledger))
        .orElse(ledger);
  }

  public Duration workedAt(Instant now) {
    return worked == null ? Duration.ZERO : worked.at(now);
  }

  /** The agent whose conversation it has. After a hand-off, the next takes over in a new epoch. */
  public String workingAgent() {
    AgentChoice guest = guest();
    return guest != null
        ? guest.agent()
        : requireNonNullElse(continuity.formerAgent(), settings.agent());
  }

  public Optional<Prompt> queued(@Nullable PromptId prompt) {
    return queue.stream().filter(candidate -> candidate.id().equals(prompt)).findFirst();
  }

  public Optional<InteractionRequested> interaction(String interaction) {
    return interactions.stream().filter(open -> open.id().equals(interaction)).findFirst();
  }

  public boolean isRunning(@Nullable PromptId prompt) {
    return turn != null && turn.id().equals(prompt);
  }

  public Session withSpan(Span moved) {
    Draft draft = new Draft(this);
    draft.span = moved;
    return draft.build();
  }

  /**
   * @deprecated Internal to Drover, which stores a session's idempotency keys apart from the rest.
   */
  @Deprecated
  public Session withRequests(List<Requests.Seen> oldestFirst) {
    Draft draft = new Draft(this);
    draft.requests = Requests.of(oldestFirst);
    return draft.build();
  }

  /** Whether anything but the span sets this apart from an earlier state. */
  public boolean differsFrom(Session earlier) {
    return !withSpan(earlier.span).equals(earlier);
  }
}
