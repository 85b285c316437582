package dev.drover.gateway.sessions;

import dev.drover.gateway.policy.Rulings;
import dev.drover.model.SessionId;
import dev.drover.model.api.Policy;
import dev.drover.model.event.Settings;
import dev.drover.model.event.ToolCall;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/**
 * Puts a command that Drover would run itself to policies. Nobody is asked about such a command, so
 * each policy must allow it.
 */
public final class CommandRulings {
  private final Context context;
  private final SettingsLog settings;
  private final Rulings rulings;

  public CommandRulings(Context context, SettingsLog settings, Rulings rulings) {
    this.context = context;
    this.settings = settings;
    this.rulings = rulings;
  }

  /** The rule that does not allow the command in that field of the session, if there is one. */
  public Future<Optional<String>> ruleAgainst(
      List<String> policies, SessionId id, Settings session, String field, String command) {
    if (policies.isEmpty()) {
      return Future.succeededFuture(Optional.empty());
    }
    StoredSettings stored = settings.current();
    ToolCall call = new ToolCall(field, "execute", command, List.of(), false);
    return context
        .executeBlocking(
            () -> rulings.strictest(policies, stored, id, call, session.agent(), session.labels()),
            false)
        .map(
            ruling ->
                ruling.effect() == Policy.Effect.ALLOW
                    ? Optional.empty()
                    : Optional.of(ruling.by()));
  }
}
