package dev.drover.gateway.monitor;

import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.StoreReader;
import dev.drover.gateway.stream.Fanout;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.Health;
import dev.drover.model.api.SessionState;
import dev.drover.platform.ProcessMetrics;
import dev.drover.platform.members.Member;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers {@code /metrics} and {@code /v1/status}. */
public final class Monitor {
  private static final List<String> PROBLEMS =
      List.of(
          "not_ready",
          "upgrade_required",
          "no_workers",
          StorageHealth.DISK_FULL,
          StorageHealth.BLOB_STORE);

  /** Well within a scraper's timeout, so that an outage of Kafka still shows in the rest. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final String gateway;
  private final Context context;
  private final SessionLog log;
  private final LongSupplier recordsRead;
  private final Supplier<Future<Long>> lag;
  private final Fanout fanout;
  private final FleetDirectory directory;
  private final StorageHealth storage;
  private final Supplier<Optional<DroverException>> logProblem;
  private final InstantSource clock;
  private final ProcessMetrics process = new ProcessMetrics();
  private final Metrics metrics = new Metrics(process.registry());
  private final List<Runnable> addedGauges = new ArrayList<>();
  private final Map<String, Supplier<Optional<String>>> addedProblems = new TreeMap<>();
  private Supplier<Future<Health.History>> history = Future::succeededFuture;

  /**
   * @param lag counts the records of the log that this gateway has yet to read
   * @param logProblem says why the gateway is not following the log, if it is not
   */
  public Monitor(
      String gateway,
      Context context,
      SessionLog log,
      LongSupplier recordsRead,
      Supplier<Future<Long>> lag,
      Supplier<Optional<DroverException>> logProblem,
      Fanout fanout,
      FleetDirectory directory,
      StorageHealth storage,
      InstantSource clock) {
    this.gateway = gateway;
    this.context = context;
    this.log = log;
    this.recordsRead = recordsRead;
    this.lag = lag;
    this.logProblem = logProblem;
    this.fanout = fanout;
    this.directory = directory;
    this.storage = storage;
    this.clock = clock;
  }

  /** Counts the turns of the sessions that this gateway owns, and exports them as spans. */
  public void observeTurns(Predicate<SessionId> isOwned, @Nullable TurnSpans spans) {
    log.listen(new TurnObserver(isOwned, directory, metrics, spans));
  }

  /** Its value is read on the event loop, at each scrape. */
  public void gauge(String name, String description, LongSupplier value) {
    addedGauges.add(() -> metrics.set(name, description, value.getAsLong()));
  }

  /** {@code detail} is asked on the event loop, and is empty while there is no such problem. */
  public void problem(String code, Supplier<Optional<String>> detail) {
    addedProblems.put(code, detail);
  }

  /** {@code status} is asked on the event loop. */
  public void history(Supplier<Future<Health.History>> status) {
    history = status;
  }

  Future<Health> status() {
    return storage
        .probeBlobs()
        .compose(probed -> history.get().otherwiseEmpty())
        .map(state -> new Health(gateway, troubles(), state));
  }

  private List<Health.Trouble> troubles() {
    List<Health.Trouble> all = new ArrayList<>(storage.troubles());
    logProblem
        .get()
        .ifPresent(
            why -> all.add(new Health.Trouble(why.code(), String.valueOf(why.getMessage()))));
    if (directory.live().isEmpty()) {
      all.add(new Health.Trouble("no_workers", directory.whyNoWorkers()));
    }
    addedProblems.forEach(
        (code, detail) -> detail.get().ifPresent(text -> all.add(new Health.Trouble(code, text))));
    return all;
  }

  /** What cannot be read in time keeps its last value. */
  Future<String> scrape() {
    Future<?> states =
        log.query(StoreReader::sessionsByState)
            .onSuccess(
                counts ->
                    Stream.of(SessionState.values())
                        .map(SessionState::toString)
                        .forEach(
                            state ->
                                metrics.set(
                                    "drover.sessions",
                                    "The cluster's sessions",
                                    counts.getOrDefault(state, 0L),
                                    "state",
                                    state)));
    Future<?> unread =
        lag.get()
            .onSuccess(
                records ->
                    metrics.set(
                        "drover.lag.records",
                        "Records of the log that this gateway has yet to read",
                        records));
    return Future.join(states, unread)
        .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .transform(
            read -> {
              setGauges();
              return context.executeBlocking(process::scrape, false);
            });
  }

  private void setGauges() {
    Instant now = clock.instant();
    List<Member> workers = directory.live();
    Set<String> present = troubles().stream().map(Health.Trouble::code).collect(Collectors.toSet());
    Stream.concat(PROBLEMS.stream(), addedProblems.keySet().stream())
        .forEach(
            code ->
                metrics.set(
                    "drover.problem",
                    "1 while this gateway has the problem",
                    present.contains(code) ? 1 : 0,
                    "code",
                    code));
    addedGauges.forEach(Runnable::run);
    metrics.setRecords(recordsRead.getAsLong());
    metrics.set("drover.subscriptions", "Open on this gateway", fanout.subscriptions());
    metrics.set(
        "drover.clients.behind",
        "Subscriptions that read from the store, and not live",
        fanout.behind());
    metrics.set(
        "drover.disk.free.bytes", "Where this gateway keeps its store", storage.freeBytes());
    metrics.set("drover.workers", "Those that take sessions", workers.size());
    metrics.set(
        "drover.slots",
        "Of those workers",
        workers.stream().mapToLong(worker -> worker.report().slots()).sum());
    metrics.set(
        "drover.slots.used",
        "Of those workers",
        workers.stream().mapToLong(directory::loadOf).sum());
    metrics.set(
        "drover.longest.wait.seconds",
        "Of the sessions that wait for a worker now",
        log.active().values().stream()
            .flatMap(session -> Stream.ofNullable(session.waitingSince()))
            .mapToLong(since -> Duration.between(since, now).toSeconds())
            .max()
            .orElse(0));
  }
}
