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
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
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

  /** A broker with that many sessions, and its gateway. */
  private static final class Site {
    private final Lab lab;
    private final Supplier<Gateway> start;
    private Gateway gateway;

    Site(Lab lab, Scale scale, int sessions) {
      this.lab = lab;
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
      copy(log, original, records, sessions);
      start = () -> drover.gateway("gateway", log.kafka());
      gateway = start.get();
      gateway.awaitSealedAndIndexed(
          records.stream().mapToLong(String::length).sum() / records.size());
    }

    double restartMillis() {
      gateway.process.close();
      gateway = start.get();
      return (double) gateway.startUp.toMillis();
    }

    long liveHeap() {
      return new Footprint(lab, gateway.process).liveHeap();
    }
  }

  /** The two take turns, so that a machine that drifts is fair to both. */
  private record Contest(Site few, Site many, Scale scale, Report report) {
    void compare(String what, ToDoubleFunction<Site> millis) {
      List<Double> ofFew = new ArrayList<>();
      List<Double> ofMany = new ArrayList<>();
      for (int i = 0; i < scale.runs(); i++) {
        ofFew.add(millis.applyAsDouble(few));
        ofMany.add(millis.applyAsDouble(many));
      }
      Samples base = new Samples(ofFew);
      Samples cost = new Samples(ofMany);
      double ratio = cost.median() / base.median();
      row(
          what,
          "%s: **%s×**".formatted(cost.in(" ms"), format(ratio)),
          base.in(" ms"),
          "within 2×",
          ratio <= 2);
    }

    void row(String what, String cost, String base, String target, boolean met) {
      report.row(
          format(scale.of(MANY)) + " idle sessions: " + what,
          cost,
          "at " + format(scale.of(FEW)) + ": " + base,
          target,
          met);
    }
  }

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Site few = new Site(lab.own(new Lab()), scale, scale.of(FEW));
    Site many = new Site(lab, scale, scale.of(MANY));
    Contest contest = new Contest(few, many, scale, report);
    contest.compare("restart", Site::restartMillis);
    for (Map.Entry<String, String> query : QUERIES) {
      List.of(few, many).forEach(site -> meanMillis(site.gateway, query.getValue(), scale.run()));
      contest.compare(
          query.getKey(),
          site -> meanMillis(site.gateway, query.getValue(), scale.run().dividedBy(5)));
    }
    double base = few.liveHeap() / 1024.0;
    double heap = many.liveHeap() / 1024.0;
    contest.row(
        "live heap",
        format(heap) + " MiB",
        format(base) + " MiB",
        "flat, within 10%",
        heap <= 1.1 * base);
  }

  private static void copy(EventLog log, SessionId original, List<String> records, int count) {
    String created = Json.parseObject(records.get(0).getBytes(UTF_8)).path("time").asText();
    try (KafkaProducer<String, byte[]> producer = log.producer(20)) {
      for (int i = 0; i < count; i++) {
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
