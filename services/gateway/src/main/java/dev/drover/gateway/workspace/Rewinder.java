package dev.drover.gateway.workspace;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.diff.SavedDiffs;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Waiter;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.RewindStarted;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Request;
import dev.drover.model.event.RewoundMemory;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Rewinds;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.log.TurnHistory;
import dev.drover.platform.members.Member;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a session back to the end of a turn, or to the moment before a rewind.
 *
 * <ol>
 *   <li>{@code rewind.started} has the session released, and reserves two checkpoints' ids.
 *   <li>A worker saves the session as it is, and stores a checkpoint of what it is to become.
 *   <li>{@code session.rewound} makes that the latest, unless the session was used meanwhile.
 * </ol>
 *
 * <p>No file changes before the last step, so a crash leaves a rewind either done or not begun.
 */
public final class Rewinder {
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("rewinds", 4, 2, Duration.ofMinutes(10));

  /** A terminal's checkpoint comes before the release. */
  private static final Duration RELEASE = Duration.ofSeconds(30);

  private final Cluster cluster;
  private final SessionLog log;
  private final SessionLookup sessions;
  private final RequestWriter writer;
  private final Workspaces workspaces;
  private final Blobs blobs;
  private final Waiter waiter;
  private final FairExecutor threads;

  public Rewinder(
      Context context,
      Cluster cluster,
      SessionLog log,
      SessionLookup sessions,
      RequestWriter writer,
      Workspaces workspaces,
      Blobs blobs,
      Waiter waiter) {
    this.cluster = cluster;
    this.log = log;
    this.sessions = sessions;
    this.writer = writer;
    this.workspaces = workspaces;
    this.blobs = blobs;
    this.waiter = waiter;
    this.threads = new FairExecutor(context, SHARES);
  }

  /** A plan, and the ids of the conversations that its target holds. */
  private record Checked(RewindPlan plan, Set<String> savedConversations) {}

  Future<RewindPreview> preview(SessionId id, NewRewind asked, Call call) {
    RewindRules.checkForm(asked);
    return sessions
        .latest(id)
        .compose(
            session -> {
              RewindRules.checkState(session);
              return threads.run(call.requester(), () -> previewOf(check(session, asked)));
            });
  }

  Future<Receipt> rewind(SessionId id, NewRewind asked, Call call) {
    RewindRules.checkForm(asked);
    Request request = call.request("rewind", asked);
    return sessions
        .latest(id)
        .compose(
            session -> writer.once(session, request, () -> begin(session, asked, request, call)))
        .map(seq -> new Receipt(null, seq));
  }

  private Future<Long> begin(
      Session session, NewRewind asked, @Nullable Request request, Call call) {
    RewindRules.checkState(session);
    SessionId id = session.id();
    int number = requireNonNullElse(session.rewinds(), Rewinds.NONE).started() + 1;
    Event started = writer.event(id, new RewindStarted(number, call.user()));
    return threads
        .run(call.requester(), () -> check(session, asked))
        .compose(
            checked ->
                append(started, request)
                    .compose(seq -> released(session))
                    .compose(idle -> finish(idle, checked, number, request, call)));
  }

  /** Fails if the session has been used since the plan was made. */
  private Future<Session> released(Session planned) {
    SessionId id = planned.id();
    return waiter
        .until(
            () ->
                Optional.ofNullable(log.active().get(id))
                    .filter(now -> now.lease() != null && now.epoch() == planned.epoch())
                    .isEmpty(),
            RELEASE)
        .compose(waited -> sessions.latest(id))
        .map(
            now -> {
              RewindRules.checkState(now);
              // A turn that came and went shows in the time that the session has worked.
              if (now.epoch() != planned.epoch()
                  || !Objects.equals(now.worked(), planned.worked())) {
                throw RewindRules.overtaken();
              }
              if (now.lease() != null) {
                throw ErrorCode.TIMEOUT.exception(
                    "Worker %s has not let go of the session yet, so nothing was rewound. Try again."
                        .formatted(now.lastWorker()));
              }
              return now;
            });
  }

