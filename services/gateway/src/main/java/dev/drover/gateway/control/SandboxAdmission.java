package dev.drover.gateway.control;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import java.util.List;

/**
 * Refuses a new session that needs a sandbox or an egress proxy which no worker has. A worker that
 * is away, or is still trying its sandbox, counts: the session waits for it. Pure.
 */
public final class SandboxAdmission {
  private SandboxAdmission() {}

  /** Throws a {@link DroverException} with the cause. */
  public static void check(Scheduler.Needs needs, Fleet fleet) {
    List<Member> workers =
        fleet
            .all(Role.WORKER)
            .filter(
                worker ->
                    worker.report().offer(needs.agent()).isPresent()
                        && worker.report().hasLabels(needs.labels()))
            .toList();
    // A session may wait for the first worker with its labels.
    if (workers.isEmpty()) {
      return;
    }
    List<Member> offering =
        workers.stream()
            .filter(worker -> worker.report().setup().maySoonOffer(needs.sandbox()))
            .toList();
    if (offering.isEmpty()) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "No worker that could run the session offers the sandbox '%s'. %s"
              .formatted(needs.sandbox(), causeOn(workers.get(0), needs)));
    }
    if (needs.isPersonal()
        && offering.stream()
            .allMatch(
                worker -> worker.knows(Format.TEAMS_1) && !worker.takesPersonalCredentials())) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The session cannot start. " + SessionOffers.refusalOfPersonal(offering.get(0)));
    }
    if (needs.egressProxy()
        && offering.stream().noneMatch(worker -> worker.report().setup().hasEgressProxy())) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The session cannot start. " + Scheduler.NO_EGRESS_PROXY);
    }
  }

  private static String causeOn(Member worker, Scheduler.Needs needs) {
    WorkerReport.WorkerSetup setup = worker.report().setup();
    String broken = setup.brokenSandboxes().get(needs.sandbox());
    return broken != null
        ? "On worker %s it does not work: %s".formatted(worker.id(), broken)
        : "Worker %s offers %s. Name another sandbox in the session or its project, or set a worker's sandbox.kind."
            .formatted(worker.id(), String.join(" and ", setup.sandboxes()));
  }
}
