package dev.drover.gateway.batches;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.pullrequests.PullRequests;
import dev.drover.gateway.sessions.Forks;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.sessions.WorkspaceAdmission;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.tasks.TaskCreation;
import dev.drover.gateway.tasks.TaskResults;
import dev.drover.gateway.users.Removals;
import dev.drover.gateway.workspace.Diffs;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the parts of the batches, and ties them together. */
public final class BatchWiring implements SessionLog.Listener, AutoCloseable {
  /**
   * The features on which batches stand.
   *
   * @param releaseCopy frees what a stopped task takes of its worker's disk
   * @param checkBlobs fails unless the caller may read each blob that the record names
   */
  public record Parts(
      SessionLookup lookup,
      SessionCreation sessions,
      TaskCreation tasks,
      TaskResults results,
      Forks forks,
      WorkspaceAdmission workspaces,
      Diffs diffs,
      PullRequests pullRequests,
      Consumer<Session> releaseCopy,
      UpgradeGate upgrades,
      BiFunction<Record, Caller, Future<Void>> checkBlobs) {}

  private final SessionLog sessions;
  private final BatchTopic topic;
  private final BatchRunner runner;
  private final BatchUpkeep upkeep;
  private final Batches batches;
  private final List<Object> features;

  /** {@code kept} is how long a batch stays once it is done. With none, it stays for ever. */
  public BatchWiring(
      Context context,
      CompactedLog.Opener opener,
      SessionLog sessions,
      SettingsLog settings,
      Parts parts,
      Predicate<SessionId> isOwned,
      Prices prices,
      @Nullable Duration kept,
      InstantSource clock,
      Faults faults) {
    this.sessions = sessions;
    topic = new BatchTopic(context, opener, settings, clock, faults);
    ClusterTasks tasks = new ClusterTasks(sessions, topic, parts, clock);
    // A gateway that has stopped reading the log would decide on stale state for ever.
    Predicate<SessionId> isOurs = id -> !sessions.halted().isComplete() && isOwned.test(id);
    runner =
        new BatchRunner(
            topic,
            tasks,
            isOurs,
            owner -> Removals.voids(settings.current(), owner),
            prices,
            clock,
            faults);
    upkeep = new BatchUpkeep(topic, isOurs, kept, clock, faults);
    BatchQueries queries = new BatchQueries(context, topic, tasks, prices, clock);
    BatchAdmission admission =
        new BatchAdmission(context, topic.table(), tasks, parts.checkBlobs());
    batches = new Batches(context, topic, admission, queries, parts.upgrades(), clock);
    features = List.of(queries, batches);
    topic.listen(runner::look);
    topic.listen(queries::onChange);
  }

  /** The objects that the operations' handlers work on. */
  public List<Object> features() {
    return features;
  }

  public Batches batches() {
    return batches;
  }

  @Override
  public void onChange(Change change) {
    if (change.altersState()) {
      runner.onChange(change.after());
    }
  }

  public void tick() {
    topic.tick();
    runner.tick(sessions.active().values());
    upkeep.tick();
  }

  /** Whether a batch that this gateway controls is not done. */
  public boolean hasWork() {
    return runner.hasWork() || isBusy();
  }

  /** Whether a step is under way. */
  boolean isBusy() {
    return runner.isBusy() || upkeep.isBusy() || topic.isOpening();
  }

  /** Completes once the session, which has stopped, can be deleted at no loss to a batch. */
  public Future<?> beforeDeletion(Session session) {
    return runner.collect(session);
  }

  /** The ids of the blobs that a task of any stored batch would claim, if it started now. */
  public Future<Set<String>> attachments() {
    return topic
        .catchUp()
        .map(
            read ->
                topic
                    .table()
                    .whole()
                    .flatMap(batch -> batch.combinations().attachments())
                    .collect(Collectors.toSet()));
  }

  @Override
  public void close() {
    topic.close();
  }
}
