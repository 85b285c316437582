package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Check;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Request;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Verify;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Lease;
import dev.drover.model.session.Order;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.inbox.OrderSequence;
import dev.drover.platform.log.PartitionSnapshot;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.FleetTracker;
import dev.drover.platform.members.Heartbeat;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Membership;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.StoredSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster in one thread, with the real fold, roster, plan, decider, order sequence and sealer.
 * The network, the processes and the agents are models. Both controllers act on every session at
 * once.
 */
final class Simulation {
  private static final IdleTimeouts IDLE =
      new IdleTimeouts(Duration.ofSeconds(20), Duration.ofMinutes(1));
  private static final List<WorkerReport.AgentOffer> AGENTS =
      Stream.of("bot", "spare")
          .map(
              id ->
                  new WorkerReport.AgentOffer(
                      id,
                      id,
                      "x",
                      List.of(),
                      List.of(),
                      null,
                      AgentAbout.PLAIN,
                      WorkerReport.Cli.NONE))
          .toList();

  /** An event, and the worker that wrote it, if one did. */
  record Written(Event event, Incarnation worker) {}

  static final List<SessionId> SESSIONS =
      List.of(new SessionId("s0"), new SessionId("s1"), new SessionId("s2"));

  /** By offset. The records that ask for a cut are not among them. */
  final NavigableMap<Long, Written> log = new TreeMap<>();

  final SimulatedHistory history;
  private final Consumer<String> onFault;

  /** Each prompt that an agent was given. */
  final List<PromptId> executed = new ArrayList<>();

  /** The agent that ran each. */
  final Map<PromptId, String> ranOn = new HashMap<>();

  final Gateway[] gateways = new Gateway[2];
  final Worker[] workers = new Worker[2];

  private final Random random;
  private final boolean turnstiles;
  private final boolean thirdWaits;
  private final List<Heartbeat> beats = new ArrayList<>();
  private final List<InboxMessage> inbox = new ArrayList<>();

  /** One for each producer, dead or alive. Each keeps its own order, and no other. */
  private final List<Deque<Written>> unsent = new ArrayList<>();

  private final Deque<Written> client = producer();
  private final List<Event> requests = new ArrayList<>();
  private Instant now = Instant.EPOCH;

  Simulation(long seed, boolean turnstiles, Consumer<String> onFault) {
    this.random = new Random(seed);
    this.onFault = onFault;
    history = new SimulatedHistory(random, SESSIONS, onFault);
    this.turnstiles = turnstiles;
    this.thirdWaits = seed % 4 != 0;
    for (int i = 0; i < 2; i++) {
      gateways[i] = new Gateway("g" + i);
      workers[i] = new Worker("w" + i);
    }
    for (int i = 0; i < 3; i++) {
      request(i, new SessionCreated(settingsOf(i), null, "user" + i % 2));
    }
  }

  /**
   * The first follows up every cause, the second waits and parks, and both have a check. The third
   * has a long wait, or is a task with a schema.
   */
  private Settings settingsOf(int session) {
    Duration wait = Duration.ofSeconds(30);
    SessionOptions.Builder options = SessionOptions.builder();
    if (session == 0) {
      options.recovery(new Recovery(wait, List.of(new AgentChoice("spare", null))));
    } else if (session == 1) {
      options.recovery(new Recovery(wait, List.of())).onFailure(OnFailure.PARK);
    } else if (thirdWaits) {
      options.recovery(new Recovery(wait.multipliedBy(4), List.of()));
    }
    options.verify(session < 2 ? Verify.of("make") : null);
    Settings settings =
        Records.with(
            DeciderTest.settings(session == 0 ? OnLost.CONTINUE : null),
            "options",
            options.build());
    return session < 2 || thirdWaits
        ? settings
        : settings.asTask(new Assignment(null, Duration.ofHours(1), Json.object(), false, null));
  }

