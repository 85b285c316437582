package dev.drover.load.works;

import dev.drover.client.EventFeed;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.stream.Corpus;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.Receipt;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.platform.log.FactHeader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A broker, a gateway and a worker with a history. A few small sessions come first, and then the
 * bulk: sessions that each ran one long turn of messages and build logs.
 */
final class AgedCluster {
  private static final String FIRST_WORDS = "the oldest turn";
  private static final String GATEWAY = "gateway";
  private static final int SESSIONS_AT_ONCE = 20;

  /** What a gateway has on its disk. */
  record Disk(long searchIndex, long rest) {}

  private final Lab lab;
  private final Drover drover;
  private final EventLog log;
  private final KafkaProducer<String, byte[]> producer;
  private final List<SessionId> oldSessions = new ArrayList<>();
  private Program worker;
  private Gateway gateway;
  private long rawBytes;
  private long records;

  /** Blocks until the small sessions have run. */
  AgedCluster(Lab lab, int smallSessions) {
    this.lab = lab;
    drover = new Drover(lab);
    log = new EventLog(drover.broker());
    worker = drover.worker("worker", log.kafka());
    gateway = drover.gateway(GATEWAY, log.kafka());
    gateway.awaitWorker();
    producer = lab.own(log.workersProducer());
    while (oldSessions.size() < smallSessions) {
      oldSessions.add(smallSession());
    }
  }

  /** Blocks until the gateway has sealed and indexed what these sessions wrote. */
  void fill(int sessions, long bytesEach, Corpus prose, Corpus buildLog) {
    for (int left = sessions; left > 0; left -= SESSIONS_AT_ONCE) {
      OpenTurns turns = new OpenTurns(gateway, producer, Math.min(left, SESSIONS_AT_ONCE));
      for (int step = 0; turns.bytes() < bytesEach * turns.count(); step++) {
        writeStep(turns, step % turns.count(), "step" + step, prose, buildLog);
      }
      turns.awaitStored();
      turns.stop();
      rawBytes += turns.bytes();
      records += turns.records();
    }
    gateway.awaitSealedAndIndexed(rawBytes / records);
  }

  long rawBytes() {
    return rawBytes;
  }

  long blobStoreBytes() {
    return drover.storedBytes();
  }

  long kafkaBytes() {
    return drover.kafkaBytes();
  }

  /**
   * Measures the gateway's disk, and restarts it and the worker. So a cluster that has done more
   * work has no better compiled code.
   */
  Disk measureDiskAndRestart() throws SQLException {
    long all = lab.settledBytesIn(GATEWAY);
    worker.close();
    gateway.process.close();
    long index = searchIndexBytes();
    worker = drover.worker("worker", log.kafka());
    gateway = drover.gateway(GATEWAY, log.kafka());
    gateway.awaitWorker();
    return new Disk(index, all - index);
  }

  /** From exec until a further gateway is ready. It must then serve the oldest events. */
  double newGatewayMillis() {
    String name = "new-" + Ids.random();
    Gateway fresh = drover.gateway(name, log.kafka());
    require(
        fresh
            .get("/v1/sessions/" + oldSessions.get(0) + "/events")
            .toString()
            .contains(FIRST_WORDS),
        "A new gateway lacks the oldest events.");
    fresh.process.close();
    lab.delete(name);
    return (double) fresh.startUp.toMillis();
  }

  void fork(int oldSession) {
    gateway.client.fork(oldSessions.get(oldSession), NewFork.at(null));
  }

  /** Ends with the next agent's first turn, whose prompt must hold a digest of the old ones. */
  void handOff(int oldSession) {
    SessionId id = oldSessions.get(oldSession);
    gateway.client.handOff(id, Handoff.toAgent(Drover.ECHO));
    require(turn(id, "go on").contains(FIRST_WORDS), "A hand-off lacks the oldest turn.");
  }

  void traceByHttp(int oldSession) {
    String path = "/v1/sessions/" + oldSessions.get(oldSession) + "/trace?rejected=true";
    require(!gateway.get(path).path("rejected").isEmpty(), "A trace lacks its rejected record.");
  }

  void traceByCommand(int oldSession) {
    String id = oldSessions.get(oldSession).value();
    require(
        drover.start("trace", id, "--kafka", log.kafka()).finish().contains("stale_epoch"),
        "'drover trace' lacks the rejected record.");
  }

  /** Three turns, and a record of an epoch that never was. It ends with no process. */
  private SessionId smallSession() {
    SessionId id = gateway.create(Drover.SHELL);
    turn(id, "echo " + FIRST_WORDS + " | tee notes");
    Event stale = Event.of(id, Instant.now(), new MessageDelta("m", "late")).inEpoch(99);
    byte[] value = EventCodec.encode(stale);
    producer.send(
        new ProducerRecord<>(EventLog.TOPIC, null, id.value(), value, FactHeader.of(stale, value)));
    producer.flush();
    turn(id, "seq 100 | tee -a notes");
    turn(id, "wc notes");
    gateway.client.restart(id);
    return id;
  }

  private String turn(SessionId id, String prompt) {
    Receipt receipt = gateway.client.prompt(id, prompt);
    try (EventFeed feed = gateway.client.follow(id, receipt.seq())) {
      while (true) {
        Payload data = feed.next().orElseThrow().data();
        if (data instanceof TurnCompleted end) {
          require(end.error() == null, "A turn failed: " + end);
          return Objects.toString(end.text(), "");
        }
      }
    }
  }

  /** A message of 2 kB in deltas, and a command that prints 24 kB. */
  private static void writeStep(
      OpenTurns turns, int session, String id, Corpus prose, Corpus buildLog) {
    String message = prose.next(2000);
    for (int start = 0; start < message.length(); start += 250) {
      turns.write(session, new MessageDelta(id, message.substring(start, start + 250)));
    }
    turns.write(session, new MessageCompleted(id, message));
    turns.write(session, new ToolStarted(id, "shell", "execute", "npm test", null, null));
    for (int i = 0; i < 3; i++) {
      turns.write(session, new ToolOutput(id, buildLog.next(8000)));
    }
    turns.write(session, new ToolCompleted(id, "succeeded"));
  }

  private long searchIndexBytes() throws SQLException {
    try (Connection store =
            DriverManager.getConnection("jdbc:sqlite:" + lab.find(GATEWAY, "replica.db"));
        Statement query = store.createStatement();
        ResultSet size =
            query.executeQuery(
                "SELECT sum(pgsize) FROM dbstat WHERE name GLOB 'passages*' OR name GLOB 'words*'")) {
      size.next();
      return size.getLong(1);
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
