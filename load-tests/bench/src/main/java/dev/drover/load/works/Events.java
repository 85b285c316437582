package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.load.peers.BareKafka;
import dev.drover.load.peers.JetStream;
import dev.drover.load.peers.SandboxAgent;
import dev.drover.load.peers.Websocketd;
import dev.drover.load.report.Plots;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Scale;
import dev.drover.load.rig.Waits;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.load.stream.Stencil;
import dev.drover.load.stream.Tally;
import dev.drover.load.stream.Trial;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import io.vertx.core.http.WebSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jfree.data.xy.XYSeries;

/** Events that cannot be merged, from one agent to one client, beside the broker's own limit. */
public final class Events implements Work {
  /** Kafka's default. It fills the batches of a flood, and would add to each paced message. */
  private static final int FLOOD_LINGER_MILLIS = 5;

  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    Drover drover = new Drover(lab);
    EventLog log = new EventLog(drover.broker());
    Sessions session = Sessions.open(drover.serve("data", log.kafka()), Drover.ACP, 1);
    session.play(Load.events(scale.run()).upTo(1));
    Stencil event = new Stencil(log.firstPlanOf(session.first()));
    List<Channel> peer = List.of(BareKafka.open(lab, log, event, FLOOD_LINGER_MILLIS));
    Race.run(scale, time -> session.play(Load.events(time)), time -> Trial.run(Load.events(time), peer))
        .compareRates(
            report,
            "events",
            "Unmergeable events of %d bytes, agent to client".formatted(event.bytes()),
            "bare Kafka",
            0.6);
  }
}
