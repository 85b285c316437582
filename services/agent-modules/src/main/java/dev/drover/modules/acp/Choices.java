package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An ACP session's models, modes, levels of reasoning and commands. Agents offer the first two as
 * config options, or in older fields of their own.
 */
final class Choices {
  private final Driver.Port port;
  private final JsonRpc rpc;
  private final Choice model = Choice.model();
  private final Choice mode = Choice.mode();
  private final Choice reasoning = Choice.reasoning();
  private List<String> commands = List.of();
  private boolean wrapsModels;
  private @Nullable String version;
  private @Nullable AgentUpdated told;

  Choices(Driver.Port port, JsonRpc rpc) {
    this.port = port;
    this.rpc = rpc;
  }

  @Nullable String model() {
    return model.current;
  }

  /** Reads what a session offers, and sets what the user chose. */
  void apply(
      String session,
      @Nullable String agentVersion,
      Set<Quirk> quirks,
      JsonNode state,
      Runnable then) {
    wrapsModels = quirks.contains(Quirk.WRAPPED_MODELS);
    version = agentVersion;
    model.read(state);
    mode.read(state);
    reasoning.read(state);
    String wanted = port.settings().model();
    boolean byFlag = wanted != null && AcpDriver.Options.of(port.descriptor()).modelFlag() != null;
    Runnable done =
        () -> {
          model.settle();
          mode.settle();
          model.current = byFlag ? wanted : model.current;
          tell();
          then.run();
        };
    // The level comes last, because each model has its own.
    Runnable setLevel = () -> set(session, reasoning, port.settings().reasoning(), done);
    set(
        session,
        model,
        byFlag ? null : wanted,
        () -> set(session, mode, port.settings().mode(), setLevel));
  }

  /** Returns whether the update was about these. */
  boolean onUpdate(JsonNode update) {
    switch (update.path("sessionUpdate").asText()) {
      case "available_commands_update" ->
          commands =
              update
                  .path("availableCommands")
                  .valueStream()
                  .map(command -> command.path("name").asText())
                  .toList();
      case "current_mode_update" -> onMode(update.path("currentModeId").textValue());
      case "config_option_update" -> {
        boolean namesModel = model.readOptions(update);
        mode.readOptions(update);
        reasoning.readOptions(update);
        changed(namesModel ? model.switched() : null, mode.switched());
      }
      default -> {
        return false;
      }
    }
    if (told != null) {
      tell();
    }
    return true;
  }

  void onMode(@Nullable String id) {
    mode.current = id;
    changed(null, mode.switched());
  }

  /** Before the session is open, a switch is Drover's own, or history. */
  private void changed(@Nullable String toModel, @Nullable String toMode) {
    if (told == null) {
      return;
    }
    if (toModel != null || toMode != null) {
      port.emit(
          new AgentChanged(
              wrapsModels && toModel != null ? Choice.unwrapped(toModel) : toModel, toMode));
    }
    tell();
  }

  private void set(String session, Choice choice, @Nullable String wanted, Runnable then) {
    if (wanted == null || choice.find(wanted).orElse(wanted).equals(choice.current)) {
      then.run();
      return;
    }
    DroverException unknown = CodingAgents.unknown(choice.kind, wanted, choice.names.keySet());
    // Agents take models that they do not list. A mistyped mode must not fall back to a laxer one.
    if (choice.find(wanted).isEmpty() && (!choice.equals(model) || choice.names.isEmpty())) {
      throw unknown;
    }
    String id = choice.find(wanted).orElse(wanted);
    ObjectNode params = Json.object().put("sessionId", session);
    rpc.call(
        choice.configId == null ? "session/set_" + choice.kind : "session/set_config_option",
        choice.configId == null
            ? params.put(choice.kind + "Id", id)
            : params.put("configId", choice.configId).put("value", id),
        result -> {
          choice.current = id;
          choice.readOptions(result);
          reasoning.readOptions(result);
          then.run();
        },
        error ->
            port.fail(
                choice.names.containsKey(id)
                    ? ErrorCode.AGENT_ERROR.exception(
                        "The agent refused the %s '%s': %s"
                            .formatted(choice.kind, id, JsonRpc.explain(error)))
                    : unknown));
  }

  private void tell() {
    AgentUpdated now =
        new AgentUpdated(
            version,
            model.current,
            mode.current,
            List.copyOf(model.names.keySet()),
            List.copyOf(mode.names.keySet()),
            commands);
    if (!now.equals(told)) {
      told = now;
      port.emit(now);
    }
  }
}
