package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.CodingAgents;
import java.util.List;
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

  /** A policy may deny every try, and the model may try for ever. */
  private static final int MAX_FOLLOW_UPS = 5;

  private static final String GO_ON =
      "Take that into account and go on with the task. End with your whole answer to it.";

  private final Port port;
  private final JsonRpc rpc;
  private final Narrator narrator;
  private final Jobs jobs;
  private final ToolCalls tools;
  private final Denials denials = new Denials();
  private final Requests requests;
  private final Opening opening;
  private @Nullable Updates updates;

  /** A prompt that waits for the session to open. */
  private @Nullable Prompt waiting;

  private boolean interrupted;

  AcpDriver(Port port) {
    this.port = port;
    this.rpc = new JsonRpc(port, this);
    this.narrator = new Narrator(port::emit);
    this.jobs = new Jobs(port::emit);
    this.tools = new ToolCalls(port::emit, narrator, new Returned(port), jobs);
    this.requests = new Requests(port, rpc, narrator, tools, denials);
    this.opening = new Opening(port, rpc, this::opened, this::postponed);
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
    requests.answer(answer);
  }

  @Override
  public void interrupt() {
    interrupted = true;
    if (updates == null) {
      waiting = null;
      complete(TurnCompleted.interrupted());
    } else {
      rpc.notify("session/cancel", opening.params());
      requests.cancelAll();
    }
  }

  @Override
  public void onMessage(ObjectNode message) {
    rpc.accept(message);
  }

  @Override
  public boolean onNotification(String method, JsonNode params) {
    if (method.equals("$/cancel_request")) {
      requests.withdraw(params.path("requestId"));
      return true;
    }
    if (!method.equals("session/update")) {
      return false;
    }
    JsonNode update = params.path("update");
    if (update.path("sessionUpdate").asText().equals("notice")) {
      port.emit(Updates.notice(update));
      return true;
    }
    // Until the session is open, all else is history that a load replays, and the log has it.
    return opening.choices().onUpdate(update)
        || updates == null
        || (params.path("sessionId").equals(opening.params().path("sessionId"))
            && updates.accept(update));
  }

  @Override
  public boolean onRequest(JsonNode id, String method, JsonNode params) {
    boolean understood = requests.accept(id, method, params, opening.quirks());
    if (interrupted) {
      requests.cancelAll();
    }
    return understood;
  }

  private void opened() {
    Updates open = new Updates(port, narrator, tools, jobs, opening);
    updates = open;
    if (waiting != null) {
      send(waiting, open);
      waiting = null;
    }
  }

  /** The session did not open, and the next prompt tries again. */
  private void postponed(Failure why) {
    if (waiting != null) {
      waiting = null;
      complete(TurnCompleted.failed(why));
    }
  }

  private void send(Prompt prompt, Updates open) {
    ObjectNode params = opening.params();
    ArrayNode blocks = params.putArray("prompt");
    if (!prompt.attachments().isEmpty() && !opening.takesImages()) {
      port.emit(
          TurnCompleted.failed(
              "unsupported_feature", "This agent takes no images. Send the prompt without."));
      return;
    }
    blocks.addObject().put("type", "text").put("text", denials.tellBefore(prompt.text()));
    prompt
        .attachments()
        .forEach(
            image ->
                blocks
                    .addObject()
                    .put("type", "image")
                    .put("mimeType", image.contentType())
                    .put("data", port.store().base64(image)));
    narrator.beginTurn();
    call(params, open, 0);
  }

  /** One of Drover's turns goes on with further prompts, until the model has heard each denial. */
  private void call(ObjectNode params, Updates open, int followUps) {
    open.beginPrompt();
    rpc.call(
        "session/prompt",
        params,
        result -> {
          TurnCompleted outcome = open.endPrompt(result);
          if (outcome.status() != TurnStatus.SUCCEEDED
              || interrupted
              || denials.isEmpty()
              || followUps == MAX_FOLLOW_UPS) {
            complete(outcome);
            return;
          }
          ObjectNode next = opening.params();
          next.putArray("prompt")
              .addObject()
              .put("type", "text")
              .put("text", denials.tellBefore(GO_ON));
          call(next, open, followUps + 1);
        },
        error -> complete(TurnCompleted.failed(Failures.ofError(error))));
  }

  /** Some agents answer a cancel with an error, or as if the turn were done. */
  private void complete(TurnCompleted outcome) {
    TurnCompleted end = interrupted ? TurnCompleted.interrupted() : outcome;
    interrupted = false;
    narrator.complete(end);
  }
}