  /** Any step, in any order, with faults. */
  void suffer(int steps) {
    for (int step = 0; step < steps; step++) {
      now = now.plusMillis(100);
      int which = random.nextInt(2);
      int roll = random.nextInt(204);
      if (roll < 50) {
        pick(unsent.stream().filter(queue -> !queue.isEmpty()).toList())
            .ifPresent(queue -> append(queue.remove()));
      } else if (roll < 110) {
        gateways[which].step(random.nextInt(8));
      } else if (roll < 150) {
        pick(inbox).ifPresent(this::mistreat);
      } else if (roll < 180) {
        workers[which].step();
      } else if (roll < 193) {
        ask();
      } else if (roll < 200) {
        harm(which);
      } else {
        history.step();
      }
    }
  }

  /** No more faults, for long enough that all work can end. */
  void heal() {
    history.blobs.away = false;

    IntStream.range(0, 3)
        .forEach(session -> request(session, new SessionResumed(null, "user", null)));
    for (int i = 0; i < 2; i++) {
      gateways[i].pausedUntil = Instant.EPOCH;
      workers[i].pausedUntil = Instant.EPOCH;
      workers[i] = workers[i].draining ? new Worker(workers[i].self.id()) : workers[i];
    }
    for (int quiet = 0, rounds = 0; quiet < 8; rounds++) {
      assertThat(rounds).as("rounds until the cluster is quiet").isLessThan(2000);
      int before = log.size();
      for (int i = 0; i < 2; i++) {
        now = now.plusSeconds(2);
        workers[i].step();
        gateways[i].step(Integer.MAX_VALUE);
      }
      inbox.forEach(this::deliver);
      inbox.clear();
      unsent.forEach(
          queue -> Stream.generate(queue::poll).takeWhile(Objects::nonNull).forEach(this::append));
      for (Session session : gateways[0].sessions.values()) {
        if (session.phase() == Session.Phase.PARKED && log.size() == before) {
          request(SESSIONS.indexOf(session.id()), new SessionResumed(null, "user", null));
        }
      }
      boolean waits =
          gateways[0].sessions.values().stream()
              .anyMatch(session -> session.limitWait().isPresent());
      quiet = log.size() == before && !waits ? quiet + 1 : 0;
    }
  }

  private void append(Written record) {
    log.put(history.append(record.event()).offset(), record);
  }

  private void ask() {
    int roll = random.nextInt(48);
    int session = random.nextInt(3);
    if (roll >= 40) {
      request(session, control(roll - 40, session));
    } else if (roll < 26) {
      request(
          session,
          PromptSubmitted.of(new PromptId("p" + requests.size()), "go", "user")
              .runOn(roll < 5 ? new AgentChoice("spare", null) : null));
    } else if (roll < 34) {
      // A client that got no reply asks again.
      pick(requests).ifPresent(again -> client.add(new Written(again, null)));
    } else if (roll < 39) {
      Event earlier = pick(requests).orElseThrow();
      if (earlier.data() instanceof PromptSubmitted prompt) {
        client.add(
            new Written(
                Event.of(
                        earlier.session(),
                        now,
                        new ControlRequested(ControlRequested.Action.INTERRUPT, "user", null))
                    .inTurn(prompt.id()),
                null));
      }
    } else {
      request(session, new ControlRequested(ControlRequested.Action.STOP, "user", null));
    }
  }

  private Payload control(int roll, int session) {
    int revision =
        Optional.ofNullable(gateways[0].sessions.get(new SessionId("s" + session)))
                .map(Session::revision)
                .orElse(0)
            + 1;
    return switch (roll) {
      case 0, 1 -> new SessionParked(null, "user", null);
      case 2 -> new ControlRequested(ControlRequested.Action.RESTART, "user", null);
      case 3 ->
          new SessionUpdated(
              Json.with(settingsOf(session), "model", "m" + revision), revision, "user");
      case 4 ->
          new SessionResumed(
              null,
              "user",
              PromptSubmitted.of(new PromptId("p" + requests.size()), "note", "user"));
      default -> new SessionResumed(null, "user", null);
    };
  }

  private void request(int session, Payload data) {
    Event event =
        Event.of(new SessionId("s" + session), now, data)
            .requestedAs(new Request("r" + requests.size(), ""));
    requests.add(event);
    client.add(new Written(event, null));
  }

