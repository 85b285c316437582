package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.StoredMerges;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.log.TurnHistory;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes a new session from a finished turn. The fork gets its own copy of all that it needs. */
public final class Forks {
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("forks", 8, 2, Duration.ofMinutes(10));
  private static final int FRESH_CHARS = 12;

  private final Cluster cluster;
  private final Blobs blobs;
  private final SessionLookup sessions;
  private final SessionCreation creation;
  private final SettingsUpdates updates;
  private final Admission admission;
  private final TeamAdmission teams;
  private final FairExecutor copies;

  public Forks(
      Context context,
      Cluster cluster,
      Blobs blobs,
      SessionLookup sessions,
      SessionCreation creation,
      SettingsUpdates updates,
      Admission admission,
      TeamAdmission teams) {
    this.copies = new FairExecutor(context, SHARES);
    this.cluster = cluster;
    this.blobs = blobs;
    this.sessions = sessions;
    this.creation = creation;
    this.updates = updates;
    this.admission = admission;
    this.teams = teams;
  }

  Future<SessionView> fork(SessionId original, NewFork asked, Call call) {

    return creation.create(
        NewSession.of(""),
        call.request("fork", original, asked),
        call,
        id ->
            sessions
                .latest(original)
                .compose(session -> settingsOf(id, session, asked, call.caller()))
                // A deletion takes the checkpoint away, and is then the cause to report.
                .recover(
                    failure ->
                        sessions.latest(original).compose(exists -> Future.failedFuture(failure))));
  }

  /**
   * The settings that this caller's fork of the session begins with. Throws if the caller may have
   * none.
   */
  public Settings settingsFor(Session original, Caller caller) {
    admission.checkFork(caller, original);
    Settings settings = teams.forFork(original.settings(), caller.name());
    return Records.with(settings, "labels", OwnLabel.removeAll(settings.labels()));
  }

  /**
   * Fails unless that turn, or with none the last, can be forked. Empty if the log no longer names
   * it.
   */
  public Future<Optional<PromptId>> turnOf(
      Session original, @Nullable PromptId turn, Caller caller) {
    return copies.run(
        Requester.patient(caller.name()),
        () -> Optional.ofNullable(turnEndOf(original, turn).turn()));
  }

  /** Copies a turn for a session that has settings of its own, and gives those as a fork's. */
  public Future<Settings> copyFor(
      SessionId fork, Session original, @Nullable PromptId turn, Settings own, Caller caller) {
    Settings kept = original.settings();
    SessionOptions options =
        own.options().toBuilder().adminBudget(kept.options().adminBudget()).build();
    Settings settings =
        Records.with(Records.with(own, "skills", kept.skills()), "options", options);
    return copies.run(Requester.patient(caller.name()), () -> copy(original, turn, fork, settings));
  }

  private Future<Settings> settingsOf(
      SessionId fork, Session original, NewFork asked, Caller caller) {
    // A caller who hangs up may repeat the request with its key, and then gets this fork.
    Requester requester = Requester.patient(caller.name());
    Settings onAgent =
        updates.onAgent(
            attended(settingsFor(original, caller), caller),
            requester.user(),
            requireNonNullElse(asked.agent(), original.settings().agent()));
    Settings settings =
        SettingsUpdates.changed(
            onAgent,
            new SessionChange(
                asked.model(), null, null, null, null, asked.title(), null, null, null));
    // Before the copy, which a refusal would leave behind.
    return creation
        .check(settings, caller.name())
        .compose(checked -> teams.checkNew(fork, settings, caller))
        .compose(
            checked -> copies.run(requester, () -> copy(original, asked.turn(), fork, settings)));
  }

  /** A task denies because nobody is there to ask. Someone is, in its fork. */
  private Settings attended(Settings settings, Caller caller) {
    return settings.task() != null && settings.approvals().equals(Settings.DENY)
        ? teams.withRequiredApprovals(
            Records.with(settings, "approvals", Settings.ASK), caller.name())
        : settings;
  }

  /** Blocks. */
  private Settings copy(
      Session original, @Nullable PromptId turn, SessionId fork, Settings settings) {
    TurnHistory.TurnEnd turnEnd = turnEndOf(original, turn);
    Session then = turnEnd.state();
    Checkpoints source = new Checkpoints(blobs.store(), original.id());
    Workspace workspace = settings.workspace();
    boolean isUsers = workspace.kind() == Workspace.Kind.DIRECTORY;
    Manifest.Rename rename;
    CheckpointId first;
    try (Checkpoint saved = source.open(requireNonNull(then.continuity().checkpoint()))) {
      boolean remembers =
          then.workingAgent().equals(settings.agent())
              && !then.continuity().briefingDue()
              && ForkCheckpoint.hasMemory(saved, then.conversation());
      Manifest.Rename earlier = saved.manifest().rename();
      rename =
          remembers && then.conversation() != null
              ? new Manifest.Rename(
                  earlier != null ? earlier.from() : then.conversation(),
                  renamed(then.conversation(), fork))
              : null;
      first = new ForkCheckpoint(blobs, source, saved, isUsers, rename).copyTo(fork);
    }
    if (turn == null) {
      new StoredMerges(blobs.store(), original.id())
          .copyAfter(requireNonNull(then.continuity().checkpoint()), fork, first);
    }
    TurnHistory.storeForFork(blobs, fork, turnEnd.turns());
    return Records.with(settings, "labels", OwnLabel.removeAll(settings.labels()))
        .asFork(
            new Lineage(original.id(), turnEnd.turn(), first, rename == null ? null : rename.to()),
            isUsers
                ? Workspace.worktree(requireNonNull(workspace.path()))
                    .withCredential(workspace.credential())
                    .withSetup(workspace.setup())
                : workspace);
  }

  private TurnHistory.TurnEnd turnEndOf(Session original, @Nullable PromptId turn) {
    TurnHistory.TurnEnd turnEnd =
        TurnHistory.endOf(cluster, blobs, original, turn)
            .orElseThrow(
                () ->
                    turn == null
                        ? ErrorCode.NO_CHECKPOINT.exception(
                            "The session has no finished turn with a checkpoint, so there is nothing to fork yet.")
                        : ErrorCode.TURN_NOT_FOUND.exception(
                            "The session has no finished turn "
                                + turn
                                + ", or its events are no longer kept. Give a turn's whole id."));
    if (!turnEnd.state().continuity().isSaved()) {
      throw ErrorCode.NO_CHECKPOINT.exception(
          "Turn " + turn + " ended without a checkpoint. Fork an earlier one.");
    }
    return turnEnd;
  }

  /** It keeps the form of the original, so that a UUID stays one. */
  public static String renamed(String conversation, SessionId fork) {
    return conversation.substring(0, Math.max(0, conversation.length() - FRESH_CHARS))
        + Ids.digest(fork.value()).substring(0, FRESH_CHARS);
  }
}
