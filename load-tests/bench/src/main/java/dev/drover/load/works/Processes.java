package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;

import dev.drover.load.report.Report;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Footprint;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Scale;
import dev.drover.load.rig.Waits;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import java.util.List;
import java.util.stream.Stream;

/** What a live agent process costs the worker that holds it. */
public final class Processes implements Work {
  @Override
  public void run(Lab lab, Scale scale, Report report) {
    Drover drover = new Drover(lab);
    String kafka = drover.broker();
    Program process = drover.worker("worker", kafka);
    Gateway gateway = drover.gateway("gateway", kafka);
    Waits.until("the worker to join", () -> !gateway.client.workers().isEmpty());
    Footprint worker = new Footprint(lab, process);

    // Classes and thread pools come with the first few, and are no cost of each.
    List<SessionId> first = start(gateway, scale.of(20));
    first.forEach(gateway.client::stop);
    Waits.until("the agents to end", () -> childrenOf(process) == 0);
    long heap = worker.liveHeap();
    long resident = worker.resident();
    long threads = worker.threads();

    int count = scale.of(500);
    start(gateway, count);
    if (childrenOf(process) != count) {
      throw new IllegalStateException("The worker has " + childrenOf(process) + " children.");
    }
    double heapEach = (worker.liveHeap() - heap) / (double) count;
    double residentEach = (worker.resident() - resident) / (double) count;
    long added = worker.threads() - threads;
    report.row(
        count + " live processes on one worker",
        "%s KiB resident each, of which %s live heap; %d more threads"
            .formatted(format(residentEach), format(heapEach), added),
        "with none: %s MiB, %d threads".formatted(format(resident / 1024.0), threads),
        "under 200 KiB; no thread per pipe",
        residentEach < 200 && added < count / 10);
  }

  /** Returns once each has echoed a line. */
  private static List<SessionId> start(Gateway gateway, int count) {
    List<SessionId> sessions =
        Stream.generate(
                () -> gateway.client.create(NewSession.of(Drover.CAT).withPrompt("up")).id())
            .limit(count)
            .toList();
    for (SessionId session : sessions) {
      Waits.until(
          "an agent's echo",
          () ->
              gateway
                  .get("/v1/sessions/" + session + "/events")
                  .findValuesAsText("type")
                  .contains("output"));
    }
    return sessions;
  }

  private static long childrenOf(Program worker) {
    return ProcessHandle.of(worker.pid()).orElseThrow().children().count();
  }
}
