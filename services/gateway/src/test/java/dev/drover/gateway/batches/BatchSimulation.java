package dev.drover.gateway.batches;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.batches.BatchRecord.Cancel;
import dev.drover.gateway.batches.BatchRecord.Definition;
import dev.drover.gateway.batches.BatchRecord.Round;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.log.TestClock;
import dev.drover.gateway.loop.Faults;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One batch in one thread, run by two gateways at once, with the real fold, records, runner and
 * report. The workers, the agents and the owner are models. The topic is compacted as it goes.
 */
final class BatchSimulation {
  static final String ID = "b_1";
  static final int ITEMS = 12;
  static final int CONCURRENCY = 3;

  @SuppressWarnings("ArrayRecordComponent")
  record Stored(String key, byte[] value) {}

  /** With no state, the log has forgotten a deleted task. */
  record Change(SessionId id, Session after) {}

  final Random random;
  final TestClock clock = new TestClock();
  final Faults faults = new Faults(clock);
  final boolean catchesUp;
  final NavigableMap<Long, Stored> topic = new TreeMap<>();
  final List<Change> changes = new ArrayList<>();
  final SimulatedGateway[] gateways = new SimulatedGateway[2];

  /** The last state of each task that was ever made. */
  final Map<Run, Session> tasks = new LinkedHashMap<>();

  final Set<Run> published = new HashSet<>();

  /** What broke a promise as it happened. */
  final List<String> violations = new ArrayList<>();

  boolean hasFaults = true;

  /** The forge's rate limit is used up until then. */
  Instant limitedUntil = Instant.MIN;

  int refusedByLimit;

  private final Consumer<String> onSeen;
  private final BatchTable truth = new BatchTable();
  private final Map<SessionId, Session> sessions = new LinkedHashMap<>();
  private final int[] pausedFor = new int[2];
  private long nextOffset;

  BatchSimulation(long seed, boolean catchesUp, Consumer<String> onSeen) {
    this.random = new Random(seed);
    this.catchesUp = catchesUp;
    this.onSeen = onSeen;
    Combinations all =
        new Combinations(
            NewBatch.of(NewTask.forAgent("bot", "Go."))
                .withRepos(IntStream.range(0, ITEMS).mapToObj(i -> "/r" + i).toList())
                .withTitle("Go.")
                .withConcurrency(CONCURRENCY)
                .withTrial(seed % 3 == 0 ? 2 : null)
                .withBudget(seed % 4 == 0 ? new Budget(40L, null, null) : null)
                .withPublish(new BatchPublication("fix", null, null)));
    store(all.pages());
    store(
        List.of(
            new Definition(all.withoutLists(), 1, "ann", UserRole.MEMBER, clock.instant(), null)));
    Arrays.setAll(gateways, i -> new SimulatedGateway(this));
  }

  Batch batch() {
    return truth.find(ID).orElseThrow();
  }

  /** Any step, in any order, with faults. */
  void suffer(int steps) {
    for (int step = 0; step < steps; step++) {
      clock.advance(Duration.ofMillis(50));
      int which = random.nextInt(2);
      int roll = random.nextInt(1000);
      if (roll < 850) {
        if (pausedFor[which]-- <= 0) {
          gateways[which].step();
        }
      } else if (roll < 965) {
        pick(task -> !task.hasStopped()).ifPresent(this::advance);
      } else if (roll < 985) {
        deleteOrForget(gateways[which]);
      } else if (roll < 989) {
        ask(gateways[which]);
      } else if (roll < 994) {
        pausedFor[which] = random.nextInt(250);
      } else if (roll < 997) {
        gateways[which].kill();
        gateways[which] = new SimulatedGateway(this);
      } else {
        compact();
      }
    }
  }

  /** No more faults, until nothing is left to do. */
  void heal() {
    hasFaults = false;
    for (int rounds = 0;
        !Stream.of(gateways).allMatch(SimulatedGateway::isQuiet)
            || pick(task -> !task.hasStopped()).isPresent();
        rounds++) {
      assertThat(rounds).as("rounds until the batch is done").isLessThan(20_000);
      clock.advance(Duration.ofMillis(50));
      Stream.of(gateways).forEach(SimulatedGateway::step);
      pick(task -> !task.hasStopped()).ifPresent(this::advance);
    }
  }

  /** Keeps only the last record of each key. */
  void compact() {
    Set<String> later = new HashSet<>();
    topic.descendingMap().values().removeIf(record -> !later.add(record.key()));
  }

  long store(List<? extends BatchRecord> records) {
    records.forEach(
        record -> {
          onSeen.accept(
              record.getClass().getSimpleName() + (batchHas(record.name()) ? " again" : ""));
          put(record.name(), Json.bytes(record));
        });
    return nextOffset - 1;
  }

  long erase(Collection<String> names) {
    names.forEach(name -> put(name, null));
    return nextOffset - 1;
  }

