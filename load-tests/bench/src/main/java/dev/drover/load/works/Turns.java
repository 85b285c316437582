package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;
import static dev.drover.load.report.Samples.formatBytes;

import dev.drover.client.EventFeed;
import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.load.stream.Load;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.TurnCompleted;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * The bytes that one short turn makes each part write, in a session that has had 10,000 turns and
 * in one that has had 10. The Java client gives each prompt an idempotency key.
 */
public final class Turns implements Work {
  private static final int FEW = 10;
  private static final int MANY = 10_000;
  private static final int MEASURED_PER_RUN = 20;

  /** Queued prompts shorten the run. The measured turns are sent one at a time. */
  private static final int QUEUED = 8;

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    String kafka = drover.broker();
    Footprint worker = new Footprint(lab, drover.worker("worker", kafka));
    Gateway gateway = drover.gateway("gateway", kafka);
    gateway.awaitWorker();
    Map<String, LongSupplier> meters = new LinkedHashMap<>();
    meters.put("Kafka", drover::kafkaBytes);
    meters.put("gateway", new Footprint(lab, gateway.process)::bytesWritten);
    meters.put("blob store", drover::storedBytes);
    meters.put("worker", worker::bytesWritten);
    String prompt = Load.text(scale.run()).at(1000).upTo(1).prompt();

    SessionId old = gateway.create(Drover.ACP);
    play(gateway, old, prompt, scale.of(MANY), QUEUED);
    Map<String, Long> ofYoung = new LinkedHashMap<>();
    Map<String, Long> ofOld = new LinkedHashMap<>();
    for (int run = 0; run < scale.runs(); run++) {
      SessionId young = gateway.create(Drover.ACP);
      play(gateway, young, prompt, FEW, 1);
      add(ofYoung, meters, () -> play(gateway, young, prompt, MEASURED_PER_RUN, 1));
      add(ofOld, meters, () -> play(gateway, old, prompt, MEASURED_PER_RUN, 1));
    }

    int turns = scale.runs() * MEASURED_PER_RUN;
    double ratio = (double) sumOf(ofOld) / sumOf(ofYoung);
    report.row(
        "Bytes written for a turn, after %s turns".formatted(format(scale.of(MANY))),
        "%s: **%s×**".formatted(describe(ofOld, turns), format(ratio)),
        "after %d: %s".formatted(FEW, describe(ofYoung, turns)),
        "within 2×",
        ratio <= 2);
  }

  /** Blocks until the turns have succeeded, and the gateway has stored them. */
  private static void play(Gateway gateway, SessionId id, String prompt, int turns, int queued) {
    try (EventFeed feed = gateway.client.follow(id, gateway.client.session(id).lastSeq())) {
      for (int sent = 0, ended = 0; ended < turns; ) {
        if (sent < turns && sent - ended < queued) {
          gateway.client.prompt(id, prompt);
          sent++;
        } else if (feed.next().orElseThrow().data() instanceof TurnCompleted end) {
          if (end.error() != null) {
            throw new IllegalStateException("A turn failed: " + end);
          }
          ended++;
          if (queued == 1) {
            // Otherwise the faster session's turns would share their writes to the store.
            gateway.awaitStore();
          }
        }
      }
    }
    gateway.awaitStore();
  }

  private static void add(Map<String, Long> sums, Map<String, LongSupplier> meters, Runnable work) {
    meters.forEach((part, meter) -> sums.merge(part, -meter.getAsLong(), Long::sum));
    work.run();
    meters.forEach((part, meter) -> sums.merge(part, meter.getAsLong(), Long::sum));
  }

  private static long sumOf(Map<String, Long> parts) {
    return parts.values().stream().mapToLong(Long::longValue).sum();
  }

  private static String describe(Map<String, Long> parts, int turns) {
    return parts.entrySet().stream()
        .map(part -> part.getKey() + " " + formatBytes(part.getValue() / turns))
        .collect(Collectors.joining(", ", formatBytes(sumOf(parts) / turns) + " (", ")"));
  }
}
