package dev.drover.gateway.fleet;

import dev.drover.gateway.control.Scheduler;
import dev.drover.model.api.DrainPreview;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Works out what a drain would leave with no worker. Pure. */
final class DrainPreviews {
  private DrainPreviews() {}

  /** {@code held} are the worker's sessions, and {@code live} the workers that take sessions. */
  static DrainPreview of(
      Member worker,
      List<Session> held,
      List<Member> live,
      Function<Session, Scheduler.Needs> needsOf) {
    List<Member> others = live.stream().filter(other -> !other.id().equals(worker.id())).toList();
    int stranded = 0;
    int inDoubt = 0;
    for (Session session : held) {
      Scheduler.Needs needs = needsOf.apply(session);
      String path = needs.path();
      // Workers say whether they have a directory only once they have been asked.
      List<Member> able =
          others.stream()
              .filter(
                  other -> Scheduler.suits(other, needs) && Scheduler.hasCredential(other, needs))
              .filter(other -> path == null || other.report().paths().getOrDefault(path, true))
              .toList();
      if (able.isEmpty()) {
        stranded++;
      } else if (path != null
          && able.stream().noneMatch(other -> other.report().paths().containsKey(path))) {
        inDoubt++;
      }
    }

    List<String> warnings = new ArrayList<>();
    if (others.isEmpty()) {
      warnings.add(
          "%s is the last worker: no other takes sessions. While it is drained, no new turn starts in any session, unless another worker joins."
              .formatted(worker.id()));
    } else if (stranded > 0) {
      warnings.add(
          "%s is the last worker that can take %d of its sessions, as the others lack the agent, labels, sandbox, credential, directory or release. Their next turns will wait."
              .formatted(worker.id(), stranded));
    }
    if (inDoubt > 0) {
      warnings.add(
          "%d of its sessions can go on only if another worker has the same directory."
              .formatted(inDoubt));
    }
    List<String> soleAgents =
        worker.report().readyAgents().stream()
            .filter(
                agent ->
                    others.stream()
                        .noneMatch(other -> Scheduler.suits(other, Scheduler.Needs.of(agent))))
            .toList();
    if (!others.isEmpty() && !soleAgents.isEmpty()) {
      warnings.add("No other worker can run " + String.join(", ", soleAgents) + ".");
    }
    boolean reversible = worker.knows(Format.UNDRAIN_1);
    if (!reversible) {
      warnings.add(worker.id() + " runs an earlier release, so only a restart ends its drain.");
    }
    return new DrainPreview(others.isEmpty(), stranded, reversible, warnings);
  }
}
