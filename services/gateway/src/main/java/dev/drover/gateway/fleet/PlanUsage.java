package dev.drover.gateway.fleet;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.SessionFilter;
import dev.drover.model.api.AgentView;
import dev.drover.model.session.Gauges;
import dev.drover.model.session.Session;
import java.util.HashMap;
import java.util.Map;

/** How much of its plan each agent has used, as the latest of its sessions has heard. */
public final class PlanUsage implements SessionLog.Listener {
  private static final int RECALLED_SESSIONS = 500;

  private final Map<String, Gauges> byAgent = new HashMap<>();

  /** Runs whenever an agent's figures have changed. */
  private Runnable onChange = () -> {};

  /**
   * Follows the log, and recalls what the newest sessions had heard before this gateway started.
   */
  public void follow(SessionLog log, Runnable listener, Faults faults) {
    onChange = listener;
    log.listen(this);
    log.query(
            store ->
                store.sessions(
                    new SessionFilter(null, null, Map.of(), null, null, RECALLED_SESSIONS, null)))
        .onSuccess(newest -> newest.forEach(this::note))
        .onFailure(failure -> faults.retrying(PlanUsage.class, null, failure));
  }

  @Override
  public void onChange(Change change) {
    note(change.after());
  }

  AgentView addTo(AgentView agent) {
    Gauges latest = byAgent.get(agent.id());
    return latest == null
        ? agent
        : agent.withLimits(latest.limits(), requireNonNull(latest.limitsAt()));
  }

  private void note(Session session) {
    Gauges heard = session.gauges();
    if (heard == null || heard.limitsAt() == null) {
      return;
    }
    Gauges known = byAgent.get(session.workingAgent());
    if (known == null || heard.limitsAt().isAfter(requireNonNull(known.limitsAt()))) {
      byAgent.put(session.workingAgent(), heard);
      onChange.run();
    }
  }
}