  private void harm(int which) {
    Instant until = now.plusSeconds(random.nextInt(25));
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> workers[which].pausedUntil = until;
      case 3, 4 -> gateways[which].pausedUntil = until;
      case 5 -> {
        loseTail(workers[which].producer);
        workers[which] = new Worker(workers[which].self.id());
      }
      case 6 -> {
        loseTail(gateways[which].producer);
        gateways[which] = new Gateway(gateways[which].self.id());
      }
      case 7 -> workers[which].draining |= random.nextInt(4) == 0;
      default -> {}
    }
  }

  private void loseTail(Deque<Written> producer) {
    for (int lost = random.nextInt(producer.size() + 1); lost > 0; lost--) {
      producer.removeLast();
    }
  }

  /** Delivers it, loses it, or delivers it and keeps it for another time. */
  private void mistreat(InboxMessage message) {
    int fate = random.nextInt(10);
    if (fate > 0) {
      deliver(message);
    }
    if (fate < 8) {
      inbox.remove(message);
    }
  }

  private void deliver(InboxMessage message) {
    Stream.of(workers)
        .filter(worker -> worker.self.rank() == message.incarnation() && !worker.isPaused())
        .forEach(worker -> worker.receive(message));
  }

  private <T> Optional<T> pick(List<T> choices) {
    return choices.isEmpty()
        ? Optional.empty()
        : Optional.of(choices.get(random.nextInt(choices.size())));
  }

  private Deque<Written> producer() {
    unsent.add(new ArrayDeque<>());
    return unsent.get(unsent.size() - 1);
  }

  private abstract class Service {
    final Incarnation self;
    final Deque<Written> producer = producer();
    Instant pausedUntil = Instant.EPOCH;
    private final Role role;
    private Instant nextBeat = Instant.EPOCH;

    Service(Role role, String id) {
      this.role = role;
      this.self = new Incarnation(id, beats.size());
      beats.add(beat(null, Heartbeat.Status.LIVE, null));
    }

    private Heartbeat beat(Long rank, Heartbeat.Status status, WorkerReport report) {
      return Records.with(
          new Heartbeat(1, role, self.id(), rank, status, report), "formats", List.of("fold/3"));
    }

    boolean isPaused() {
      return now.isBefore(pausedUntil);
    }

    boolean beatIfDue(Heartbeat.Status status, WorkerReport report) {
      boolean due = !now.isBefore(nextBeat);
      if (due) {
        nextBeat = now.plus(Membership.INTERVAL);
        beats.add(beat(self.rank(), status, report));
      }
      return due;
    }
  }

  final class Gateway extends Service {
    final Map<SessionId, Session> sessions = new LinkedHashMap<>();
    private final FleetTracker roster = new FleetTracker(Role.GATEWAY, self);
    private final Map<SessionId, Lease> ordered = new HashMap<>();

    /** The offset of the next record. */
    private long read;

    private int heard;

    Gateway(String id) {
      super(Role.GATEWAY, id);
      startFromSnapshot();
    }

    private void startFromSnapshot() {
      PartitionSnapshot snapshot = history.latestSnapshot();
      sessions.clear();
      SESSIONS.forEach(id -> sessions.compute(id, (same, none) -> snapshot.sessions().get(id)));
      read = snapshot.offset();
      if (read > 0) {
        onFault.accept("started from a snapshot");
      }
    }

    /** Reads a little, and acts on what may be a stale view. */
    void step(int records) {
      if (isPaused()) {
        return;
      }
      if (beatIfDue(Heartbeat.Status.LIVE, null)) {
        ordered.clear();
      }
      if (read < history.start(0)) {
        startFromSnapshot();
      }
      for (int n = 0; n < records && log.ceilingKey(read) != null; n++) {
        long seq = log.ceilingKey(read);
        Event event = log.get(seq).event();
        read = seq + 1;
        if (Fold.apply(sessions.get(event.session()), new Entry(seq, event))
            instanceof Verdict.Accepted accepted) {
          sessions.put(event.session(), accepted.next());
        }
      }
      for (int n = 0; n < records && heard < beats.size(); n++, heard++) {
        roster.hear(heard, Instant.EPOCH, beats.get(heard)).ifPresent(this::audit);
      }
      if (heard > self.rank() && producer.isEmpty()) {
        Fleet fleet = roster.fleet();
        SlotPlan plan =
            SlotPlan.of(
                sessions.values(),
                Map.of(),
                fleet,
                StoredSettings.EMPTY,
                now,
                (planned, work) -> work.run());
        for (Session session : sessions.values()) {
          Decider.decide(session, fleet, plan, TestRules.of(IDLE, StoredSettings.EMPTY), now)
              .forEach(event -> producer.add(new Written(event, null)));
          dispatch(session);
        }
        endWaits();
      }
    }

    /** Every claim is won, as it may be by two gateways whose views are stale. */
    private void endWaits() {
      List<Session> recovering =
          sessions.values().stream().filter(session -> session.retry() != null).toList();
      SharedLimit limit =
          SharedLimit.of(
              recovering.stream()
                  .filter(session -> session.retry().stage() != Retry.Stage.OVER)
                  .toList(),
              recovering.stream()
                  .map(Session::retry)
                  .filter(Retry::answered)
                  .map(Retry::resumeAt)
                  .max(Comparator.naturalOrder())
                  .orElse(null),
              now);
      for (Session session : recovering) {
        SharedLimit.Step step =
            session.limitWait().isPresent() ? limit.stepOf(session) : new SharedLimit.Stay();
        if (step instanceof SharedLimit.Claim) {
          step = new SharedLimit.Reschedule(PromptRescheduled.Reason.PROBE, null);
        }
        if (step instanceof SharedLimit.Reschedule change) {
          Payload data = new PromptRescheduled(change.reason(), change.resumeAt(), "controller");
          producer.add(
              new Written(
                  Event.of(session.id(), now, data).inTurn(session.retry().followUp()), null));
        }
      }
    }

    private void dispatch(Session session) {
      Lease lease = session.lease();
      if (lease != null && !lease.equals(ordered.put(session.id(), lease))) {
        lease
            .orders()
            .forEach(
                order ->
                    send(
                        lease.worker(),
                        session.id(),
                        session.epoch(),
                        new InboxMessage.TakeOrder(order, heard)));
      }
    }

    private void audit(Member from) {
      for (WorkerReport.HeldSession held : from.report().sessions()) {
        Session session = sessions.get(held.id());
        if (session != null && OrderSender.isOver(held.epoch(), session)) {
          send(from.incarnation(), held.id(), held.epoch(), new InboxMessage.Revoke());
        }
      }
    }

    private void send(Incarnation worker, SessionId session, int epoch, InboxMessage.Body body) {
      InboxMessage message = new InboxMessage(1, worker.rank(), session, epoch, body);
      inbox.add(message);
      if (inbox.size() > 16) {
        inbox.remove(random.nextInt(inbox.size()));
      }
    }
  }

  /** A session on a worker. */
  static final class RunningSession {
    int epoch;
    int taken;
    String agent;
    PromptId running;
    Recovery recovery;
    Order.Attempt attempt;
    boolean checking;
  }

  final class Worker extends Service {
    final Map<SessionId, RunningSession> heldSessions = new LinkedHashMap<>();
    boolean draining;
    private final OrderSequence turnstile = new OrderSequence();

    Worker(String id) {
      super(Role.WORKER, id);
    }

    void step() {
      if (isPaused()) {
        return;
      }
      List<WorkerReport.HeldSession> held =
          heldSessions.entrySet().stream()
              .map(
                  each ->
                      new WorkerReport.HeldSession(
                          each.getKey(), each.getValue().epoch, each.getValue().taken, false))
              .toList();
      beatIfDue(
          draining ? Heartbeat.Status.LEAVING : Heartbeat.Status.LIVE,
          new WorkerReport(
              Map.of(),
              1,
              AGENTS,
              held,
              List.of(),
              Map.of(),
              List.of(),
              WorkerReport.WorkerSetup.BARE));
      heldSessions.forEach(
          (session, running) -> {
            if (running.checking) {
              finish(session, running, verdict(running.attempt));
            } else if (running.running != null) {
              write(session, running, new MessageDelta("m", "text"));
              if (random.nextInt(3) == 0) {
                checkOrFinish(session, running, outcome(running));
              }
            }
          });
    }

    private void checkOrFinish(SessionId session, RunningSession running, TurnCompleted end) {
      if (running.attempt == null || end.status() != TurnStatus.SUCCEEDED) {
        finish(session, running, end);
        return;
      }
      running.checking = true;
      if (running.attempt.verify() != null) {
        write(session, running, new CheckStarted("make", running.attempt.number(), 3));
      }
    }

    /** A session has a check or a schema, and not both. */
    private TurnCompleted verdict(Order.Attempt attempt) {
      Check check = attempt.verify() == null ? null : Check.exited(random.nextInt(3), "");
      if (check == null ? random.nextInt(3) == 0 : check.passed()) {
        return TurnCompleted.succeeded("done").withCheck(check);
      }
      TurnCompleted end =
          TurnCompleted.failed(check == null ? Failure.INVALID_OUTPUT : Failure.CHECK_FAILED, "No.")
              .withCheck(check);
      return (check == null ? attempt.repairs() : attempt.number() < 3)
          ? end.continuing(null)
          : end;
    }

    private TurnCompleted outcome(RunningSession running) {
      int roll = random.nextInt(10);
      if (roll >= 4) {
        return TurnCompleted.succeeded("done");
      }
      Failure error =
          new Failure(
              "api_error",
              "No.",
              roll == 0 ? Failure.Kind.AUTH : Failure.Kind.RATE_LIMITED,
              roll < 2 ? null : now.plusSeconds(random.nextInt(45)));
      TurnCompleted end = TurnCompleted.failed(error);
      return running.recovery != null && running.recovery.covers(error, now)
          ? end.continuing("key")
          : end;
    }

    void receive(InboxMessage message) {
      SessionId session = message.session();
      if (!(message.body() instanceof InboxMessage.TakeOrder take)) {
        end(session, message.epoch());
      } else if (turnstile.admits(session, message.epoch(), take.order()) || !turnstiles) {
        if (take.order().task() instanceof Order.Open open) {
          heldSessions.put(session, new RunningSession());
          heldSessions.get(session).epoch = message.epoch();
          heldSessions.get(session).agent = open.settings().agent();
        }
        Optional.ofNullable(heldSessions.get(session))
            .ifPresent(running -> take(session, running, take.order()));
      }
    }

    private void take(SessionId session, RunningSession running, Order order) {
      running.taken = order.number();
      if (order.task() instanceof Order.Confirm) {
        write(session, running, new SessionConfirmed());
      } else if (order.task() instanceof Order.Run run) {
        running.running = run.prompt().id();
        running.recovery = run.recovery();
        running.attempt = run.attempt();
        executed.add(running.running);
        ranOn.put(running.running, running.agent);
      } else if (order.task() instanceof Order.Interrupt interrupt
          && interrupt.turn().equals(running.running)) {
        finish(session, running, TurnCompleted.interrupted());
      } else if (order.task() instanceof Order.Stop) {
        if (running.running != null) {
          finish(session, running, TurnCompleted.interrupted());
        }
        write(session, running, new SessionReleased("stopped"));
        end(session, running.epoch);
      }
    }

    private void end(SessionId session, int epoch) {
      turnstile.end(session, epoch);
      heldSessions.computeIfPresent(
          session, (id, running) -> running.epoch <= epoch ? null : running);
    }

    private void finish(SessionId session, RunningSession running, TurnCompleted end) {
      write(
          session, running, new CheckpointSaved(new CheckpointId(running.epoch, running.taken), 1));
      write(session, running, end);
      running.running = null;
      running.checking = false;
    }

    private void write(SessionId session, RunningSession running, Payload data) {
      producer.add(
          new Written(
              Event.of(session, now, data)
                  .inTurn(running.running)
                  .inEpoch(running.epoch)
                  .acking(running.taken),
              self));
    }
  }
}