  void createTask(Run run) {
    int roll = hasFaults ? random.nextInt(30) : Integer.MAX_VALUE;
    if (roll < 2) {
      throw (roll == 0 ? ErrorCode.GIT_FAILED : ErrorCode.NO_WORKERS).exception("No.");
    }
    SessionId id = run.taskIn(ID);
    if (sessions.containsKey(id)) {
      onSeen.accept("created by both");
      return;
    }
    if (tasks.containsKey(run)) {
      violations.add(run + " ran twice");
    }
    Settings settings =
        Settings.of("bot", true)
            .asTask(new Assignment(null, Duration.ofHours(1), null, false, run.in(ID)));
    append(
        id,
        new SessionCreated(
            settings, PromptSubmitted.of(PromptId.derivedFrom(id.value()), "Go.", "ann"), "ann"),
        null);
    Progress progress = batch().progress();
    if (progress.isSkipped(run)) {
      onSeen.accept("created after it was given up");
    } else if (progress.items().get(run.item()).run() == null) {
      violations.add(run + " was held");
    }
    // One that was given up is stopped as soon as it is seen.
    if (tasks.entrySet().stream()
            .filter(task -> !task.getValue().hasStopped() && !progress.isSkipped(task.getKey()))
            .count()
        > CONCURRENCY) {
      violations.add(run + " is one too many");
    }
  }

  WorkspacePublished publish(Run run) {
    if (tasks.get(run).result().status() != TurnStatus.SUCCEEDED) {
      violations.add(run + " was published without having succeeded");
    }
    if (clock.instant().isBefore(limitedUntil)) {
      refusedByLimit++;
      throw ForgeException.unavailable("The rate limit is used up.", limitedUntil);
    }
    if (hasFaults && random.nextInt(8) == 0) {
      throw ErrorCode.GIT_FAILED.exception("No.");
    }
    published.add(run);
    return new WorkspacePublished("fix", "commit " + run, true);
  }

  void append(SessionId id, Payload data, PromptId turn) {
    Session before = sessions.get(id);
    int epoch = data instanceof SessionAssigned ? 1 : turn == null ? 0 : before.epoch();
    Event event = Event.of(id, clock.instant(), data).inTurn(turn).inEpoch(epoch);
    if (Fold.apply(before, new Entry(changes.size(), event)) instanceof Verdict.Accepted accepted) {
      Session after = accepted.next();
      sessions.put(id, after);
      tasks.put(Run.of(after.settings().batch()), after);
      changes.add(new Change(id, after));
    }
  }

  private boolean batchHas(String name) {
    return truth.all().anyMatch(batch -> batch.has(name));
  }

  private void put(String name, byte[] value) {
    String key = BatchTable.keyOf(ID, name);
    topic.put(nextOffset++, new Stored(key, value));
    truth.apply(BatchTable.parse(key, value), clock.instant());
  }

  /** What a controller, a worker and an agent would do next. */
  private void advance(Session task) {
    PromptId turn = PromptId.derivedFrom(task.id().value());
    Usage usage = new Usage(null, 1 + task.usage().tokens() + random.nextInt(9), 0, 0, 0, null);
    if (task.result() != null) {
      append(
          task.id(),
          new SessionStopped(Objects.requireNonNullElse(task.stopReason(), "done")),
          null);
    } else if (task.phase() == Session.Phase.STOPPING) {
      append(task.id(), TurnCompleted.interrupted(), turn);
    } else if (task.lease() == null) {
      append(task.id(), new SessionAssigned("w", 1), null);
      append(task.id(), new TurnStarted(), turn);
    } else if (random.nextInt(3) == 0) {
      append(task.id(), new UsageUpdated(usage), turn);
    } else {
      append(
          task.id(),
          (random.nextInt(4) == 0
                  ? TurnCompleted.failed("api_error", "No.")
                  : TurnCompleted.succeeded("Done."))
              .withUsage(usage),
          turn);
    }
  }

  /** The log forgets a deletion after a day, which no request to create a task outlasts. */
  private void deleteOrForget(SimulatedGateway gateway) {
    pick(Session::hasStopped)
        .ifPresent(
            task -> {
              if (task.phase() == Session.Phase.STOPPED) {
                gateway
                    .runner
                    .collect(task)
                    .onSuccess(kept -> append(task.id(), new SessionDeleted(null, "ann"), null));
              } else if (Stream.of(gateways).noneMatch(SimulatedGateway::isStartingATask)) {
                onSeen.accept("forgotten");
                Stream.of(gateways).forEach(SimulatedGateway::timeOut);
                sessions.remove(task.id());
                changes.add(new Change(task.id(), null));
              }
            });
  }

  /** The owner cancels, or retries and resumes. */
  private void ask(SimulatedGateway gateway) {
    boolean cancels = random.nextInt(3) == 0;
    String round = "r" + random.nextLong();
    gateway
        .catchUp()
        .onSuccess(
            current ->
                gateway
                    .table()
                    .find(ID)
                    .map(Batch::progress)
                    .ifPresent(
                        progress -> {
                          List<Progress.Item> again =
                              progress.items().stream()
                                  .filter(
                                      item ->
                                          !item.isOpen()
                                              && item.status() != BatchItem.Status.SUCCEEDED)
                                  .toList();
                          Round next =
                              Batches.roundOf(
                                  round,
                                  again,
                                  new Budget(60 + progress.spent().inputTokens(), null, null),
                                  null,
                                  "ann",
                                  clock.instant());
                          if (!next.republish().isEmpty()) {
                            onSeen.accept("published again");
                          }
                          gateway.write(
                              ID,
                              List.of(
                                  cancels
                                      ? new Cancel(
                                          progress.lastRound(), new Failure("cancelled", "By Ann."))
                                      : next));
                        }));
  }

  private Optional<Session> pick(Predicate<Session> which) {
    List<Session> all = sessions.values().stream().filter(which).toList();
    return all.isEmpty() ? Optional.empty() : Optional.of(all.get(random.nextInt(all.size())));
  }
}
