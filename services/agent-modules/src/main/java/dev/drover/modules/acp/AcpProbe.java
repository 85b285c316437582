package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.LlmRule;
import dev.drover.agent.probe.Cli;
import dev.drover.agent.probe.Probe;
import dev.drover.model.Versions;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.Abilities.Option;
import dev.drover.model.json.Json;
import dev.drover.modules.common.Answers;
import dev.drover.modules.common.RpcDialogue;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks an ACP agent what it offers, which it says only to a session. It lists no levels of
 * reasoning, because a session shows only those of its present model.
 *
 * @param arguments what to add to the agent's command, to keep it from starting other programs
 */
record AcpProbe(List<String> arguments) implements Probe {
  /** Commands follow a new session at once, or never. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  @Override
  public Abilities ask(Cli cli) {
    RpcDialogue rpc = new RpcDialogue(cli.talk(arguments.toArray(String[]::new)));
    JsonNode agent = rpc.call("initialize", Opening.greeting());
    Opening.checkVersion(agent);
    Abilities known =
        Abilities.NONE.withVersion(
            Versions.findIn(agent.at("/agentInfo/version").asText()).orElse(null));
    ObjectNode place = Json.object().put("cwd", cli.directory().toString());
    place.putArray("mcpServers");
    JsonNode reply = rpc.exchange("session/new", place);
    if (reply.at("/error/code").asInt() == Opening.AUTH_REQUIRED) {
      return known.withSignedIn(mayLackOnlyAModel(cli) ? null : false);
    }
    JsonNode state = RpcDialogue.resultOf("session/new", reply);
    String session = Answers.text(state, "sessionId");
    List<Option> commands = commands(rpc);
    discard(rpc, agent, session);
    Set<Quirk> quirks = Quirk.of(agent.at("/agentInfo/name").asText());
    // An open session is no proof of a sign-in: some agents find out at the first prompt.
    return known
        .withModels(models(state, quirks), AcpDriver.Options.of(cli.descriptor()).modelsClosed())
        .withModes(quirks.contains(Quirk.WORKSPACE_MODES) ? List.of() : modes(state))
        .withCommands(commands);
  }

  /** A session's model goes on the command line, and may be what completes its provider. */
  private static boolean mayLackOnlyAModel(Cli cli) {
    return AcpDriver.Options.of(cli.descriptor()).modelFlag() != null
        && (cli.descriptor().authentication().keyIn(cli.environment()).isPresent()
            || cli.environment().containsKey(LlmRule.BASE_URL));
  }

  private static List<Option> models(JsonNode state, Set<Quirk> quirks) {
    return options(Choice.model().read(state))
        .map(model -> quirks.contains(Quirk.WRAPPED_MODELS) ? unwrapped(model) : model)
        .distinct()
        .toList();
  }

  private static Option unwrapped(Option model) {
    return Answers.option(Choice.unwrapped(model.id()), model.label());
  }

  /** Where an id is a URL, people name the mode instead, and the driver takes either. */
  private static List<Option> modes(JsonNode state) {
    return options(Choice.mode().read(state))
        .flatMap(
            mode ->
                mode.id().contains(":") && mode.label() != null
                    ? Stream.of(
                        new Option(mode.label().toLowerCase(Locale.ROOT), mode.label()), mode)
                    : Stream.of(mode))
        .toList();
  }

  private static Stream<Option> options(Choice choice) {
    if (choice.names.containsKey("")) {
      throw Answers.garbled("list of " + choice.kind + "s");
    }
    return choice.names.entrySet().stream()
        .map(entry -> Answers.option(entry.getKey(), entry.getValue()));
  }

  private static List<Option> commands(RpcDialogue rpc) {
    return rpc.notification(
            message -> message.at("/params/update").has("availableCommands"), PATIENCE)
        .map(message -> Answers.items(message.at("/params/update"), "availableCommands"))
        .map(commands -> Answers.options(commands, "name", "description"))
        .orElse(List.of());
  }

  /** Keeps the session out of the user's history, as far as the agent allows. */
  private static void discard(RpcDialogue rpc, JsonNode agent, String session) {
    Stream.of("delete", "close")
        .filter(agent.at("/agentCapabilities/sessionCapabilities")::hasNonNull)
        .findFirst()
        .ifPresent(
            way ->
                rpc.attempt("session/" + way, Json.object().put("sessionId", session), PATIENCE));
  }
}
