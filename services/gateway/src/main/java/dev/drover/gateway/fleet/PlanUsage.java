package dev.drover.gateway.fleet;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.SessionFilter;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.session.Gauges;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How much of its plan each agent has used, as the latest of its sessions has heard. */
public final class PlanUsage implements SessionLog.Listener {
  private static final int RECALLED_SESSIONS = 500;

  /**
   * An agent with one set of credentials.
   *
   * @param holder the user or the project that they belong to
   */
  record Account(String agent, CredentialSource source, @Nullable String holder) {}

  interface Accounts {
    Account of(String agent, SessionOwner owner, @Nullable String project);
  }

  private final Accounts accounts;
  private final Map<Account, Gauges> byAccount = new HashMap<>();

  /** Runs whenever an agent's figures have changed. */
  private Runnable onChange = () -> {};

  PlanUsage(Accounts accounts) {
    this.accounts = accounts;
  }

  /**
   * Follows the log, and recalls what the newest sessions had heard before this gateway started.
   */
  public void follow(SessionLog log, Runnable listener, Faults faults) {
    onChange = listener;
    log.listen(this);
    log.query(
            store ->
                store.sessions(
                    new SessionFilter(
                        null, null, Map.of(), null, null, RECALLED_SESSIONS, null, null)))
        .onSuccess(newest -> newest.forEach(this::note))
        .onFailure(failure -> faults.retrying(PlanUsage.class, null, failure));
  }

  @Override
  public void onChange(Change change) {
    // Each change carries the gauges along, and the owner's credentials may have changed since.
    Gauges before = change.before() == null ? null : change.before().gauges();
    Gauges after = change.after().gauges();
    if (after != null && (before == null || !Objects.equals(before.limitsAt(), after.limitsAt()))) {
      note(change.after());
    }
  }

  AgentView addTo(AgentView agent, Account account) {
    Gauges latest = byAccount.get(account);
    return latest == null
        ? agent
        : agent.withLimits(latest.limits(), requireNonNull(latest.limitsAt()));
  }

  private void note(Session session) {
    Gauges heard = session.gauges();
    if (heard == null || heard.limitsAt() == null) {
      return;
    }
    Account account =
        accounts.of(session.workingAgent(), SessionOwner.of(session), session.settings().project());
    Gauges known = byAccount.get(account);
    if (known == null || heard.limitsAt().isAfter(requireNonNull(known.limitsAt()))) {
      byAccount.put(account, heard);
      onChange.run();
    }
  }
}
