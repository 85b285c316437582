package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Load;
import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * What idle sessions cost a gateway. Each is a copy of the log of one real session, which ran a
 * turn and gave up its process. They were made a second apart.
 */
public final class IdleSessions implements Work {
  private static final String RARE = "needle";
  private static final int FEW = 10_000;
  private static final int MANY = 100_000;

  /** Each must find something. */
  private static final List<Map.Entry<String, String>> QUERIES =
      List.of(
          Map.entry("list", "/v1/sessions?state=idle"),
          Map.entry("list by a rare word", "/v1/sessions?q=" + RARE + "1x"),
          Map.entry("list by a common word", "/v1/sessions?q=and"),
          Map.entry("search for a rare word", "/v1/search?q=" + RARE + "1x"),
          Map.entry("search for a common word", "/v1/search?q=and"));

  private record Costs(Map<String, Samples> millis, long heap) {}

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    EventLog log = new EventLog(drover.broker());
    Gateway origin = drover.serve("origin", log.kafka());
    SessionId original = origin.create(Drover.ACP);
    String prompt = Load.text(scale.run()).at(1000).upTo(3).prompt();
    origin.client.prompt(original, prompt.replace("}", ",\"word\":\"" + RARE + "\"}"));
    origin.settle(original);
    origin.client.restart(original);
    List<String> records = log.read(original, record -> record.contains("\"session.released\""));
    origin.process.close();

    copy(log, original, records, 0, scale.of(FEW));
    Costs few = measure(lab, scale, () -> drover.gateway("gateway", log.kafka()));
    copy(log, original, records, scale.of(FEW), scale.of(MANY));
    Costs many = measure(lab, scale, () -> drover.gateway("gateway", log.kafka()));

    String work = format(scale.of(MANY)) + " idle sessions: ";
    String before = "at " + format(scale.of(FEW)) + ": ";
    many.millis()
        .forEach(
            (name, cost) -> {
              Samples base = few.millis().getOrDefault(name, cost);
              double ratio = cost.median() / base.median();
              report.row(
                  work + name,
                  "%s: **%s×**".formatted(cost.in(" ms"), format(ratio)),
                  before + base.in(" ms"),
                  "within 2×",
                  ratio <= 2);
            });
    report.row(
        work + "live heap",
        format(many.heap() / 1024.0) + " MiB",
        before + format(few.heap() / 1024.0) + " MiB",
        "flat, within 10%",
        many.heap() <= 1.1 * few.heap());
  }

  private static void copy(
      EventLog log, SessionId original, List<String> records, int from, int to) {
    String created = Json.parseObject(records.get(0).getBytes(UTF_8)).path("time").asText();
    try (KafkaProducer<String, byte[]> producer = log.producer(20)) {
      for (int i = from; i < to; i++) {
        String id = SessionId.random().value();
        String earlier = Instant.parse(created).minusSeconds(MANY - i).toString();
        for (String record : records) {
          String own =
              record
                  .replace(created, earlier)
                  .replace(original.value(), id)
                  .replace(RARE, RARE + i + "x");
          producer.send(new ProducerRecord<>(EventLog.TOPIC, id, own.getBytes(UTF_8)));
        }
      }
    }
  }

  /** The first start reads the new records. The rest are restarts. */
  private static Costs measure(Lab lab, Scale scale, Supplier<Gateway> start) {
    Gateway gateway = start.get();
    List<Duration> restarts = new ArrayList<>();
    for (int i = 0; i < scale.runs(); i++) {
      // The store answers once it has caught up.
      gateway.get("/v1/sessions");
      gateway.process.close();
      gateway = start.get();
      restarts.add(gateway.startUp);
    }
    Map<String, Samples> millis = new LinkedHashMap<>();
    for (Map.Entry<String, String> query : QUERIES) {
      millis.put(query.getKey(), time(scale, gateway, query.getValue()));
    }
    millis.put("restart", Samples.of(restarts, Duration::toMillis));
    long heap = new Footprint(lab, gateway.process).liveHeap();
    gateway.process.close();
    return new Costs(millis, heap);
  }

  private static Samples time(Scale scale, Gateway gateway, String path) {
    meanMillis(gateway, path, scale.run());
    return Samples.take(scale.runs(), () -> meanMillis(gateway, path, scale.run().dividedBy(10)));
  }

  private static double meanMillis(Gateway gateway, String path, Duration time) {
    long began = System.nanoTime();
    int requests = 0;
    do {
      JsonNode page = gateway.get(path);
      if (page.path("sessions").isEmpty() && page.path("hits").isEmpty()) {
        throw new IllegalStateException(path + " found nothing.");
      }
      requests++;
    } while (System.nanoTime() - began < time.toNanos());
    return (System.nanoTime() - began) / 1e6 / requests;
  }
}
