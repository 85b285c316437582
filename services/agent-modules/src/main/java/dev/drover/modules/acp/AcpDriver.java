package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.CodingAgents;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows the turns of one ACP agent's process. */
final class AcpDriver implements Driver, JsonRpc.Handler {
  /**
   * The settings of an ACP agent. With a {@code modelFlag}, the model is chosen on its command
   * line. With {@code modelsClosed}, it takes only those that it lists.
   */
  record Options(@Nullable String modelFlag, boolean modelsClosed) {
    static Options of(AgentDescriptor agent) {
      return CodingAgents.settings(agent, Options.class);
    }
  }

  private final Port port;
  private final JsonRpc rpc;
  private final Narrator narrator;
  private final Asks asks;
  private final ToolCalls tools;
  private final Opening opening;
  private @Nullable Updates updates;

  /** A prompt that waits for the session to open. */
  private @Nullable Prompt waiting;

  private boolean interrupted;

  AcpDriver(Port port) {
    this.port = port;
    this.rpc = new JsonRpc(port, this);
    this.narrator = new Narrator(port::emit);
    this.asks = new Asks(port::emit);
    this.tools = new ToolCalls(port::emit, narrator, new Returned(port));
    this.opening = new Opening(port, rpc, this::opened);
  }

  @Override
  public List<String> arguments() {
    String flag = Options.of(port.descriptor()).modelFlag();
    return flag == null || port.settings().model() == null
        ? List.of()
        : List.of(flag + "=" + port.settings().model());
  }

  @Override
  public void prompt(Prompt prompt) {
    if (updates == null) {
      waiting = prompt;
      opening.begin();
    } else {
      send(prompt, updates);
    }
  }

  @Override
  public void answer(InteractionResolved answer) {
    asks.answer(answer);
  }

  @Override
  public void interrupt() {
    interrupted = true;
    if (updates == null) {
      waiting = null;
      complete(TurnCompleted.interrupted());
    } else {
      rpc.notify("session/cancel", opening.params());
      asks.cancelAll();
    }
  }

  @Override
  public void onMessage(ObjectNode message) {
    rpc.accept(message);
  }

  @Override
  public boolean onNotification(String method, JsonNode params) {
    if (method.equals("$/cancel_request")) {
      asks.withdraw(params.path("requestId").toString());
      return true;
    }
    if (!method.equals("session/update")) {
      return false;
    }
    JsonNode update = params.path("update");
    // Until the session is open, all else is history that a load replays, and the log has it.
    return opening.choices().onUpdate(update)
        || updates == null
        || (params.path("sessionId").equals(opening.params().path("sessionId"))
            && updates.accept(update));
  }

  @Override
  public boolean onRequest(JsonNode id, String method, JsonNode params) {
    switch (method) {
      case "session/request_permission" -> askPermission(id, params);
      case "cursor/create_plan" -> askAboutPlan(id, params);
      default -> {
        return false;
      }
    }
    return true;
  }

  private void opened() {
    Updates open = new Updates(port, narrator, tools, opening.quirks(), opening.wasResumed());
    updates = open;
    if (waiting != null) {
      send(waiting, open);
      waiting = null;
    }
  }

  private void send(Prompt prompt, Updates open) {
    ObjectNode params = opening.params();
    ArrayNode blocks = params.putArray("prompt");
    blocks.addObject().put("type", "text").put("text", prompt.text());
    if (!prompt.attachments().isEmpty() && !opening.takesImages()) {
      port.emit(
          TurnCompleted.failed(
              "unsupported_feature", "This agent takes no images. Send the prompt without."));
      return;
    }
    prompt
        .attachments()
        .forEach(
            image ->
                blocks
                    .addObject()
                    .put("type", "image")
                    .put("mimeType", image.contentType())
                    .put("data", port.store().base64(image)));
    open.beginTurn(opening.choices().model());
    rpc.call(
        "session/prompt",
        params,
        result -> complete(open.endTurn(result)),
        error -> complete(TurnCompleted.failed("api_error", JsonRpc.explain(error))));
  }

  /** Some agents answer a cancel with an error, or as if the turn were done. */
  private void complete(TurnCompleted outcome) {
    TurnCompleted end = interrupted ? TurnCompleted.interrupted() : outcome;
    interrupted = false;
    narrator.complete(end);
  }

  private void askPermission(JsonNode id, JsonNode params) {
    ToolCalls.Call call = tools.announce(params.path("toolCall"));
    List<InteractionRequested.Choice> options =
        params
            .path("options")
            .valueStream()
            .map(
                option ->
                    new InteractionRequested.Choice(
                        option.path("optionId").asText(),
                        option.path("kind").asText(),
                        option.path("name").asText()))
            .toList();
    asks.ask(
        id.toString(),
        ours ->
            new InteractionRequested(
                    ours,
                    InteractionRequested.Kind.PERMISSION,
                    call.summary(),
                    call.id,
                    call.input,
                    options,
                    List.of())
                .withTool(call.subject(opening.quirks())),
        answer -> {
          call.denied = answer.decision() == Decision.DENY;
          respond(
              id,
              choose(answer, options)
                  .map(option -> Json.object().put("outcome", "selected").put("optionId", option))
                  .orElse(Json.object().put("outcome", "cancelled")));
        });
    if (interrupted) {
      asks.cancelAll();
    }
  }

  /**
   * Ids differ from agent to agent, so a plain yes or no picks by kind, and "once" before "always".
   */
  private static Optional<String> choose(
      InteractionResolved answer, List<InteractionRequested.Choice> options) {
    List<String> kinds =
        switch (answer.decision()) {
          case ALLOW -> List.of("allow_once", "allow_always");
          case DENY -> List.of("reject_once", "reject_always");
          case CANCELLED -> List.of();
        };
    return Optional.ofNullable(answer.option())
        .or(
            () ->
                kinds.stream()
                    .flatMap(kind -> options.stream().filter(option -> option.kind().equals(kind)))
                    .map(InteractionRequested.Choice::id)
                    .findFirst());
  }

  /** Cursor's plan is only in this request, and is lost if that is refused as unknown. */
  private void askAboutPlan(JsonNode id, JsonNode params) {
    narrator.endMessage();
    narrator.said(params.path("plan").asText(""));
    asks.ask(
        id.toString(),
        ours -> InteractionRequested.permission(ours, "this plan", null, params),
        answer ->
            respond(
                id,
                Json.object()
                    .put(
                        "outcome",
                        switch (answer.decision()) {
                          case ALLOW -> "accepted";
                          case DENY -> "rejected";
                          case CANCELLED -> "cancelled";
                        })));
  }

  private void respond(JsonNode id, ObjectNode outcome) {
    rpc.respond(id, Json.object().set("outcome", outcome));
  }
}
