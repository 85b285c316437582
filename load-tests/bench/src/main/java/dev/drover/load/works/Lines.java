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

/** One process prints as fast as it can, to one client. */
public final class Lines implements Work {
  @Override
  public void run(Lab lab, Scale scale, Report report) throws Exception {
    List<Channel> peer = List.of(Websocketd.open(lab));
    Sessions session = Sessions.open(new Drover(lab).serve("data"), Drover.LINES, 1);
    Race.run(scale, time -> session.play(Load.lines(time)), time -> Trial.run(Load.lines(time), peer))
        .compareRates(report, "lines", "100-byte lines, one process to one client", "websocketd", 10);
  }
}
