package dev.drover.worker;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.AgentReach;
import dev.drover.model.api.WorkerReach;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SetupSettings;
import dev.drover.worker.agents.WorkerSettings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the part of a heartbeat that says what this worker's agents can reach. */
final class ReachReport {
  /** For all of the lists together, as a heartbeat is sent every two seconds. */
  static final int MAX_CHARS = 8192;

  /** What JSON puts around an entry, and around an agent. */
  private static final int ENTRY_CHARS = 3;

  private static final int AGENT_CHARS = 64;

  private int room = MAX_CHARS;

  private ReachReport() {}

  static WorkerReach of(WorkerSettings settings, List<AgentReach> agents) {
    return new ReachReport()
        .report(
            settings.setup().sandbox(),
            settings.sessionLimits(),
            settings.sessionOutputBytes(),
            agents);
  }

  private WorkerReach report(
      SetupSettings.Sandbox sandbox,
      SessionLimits limits,
      @Nullable Long outputBytes,
      List<AgentReach> agents) {
    EgressSettings egress =
        requireNonNullElse(sandbox.egress(), EgressSettings.allowing(List.of()));
    boolean onHost = sandbox.kind().equals("host");
    String unproxied = onHost || sandbox.network() ? WorkerReach.OPEN : WorkerReach.NONE;
    List<AgentReach> reported = new ArrayList<>();
    for (AgentReach agent : agents) {
      if (takeRoom(agent.agent().length() + AGENT_CHARS)) {
        List<String> visible = fitting(agent.visibleSecrets());
        reported.add(
            new AgentReach(
                agent.agent(), fitting(agent.hosts()), fitting(agent.heldSecrets()), visible));
      }
    }
    return new WorkerReach(
        sandbox.egress() != null ? WorkerReach.PROXY : unproxied,
        fitting(egress.listed()),
        fitting(egress.internal()),
        egress.asks(),
        egress.companyProxy() == null ? null : egress.companyProxy().address().toString(),
        onHost ? List.of() : fitting(sandbox.mounts()),
        reported,
        limits.memoryBytes(),
        limits.processes(),
        limits.diskBytes(),
        outputBytes,
        room < 0);
  }

  private List<String> fitting(List<?> entries) {
    return entries.stream()
        .map(Object::toString)
        .distinct()
        .takeWhile(entry -> takeRoom(entry.length() + ENTRY_CHARS))
        .toList();
  }

  private boolean takeRoom(int chars) {
    room -= chars;
    return room >= 0;
  }
}
