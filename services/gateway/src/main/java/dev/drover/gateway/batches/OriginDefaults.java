package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a task has from the session that it is forked from, unless its batch gives
 * others. Pure.
 */
final class OriginDefaults {
  private OriginDefaults() {}

  /** With no {@code agent} and no capability, the session's own goes on. */
  static ObjectNode of(Settings original, @Nullable String agent, boolean byCapability) {
    Settings settings =
        original.runOn(
            new AgentChoice(byCapability ? "" : requireNonNullElse(agent, original.agent()), null));
    // Nobody watches a task, so it does not ask. A fallback would make a race's agents alike.
    Recovery recovery = settings.options().recovery();
    SessionOptions options =
        settings.options().toBuilder()
            .adminBudget(null)
            .delegation(null)
            .onFailure(null)
            .recovery(recovery == null ? null : new Recovery(recovery.maxWait(), List.of()))
            .build();
    return (ObjectNode)
        Json.tree(
            new NewSession(
                settings.agent(),
                null,
                false,
                List.of(),
                settings.workspace(),
                settings.model(),
                settings.mode(),
                settings.approvals().equals(Settings.ASK) ? null : settings.approvals(),
                null,
                settings.labels(),
                settings.workerSelector(),
                null,
                settings.reasoning(),
                settings.project(),
                settings.sandbox(),
                options));
  }
}
