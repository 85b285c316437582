package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Outage;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.log.Outages;
import dev.drover.platform.log.Prompts;
import dev.drover.platform.log.SessionRecords;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Prints one session's records, each with its verdict, and then its outages. */
final class TracePrinter implements SessionRecords.Reader {
  private static final String ROW = "%8s %9s %9s %5s  %-22s %s%n";
  private static final int NAME_CHARS = 60;

  /** A line agent's prompts have no turn to end. */
  private static final int MAX_NAMES = 10_000;

  private final boolean json;
  private final TopicPartition partition;
  private final Outages outages = new Outages();

  /** Of the turns that have not ended, or were lost. */
  private final Map<PromptId, String> turnNames = new HashMap<>();

  private boolean isKnown;
  private long firstMillis = -1;
  private long lastMillis;

  private TracePrinter(boolean json, TopicPartition partition) {
    this.json = json;
    this.partition = partition;
  }

  /** With no blob store, it prints what Kafka has. */
  static void print(
      KafkaSettings settings, @Nullable ObjectStore blobs, SessionId id, boolean json) {
    try (Cluster cluster = Cluster.connect(settings)) {
      SessionRecords records = new SessionRecords(cluster, blobs, id);
      TracePrinter trace = new TracePrinter(json, records.partition());
      records.read(0, trace);
      if (!trace.isKnown) {
        throw ErrorCode.SESSION_NOT_FOUND.exception(
            "Kafka has no record of " + id + ". List sessions with: drover sessions");
      }
      trace.printOutages();
    }
  }

  @Override
  public void beginAt(Session snapshot) {
    isKnown = true;
    System.err.println(
        "The records up to "
            + snapshot.span().lastSeq()
            + " are no longer kept, or are sealed in a blob store that this configuration lacks.");
  }

  @Override
  public void accept(LogRecord record) {
    isKnown = true;
    byte[] value = record.value();
    Event event = LogRecord.MALFORMED.equals(record.rejection()) ? null : record.event();
    String rejection = record.rejection();
    if (firstMillis < 0) {
      begin(record);
    }
    if (json) {
      ObjectNode line =
          Json.object().put("partition", partition.partition()).put("offset", record.seq());
      line.putPOJO("timestamp", Instant.ofEpochMilli(record.timestamp()))
          .put("accepted", rejection == null);
      if (rejection != null) {
        line.put("rejection", rejection);
      }
      line.set(
          "value",
          event == null
              ? TextNode.valueOf(new String(value, UTF_8))
              : Json.read(value, JsonNode.class));
      System.out.println(Json.text(line));
    } else {
      printRow(
          record,
          event,
          rejection,
          event == null ? new String(value, UTF_8) : nameOfTurn(event) + Json.text(event.data()));
      if (event != null && rejection == null) {
        note(event);
      }
    }
  }

  private void note(Event event) {
    outages.accept(event);
    Conversation.promptIn(event.data())
        .filter(prompt -> turnNames.size() < MAX_NAMES)
        .ifPresent(prompt -> turnNames.put(prompt.id(), '"' + Prompts.nameOf(prompt) + '"'));
    if (event.data() instanceof TurnCompleted end && end.status() != TurnStatus.LOST) {
      turnNames.remove(event.turn());
    }
  }

  /** For the records that begin and end a turn. */
  private String nameOfTurn(Event event) {
    String name = turnNames.get(event.turn());
    return name != null
            && (event.data() instanceof TurnStarted || event.data() instanceof TurnCompleted)
        ? Text.abbreviate(name, NAME_CHARS) + " "
        : "";
  }

  private void printOutages() {
    for (Outage outage : outages.all()) {
      System.out.println();
      OutageText.of(outage, turnNames.get(outage.lostTurn()))
          .forEach(line -> System.out.println(Text.printable(line)));
    }
  }

  private void begin(LogRecord first) {
    firstMillis = first.timestamp();
    lastMillis = firstMillis;
    if (!json) {
      System.err.printf(
          "%s, partition %d, from %s%n",
          partition.topic(), partition.partition(), Instant.ofEpochMilli(firstMillis));
      System.out.printf(ROW, "OFFSET", "AT ms", "GAP ms", "EPOCH", "TYPE", "DATA");
    }
  }

  private void printRow(
      LogRecord record, @Nullable Event event, @Nullable String rejection, String data) {
    System.out.printf(
        ROW,
        record.seq(),
        record.timestamp() - firstMillis,
        record.timestamp() - lastMillis,
        event == null || event.epoch() == 0 ? "-" : event.epoch(),
        event == null ? "-" : Text.oneLine(event.type(), 40),
        (rejection == null ? "" : "REJECTED (" + rejection + ") ") + Text.oneLine(data, 100));
    lastMillis = record.timestamp();
  }
}
