package dev.drover.gateway.automations;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.batches.Batches;
import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.pullrequests.PullRequestPublisher;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.tasks.TaskCreation;
import dev.drover.gateway.tasks.TaskResults;
import dev.drover.gateway.webhook.AutomationPause;
import dev.drover.model.SessionId;
import dev.drover.model.api.UserRole;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the parts of the automations, and ties them together. */
public final class AutomationWiring implements SessionLog.Listener {

  /**
   * The features on which automations stand.
   *
   * @param hasChanged whether a task that is done has any work to publish
   * @param roleOf the highest role that a user could sign in with now
   * @param checkBlobs fails unless the caller may read each blob that the record names
   */
  public record Parts(
      SessionLookup lookup,
      SessionCreation creation,
      SessionCommands commands,
      TaskCreation tasks,
      TaskResults results,
      Function<Session, Future<Boolean>> hasChanged,
      Batches batches,
      PullRequestPublisher pullRequests,
      Forges forges,
      Function<String, Optional<UserRole>> roleOf,
      Prices prices,
      UpgradeGate upgrades,
      BiFunction<Record, Caller, Future<Void>> checkBlobs) {}

  private final AutomationTopic topic;
  private final Scheduler scheduler;
  private final AutomationRunner runner;
  private final OpenTasks openTasks;
  private final AutomationUpkeep upkeep;
  private final Deliveries deliveries;
  private final List<Object> features;

  /** {@code onPause} completes once the webhooks have their messages. */
  public AutomationWiring(
      Context context,
      AutomationTopic topic,
      SessionLog sessions,
      SettingsLog settings,
      Keyring keys,
      Parts parts,
      Function<AutomationPause, Future<Void>> onPause,
      Predicate<SessionId> isOwned,
      @Nullable URI publicUrl,
      InstantSource clock,
      Faults faults) {
    this.topic = topic;
    // A gateway that has stopped reading the log would decide on stale state for ever.
    Predicate<SessionId> controls = id -> !sessions.halted().isComplete() && isOwned.test(id);
    Predicate<AutomationState> isOurs =
        state -> controls.test(state.stored().controlledAs()) && !state.runs().isUnreadable();
    RunRepositories repositories = new RunRepositories(settings, parts.forges());
    RunPlanning planning = new RunPlanning(context, repositories, parts.lookup());
    RunAdmission admission = new RunAdmission(settings, planning, parts);
    RunFinisher finisher =
        new RunFinisher(topic, sessions, admission, repositories, parts, onPause, clock);
    RunStarter starter =
        new RunStarter(context, topic, admission, planning, finisher, parts, clock);
    scheduler = new Scheduler(context, topic, isOurs, clock, faults);
    runner =
        new AutomationRunner(
            context, topic, repositories, starter, finisher, isOurs, clock, faults);
    openTasks = new OpenTasks(topic, sessions, parts.pullRequests(), controls, clock, faults);
    upkeep = new AutomationUpkeep(topic, controls, clock, faults);
    topic.listen(runner::lookSoon);

    TriggerSecrets secrets = new TriggerSecrets(context, settings, keys);
    AutomationQueries queries = new AutomationQueries(context, topic, secrets, publicUrl, clock);
    Automations automations =
        new Automations(topic, secrets, admission, queries, parts.upgrades(), clock);
    Firings firings = new Firings(context, topic, clock);
    deliveries =
        new Deliveries(
            context, topic, secrets, firings, planning, parts.pullRequests()::hasten, clock);
    features =
        List.of(
            queries,
            automations,
            firings,
            new Previews(
                context, topic, automations, queries, admission, planning, repositories, clock));
  }

  /** The objects that the operations' handlers work on. */
  public List<Object> features() {
    return features;
  }

  public Deliveries deliveries() {
    return deliveries;
  }

  @Override
  public void onChange(Change change) {
    if (change.altersState()
        && change.after().settings().task() != null
        && change.after().isDone()) {
      runner.lookSoon();
    }
  }

  public void tick() {
    topic.tick();
    scheduler.tick();
    runner.tick();
    openTasks.tick();
    upkeep.tick();
  }

  /** Whether a run is open, or a schedule fires before that time. */
  public boolean hasWorkBefore(Instant time) {
    return runner.hasWork() || scheduler.hasWorkBefore(time) || topic.isOpening();
  }

  /** In the whole cluster, those that Drover has paused for their failures. */
  public long countPaused() {
    return topic.table().all().stream().filter(state -> state.pausedBy().isPresent()).count();
  }

  /** In the whole cluster, the runs that wait or are at work. */
  public long countOpenRuns() {
    return topic.table().all().stream().mapToLong(state -> state.runs().open().size()).sum();
  }

  /** Whether a step is under way. */
  boolean isBusy() {
    return runner.isBusy()
        || scheduler.isBusy()
        || openTasks.isBusy()
        || upkeep.isBusy()
        || topic.isOpening();
  }
}
