package dev.drover.gateway.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Bulkhead;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.Forks;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionQueries;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.ImportList;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.api.ImportView;
import dev.drover.model.api.NewImport;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.ImportOrigin;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.Payload.TurnImported;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Imports a conversation in three steps: its archive becomes a checkpoint, the session is created
 * at that checkpoint, and its turns are logged. A repeat takes up whichever step is still due.
 */
public final class Imports {
  /** Each holds a transcript in memory. */
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("imports", 2, 1, Duration.ofMinutes(10));

  private static final int MAX_UNDER_WAY = 4;
  private static final int MAX_UNDER_WAY_PER_USER = 2;
  private static final int TURNS_AT_ONCE = 16;
  private static final int TITLE_CHARS = 80;

  private final SessionLog log;
  private final Blobs blobs;
  private final SessionCreation creation;
  private final SessionQueries queries;
  private final RequestWriter writer;
  private final FleetDirectory directory;
  private final MemoryPaths importable;
  private final InstantSource clock;
  private final FairExecutor threads;
  private final Bulkhead underWay =
      new Bulkhead(MAX_UNDER_WAY, MAX_UNDER_WAY_PER_USER, "imports are under way");

  public Imports(
      Context context,
      SessionLog log,
      Blobs blobs,
      SessionCreation creation,
      SessionQueries queries,
      RequestWriter writer,
      FleetDirectory directory,
      MemoryPaths importable,
      InstantSource clock) {
    this.threads = new FairExecutor(context, SHARES);
    this.log = log;
    this.blobs = blobs;
    this.creation = creation;
    this.queries = queries;
    this.writer = writer;
    this.directory = directory;
    this.importable = importable;
    this.clock = clock;
  }

  Future<ImportList> list(String conversation, String user) {
    ImportRules.checkConversation(conversation);
    return slotsOf(user, conversation)
        .map(
            slots ->
                new ImportList(
                    slots.sessions().stream().map(session -> viewOf(session, false)).toList()));
  }

  Future<ImportView> create(NewImport asked, Call call) {
    ImportRules.checkRequest(asked);
    return underWay.run(
        call.user(),
        () ->
            inArchive(
                    asked,
                    call,
                    archive -> ImportRules.checked(archive.manifest(), clock.instant()))
                .compose(
                    manifest ->
                        slotsOf(call.user(), asked.conversation())
                            .compose(slots -> findOrCreate(asked, manifest, slots, call))));
  }

  private Future<ImportView> findOrCreate(
      NewImport asked, ImportManifest manifest, ImportSlots slots, Call call) {
    Optional<Session> earlier = slots.answering(endOf(manifest), asked.again());
    if (earlier.isPresent()) {
      return logTurns(earlier.get(), manifest.turns()).map(session -> viewOf(session, false));
    }
    SessionId id = slots.firstFree();
    NewSession given = asked.session();
    NewSession wanted =
        Records.with(
            given.withWorkspace(requireNonNullElse(given.workspace(), Workspace.SCRATCH)),
            "title",
            requireNonNullElse(
                given.title(), Text.oneLine(manifest.turns().get(0).prompt(), TITLE_CHARS)));
    return creation
        .createWithFiles(id, wanted, call, settings -> store(id, settings, asked, manifest, call))
        .compose(
            outcome ->
                logTurns(requireNonNull(outcome.session()), manifest.turns())
                    .map(session -> viewOf(session, outcome.rejection() == null)));
  }

  /** Saves the first checkpoint, and gives the settings of a session that begins there. */
  private Future<Settings> store(
      SessionId id, Settings settings, NewImport asked, ImportManifest manifest, Call call) {
    WorkerReport.AgentOffer agent =
        directory.admit(
            settings.agent(), new SessionOwner(call.user(), settings.team()), settings.project());
    ImportRules.checkFits(manifest, asked.conversation(), settings, agent, importable);
    Manifest.Rename rename =
        manifest.memory().isEmpty()
            ? null
            : new Manifest.Rename(asked.conversation(), Forks.renamed(asked.conversation(), id));
    return inArchive(
            asked,
            call,
            archive ->
                new ImportCheckpoint(blobs, archive, manifest).saveFor(id, rename, clock.instant()))
        .map(
            checkpoint ->
                Records.with(
                    settings,
                    "importedFrom",
                    new ImportOrigin(
                        asked.conversation(),
                        manifest.directory(),
                        manifest.subdirectory(),
                        manifest.turns().size(),
                        endOf(manifest),
                        checkpoint,
                        rename == null ? null : rename.to())));
  }

  /** Appends the turns that the log lacks. The fold takes each once, whoever else writes them. */
  private Future<Session> logTurns(Session session, List<ImportedTurn> turns) {
    int due = Math.min(ImportSlots.originOf(session).turns(), turns.size());
    int done = session.importedTurns();
    if (!session.isImporting() || done >= due) {
      return Future.succeededFuture(session);
    }
    List<Future<AppendOutcome>> written =
        IntStream.rangeClosed(done + 1, Math.min(due, done + TURNS_AT_ONCE))
            .mapToObj(
                number ->
                    writer.append(
                        writer
                            .event(
                                session.id(),
                                new TurnImported(number, turns.get(number - 1), session.by()))
                            .inTurn(PromptId.derivedFrom(session.id() + "/imported/" + number))))
            .toList();
    return Future.all(written)
        .compose(
            all -> {
              Session now =
                  requireNonNullElse(written.get(written.size() - 1).result().session(), session);
              return now.importedTurns() > done
                  ? logTurns(now, turns)
                  : Future.succeededFuture(now);
            });
  }

  private Future<ImportSlots> slotsOf(String user, String conversation) {
    List<SessionId> ids = ImportSlots.idsOf(user, conversation);
    return log.catchUp()
        .compose(ignored -> Future.all(ids.stream().map(log::find).toList()))
        .map(
            found ->
                new ImportSlots(
                    ids,
                    found.<Optional<Session>>list().stream().flatMap(Optional::stream).toList()));
  }

  /** A caller who hangs up may repeat the request, and then finds this work done. */
  private <T> Future<T> inArchive(NewImport asked, Call call, Function<ImportArchive, T> work) {
    return threads.run(
        Requester.patient(call.user()),
        () -> {
          try (ImportArchive archive = ImportArchive.open(blobs, asked.archive())) {
            return work.apply(archive);
          }
        });
  }

  private ImportView viewOf(Session session, boolean created) {
    return new ImportView(queries.view(session), created, session.isImporting());
  }

  private static Instant endOf(ImportManifest manifest) {
    return manifest.turns().get(manifest.turns().size() - 1).endedAt();
  }
}
