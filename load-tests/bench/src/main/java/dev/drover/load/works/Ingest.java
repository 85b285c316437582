package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Corpus;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.ToolOutput;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * How fast one gateway reads, folds and stores streams that no client follows: the limit of a
 * cluster. The gateway is frozen while a backlog is written. A bare consumer reads that backlog,
 * and then the gateway is thawed and timed until it has stored it. The first run is not counted.
 */
public final class Ingest implements Work {
  private static final int SESSIONS = 50;
  private static final int RECORDS = 1_500_000;
  private static final int DELTAS_PER_MESSAGE = 200;

  /** In seconds. The gateway's processor time is until it has sealed and indexed the backlog. */
  private record Run(double bare, double stored, double sealed, double processor) {}

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    EventLog log = new EventLog(drover.broker());
    drover.worker("worker", log.kafka());
    Gateway gateway = drover.gateway("gateway", log.kafka());
    gateway.awaitWorker();
    OpenTurns turns = new OpenTurns(gateway, lab.own(log.workersProducer()), scale.of(SESSIONS));
    KafkaConsumer<String, byte[]> bare = lab.own(log.consumer(EventLog.TOPIC));
    Footprint footprint = new Footprint(lab, gateway.process);
    Corpus prose = Corpus.prose(scale.of(32 << 20));
    Corpus buildLog = Corpus.buildLog(scale.of(32 << 20));
    int records = scale.of(RECORDS);

    List<Run> runs = new ArrayList<>();
    for (int i = 0; i <= scale.runs(); i++) {
      bare.seekToEnd(bare.assignment());
      bare.assignment().forEach(bare::position);
      Duration processor = footprint.cpu();
      double bareSeconds;
      try (Program.Freeze frozen = gateway.process.freeze()) {
        writeBacklog(turns, records, prose, buildLog);
        bareSeconds = secondsToRead(bare, records);
      }
      long thawed = System.nanoTime();
      turns.awaitStored();
      double stored = secondsSince(thawed);
      gateway.awaitSealedAndIndexed(turns.bytes() / turns.records());
      runs.add(
          new Run(
              bareSeconds,
              stored,
              secondsSince(thawed),
              footprint.cpu().minus(processor).toMillis() / 1e3));
    }
    turns.stop();

    List<Run> warm = runs.subList(1, runs.size());
    Samples own = Samples.of(warm, run -> records / run.stored());
    Samples peer = Samples.of(warm, run -> records / run.bare());
    double share = own.median() / peer.median();
    report.row(
        "One gateway's ingest, %s events of %d bytes in %d sessions"
            .formatted(format(records), turns.bytes() / turns.records(), turns.count()),
        "%s: **%s%%**".formatted(own.in("/s"), format(100 * share)),
        "a bare Kafka consumer " + peer.in("/s"),
        "60%",
        share >= 0.6);
    report.row(
        "The same, until it is also sealed and indexed",
        "%s, and %s of the gateway's CPU for each event"
            .formatted(
                Samples.of(warm, run -> records / run.sealed()).in("/s"),
                Samples.of(warm, run -> run.processor() * 1e6 / records).in(" µs")),
        "");
  }

  /** The sessions take turns with each record. Half stream a message, and half a tool's lines. */
  private static void writeBacklog(OpenTurns turns, int records, Corpus prose, Corpus buildLog) {
    for (int i = 0; i < records; i++) {
      int session = i % turns.count();
      String part = "p" + turns.records() / turns.count() / DELTAS_PER_MESSAGE;
      turns.write(
          session,
          session % 2 == 0
              ? new MessageDelta(part, prose.next(40))
              : new ToolOutput(part, buildLog.next(100)));
    }
    turns.flush();
  }

  private static double secondsToRead(KafkaConsumer<String, byte[]> consumer, int records) {
    long began = System.nanoTime();
    for (long read = 0; read < records; ) {
      int polled = consumer.poll(Duration.ofMinutes(1)).count();
      if (polled == 0) {
        throw new IllegalStateException("The bare consumer got too few records: " + read);
      }
      read += polled;
    }
    return secondsSince(began);
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
