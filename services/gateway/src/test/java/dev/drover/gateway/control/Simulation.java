package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Request;
import dev.drover.model.json.Json;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Lease;
import dev.drover.model.session.Order;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.model.usage.Prices;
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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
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
  private static final WorkerReport.AgentOffer BOT =
      new WorkerReport.AgentOffer(
          "bot", "bot", "x", List.of(), List.of(), null, AgentAbout.PLAIN, WorkerReport.Cli.NONE);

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

  final Gateway[] gateways = new Gateway[2];
  final Worker[] workers = new Worker[2];

  private final Random random;
  private final boolean turnstiles;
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
    for (int i = 0; i < 2; i++) {
      gateways[i] = new Gateway("g" + i);
      workers[i] = new Worker("w" + i);
    }
    for (int i = 0; i < 3; i++) {
      OnLost policy = i == 0 ? OnLost.CONTINUE : null;
      request(i, new SessionCreated(DeciderTest.settings(policy), null, "user" + i % 2));
    }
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
      assertThat(rounds).as("rounds until the cluster is quiet").isLessThan(500);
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
      quiet = log.size() == before ? quiet + 1 : 0;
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
      request(session, PromptSubmitted.of(new PromptId("p" + requests.size()), "go", "user"));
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
              Json.with(
                  DeciderTest.settings(session == 0 ? OnLost.CONTINUE : null),
                  "model",
                  "m" + revision),
              revision,
              "user");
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
      beats.add(new Heartbeat(1, role, id, null, Heartbeat.Status.LIVE, null));
    }

    boolean isPaused() {
      return now.isBefore(pausedUntil);
    }

    boolean beatIfDue(Heartbeat.Status status, WorkerReport report) {
      boolean due = !now.isBefore(nextBeat);
      if (due) {
        nextBeat = now.plus(Membership.INTERVAL);
        beats.add(new Heartbeat(1, role, self.id(), self.rank(), status, report));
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
        roster.hear(heard, beats.get(heard)).ifPresent(this::audit);
      }
      if (heard > self.rank() && producer.isEmpty()) {
        Fleet fleet = roster.fleet();
        SlotPlan plan =
            SlotPlan.of(sessions.values(), Map.of(), fleet, now, (planned, work) -> work.run());
        for (Session session : sessions.values()) {
          Decider.decide(session, fleet, plan, IDLE, Prices.NONE, now)
              .forEach(event -> producer.add(new Written(event, null)));
          dispatch(session);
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
    PromptId running;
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
              List.of(BOT),
              held,
              List.of(),
              Map.of(),
              List.of(),
              WorkerReport.WorkerSetup.BARE));
      heldSessions.forEach(
          (session, running) -> {
            if (running.running != null) {
              write(session, running, new MessageDelta("m", "text"));
              if (random.nextInt(3) == 0) {
                finish(session, running, TurnCompleted.succeeded("done"));
              }
            }
          });
    }

    void receive(InboxMessage message) {
      SessionId session = message.session();
      if (!(message.body() instanceof InboxMessage.TakeOrder take)) {
        end(session, message.epoch());
      } else if (turnstile.admits(session, message.epoch(), take.order()) || !turnstiles) {
        if (take.order().task() instanceof Order.Open) {
          heldSessions.put(session, new RunningSession());
          heldSessions.get(session).epoch = message.epoch();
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
        executed.add(running.running);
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