  private Future<Long> finish(
      Session idle, Checked checked, int number, @Nullable Request request, Call call) {
    RewindPlan plan = checked.plan();
    WorkerRequest.Rewind question =
        new WorkerRequest.Rewind(
            siteOf(idle),
            plan.what(),
            plan.target(),
            Rewinds.checkpointBefore(idle.epoch(), number),
            Rewinds.checkpointAfter(idle.epoch(), number),
            RewindPlan.memoriesOf(idle),
            idle.secretAnswers());
    return workspaces
        .read(workersFor(idle), question, CheckpointId.class, call.requester())
        .map(
            before ->
                new SessionRewound(
                    number,
                    call.user(),
                    plan.what(),
                    plan.turn(),
                    plan.undoes(),
                    question.after(),
                    before,
                    plan.takenBack(),
                    plan.memories(checked.savedConversations()::contains)))
        .compose(rewound -> append(writer.event(idle.id(), rewound).requestedAs(request), request))
        // It is stored. If no worker applies it now, the next that needs the files will.
        .compose(seq -> refresh(idle.id(), call).otherwiseEmpty().map(seq));
  }

  private Future<Boolean> refresh(SessionId id, Call call) {
    return sessions
        .latest(id)
        .compose(
            now ->
                workspaces.read(
                    workersFor(now),
                    new WorkerRequest.Refresh(siteOf(now)),
                    Boolean.class,
                    call.requester()));
  }

  private Future<Long> append(Event event, @Nullable Request request) {
    return writer
        .append(event)
        .map(
            outcome -> {
              Session after = outcome.session();
              if (outcome.rejection() == null) {
                return outcome.seq();
              }
              if (after == null || after.phase() == Session.Phase.DELETED) {
                throw NotFound.session(event.session().value());
              }
              Optional<Long> repeated =
                  event.request() == null ? Optional.empty() : writer.firstAnswer(after, request);
              return repeated.orElseThrow(
                  () -> {
                    RewindRules.checkState(after);
                    return RewindRules.overtaken();
                  });
            });
  }

  private List<Member> workersFor(Session session) {
    return workspaces.homeOf(session).map(List::of).orElseGet(() -> workspaces.strangers(session));
  }

  /** With the agent that ran last, in whose home the conversations are. */
  private static WorkerRequest.WorkspaceSource siteOf(Session session) {
    return Records.with(
        Workspaces.siteOf(session), "settings", session.settings().runOn(session.guest()));
  }

  /** Blocks, as the method below does. */
  private Checked check(Session session, NewRewind asked) {
    RewindPlan plan =
        RewindPlan.of(
            session,
            asked,
            TurnHistory.pastOf(cluster, blobs, session, asked.turn(), asked.number()));
    try (Checkpoint target = new Checkpoints(blobs.store(), session.id()).open(plan.target())) {
      target.checkCanRewind();
      List<RewoundMemory> memories = RewindPlan.memoriesOf(plan.then());
      // With several agents, nothing tells whose the state directory is.
      boolean isInState = memories.size() == 1 && !target.entries(Area.STATE).isEmpty();
      return new Checked(
          plan,
          memories.stream()
              .flatMap(memory -> Stream.ofNullable(memory.conversation()))
              .filter(id -> isInState || target.hasFilesOfConversation(id))
              .collect(Collectors.toSet()));
    }
  }

  private RewindPreview previewOf(Checked checked) {
    RewindPlan plan = checked.plan();
    SavedDiffs.Question fromLatest =
        new SavedDiffs.Question(
            plan.now().id(),
            plan.target(),
            DiffScope.ALL.withBase(DiffScope.Base.START),
            false,
            plan.now().continuity().checkpoint());
    return plan.preview(
        plan.what().hasFiles() ? new SavedDiffs(blobs).changes(fromLatest).value() : null,
        checked.savedConversations()::contains);
  }
}
