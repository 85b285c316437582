package dev.drover.modules.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.agent.protocol.Narrator;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows the turns of one App Server. A turn of Drover's is usually one of Codex's. It is more if
 * a steering prompt came just too late for the first, or if that left a question unanswered.
 */
final class CodexDriver implements Driver, JsonRpc.Handler {
  private final Port port;
  private final JsonRpc rpc;
  private final Narrator narrator;
  private final Items items;
  private final Approvals approvals;
  private final Meter meter;
  private final Jobs jobs;
  private final ContextWindow context;
  private final PlanLimits limits;
  private final TurnErrors errors;
  private final Warnings warnings;
  private final Mode mode;
  private final Opening opening;

  /** Prompts of the running turn that Codex has yet to take. */
  private final Deque<Prompt> unsent = new ArrayDeque<>();

  private Opening.@Nullable Conversation conversation;
  private boolean begun;
  private boolean running;
  private boolean interrupted;
  private int awaitedReplies;
  private int openQuestions;
  private @Nullable String codexTurn;
  private @Nullable String unsteerable;
  private TurnCompleted outcome = TurnCompleted.interrupted();
  private String diff = "";

  /** The clock has the time zone of Codex's process. */
  CodexDriver(Port port, Provider provider, Clock clock) {
    this.port = port;
    this.rpc = new JsonRpc(port, this);
    this.narrator = new Narrator(port::emit);
    this.jobs = new Jobs(port::emit);
    this.context = new ContextWindow(port::emit);
    this.limits = new PlanLimits(port::emit);
    this.errors = new TurnErrors(limits, clock);
    this.warnings = new Warnings();
    this.items = new Items(port, narrator, jobs, context);
    this.approvals = new Approvals(port::emit, rpc, items, this::params);
    this.meter = new Meter();
    this.mode = Mode.named(port.settings().mode());
    this.opening =
        new Opening(
            port,
            rpc,
            provider,
            mode,
            open -> {
              conversation = open;
              advance();
            });
  }

  @Override
  public List<String> arguments() {
    return opening.arguments();
  }

  @Override
  public void prompt(Prompt prompt) {
    running = true;
    interrupted = false;
    diff = "";
    outcome = TurnCompleted.interrupted();
    narrator.beginTurn();
    unsent.add(prompt);
    if (!begun) {
      begun = true;
      opening.begin();
    }
    advance();
  }

  @Override
  public boolean steer(Prompt prompt) {
    unsent.add(prompt);
    advance();
    return true;
  }

  @Override
  public void answer(InteractionResolved answer) {
    approvals.answer(answer);
  }

  @Override
  public void interrupt() {
    interrupted = true;
    unsent.clear();
    if (codexTurn != null) {
      rpc.call("turn/interrupt", params().put("turnId", codexTurn), done -> {}, tooLate -> {});
    } else {
      outcome = TurnCompleted.interrupted();
    }
    advance();
  }

  @Override
  public void onMessage(ObjectNode message) {
    rpc.accept(message);
  }

  @Override
  public boolean onRequest(JsonNode id, String method, JsonNode params) {
    return approvals.onRequest(id, method, params);
  }

  @Override
  public boolean onNotification(String method, JsonNode params) {
    // Subagents have threads of their own, with their own turns.
    String thread = params.path("threadId").asText();
    boolean ours = conversation != null && thread.equals(conversation.thread());
    switch (method) {
      case "turn/started" -> {
        meter.onTurnStarted(params);
        String turn = params.at("/turn/id").asText();
        if (!ours) {
          items.subagentTurnStarted(thread, turn);
        } else {
          if (!running) {
            jobs.threadStarted(thread, new JobStarted(turn, "Codex goes on by itself", null));
          }
          started(turn);
        }
      }
      case "turn/completed" -> {
        if (jobs.hasOpenCommands(thread)) {
          request(
              "thread/backgroundTerminals/list",
              Json.object().put("threadId", thread),
              listed -> jobs.terminalsListed(thread, listed.path("data")),
              refused -> jobs.terminalsListed(thread, Json.object()));
        }
        jobs.turnCompleted(thread, params.path("turn"));
        if (!ours) {
          items.subagentTurnCompleted(thread, params.path("turn"));
        } else if (params.at("/turn/id").asText().equals(codexTurn)) {
          completed(params.path("turn"));
        }
        return ours;
      }
      case "turn/diff/updated" -> {
        diff = ours ? params.path("diff").asText("") : diff;
        return ours;
      }
      case "thread/tokenUsage/updated" -> {
        meter
            .read(params, conversation == null ? null : conversation.model())
            .ifPresent(narrator::spend);
        if (ours) {
          context.update(params.path("tokenUsage"));
        }
      }
      case "account/rateLimits/updated" -> limits.update(params.path("rateLimits"));
      case "serverRequest/resolved" -> approvals.withdraw(params.path("requestId"));
      default -> {
        boolean understood =
            items.onNotification(method, params, ours)
                || warnings.onNotification(method, params, ours, items.outOf(thread));
        if (ours && method.equals("item/completed") && !params.at("/item/questions").isEmpty()) {
          ask(params.path("item"));
        }
        return understood;
      }
    }
    return true;
  }

  private void ask(JsonNode message) {
    openQuestions++;
    approvals.askAside(
        message,
        answer -> {
          openQuestions--;
          answer.filter(text -> running).map(Prompt::of).ifPresent(unsent::add);
          advance();
        });
  }

  private void started(String turn) {
    if (!turn.equals(codexTurn)) {
      codexTurn = turn;
      if (interrupted && running) {
        interrupt();
      }
    }
  }

  private void completed(JsonNode turn) {
    codexTurn = null;
    outcome =
        switch (turn.path("status").asText()) {
          case "completed" -> TurnCompleted.succeeded("");
          case "interrupted" -> TurnCompleted.interrupted();
          default ->
              new TurnCompleted(TurnStatus.FAILED, null, errors.read(turn.path("error")), null);
        };
    if (interrupted && openQuestions > 0) {
      outcome = TurnCompleted.interrupted();
    }
    advance();
  }

  /**
   * Sends the next prompt, or ends the turn if nothing of it is left. One request is out at a time.
   */
  private void advance() {
    if (!running || awaitedReplies > 0) {
      return;
    }
    if (unsent.isEmpty()) {
      boolean waits = openQuestions > 0 && outcome.status() == TurnStatus.SUCCEEDED;
      if (codexTurn == null && !waits) {
        running = false;
        narrator.complete(
            diff.isEmpty()
                ? outcome
                : outcome.withDiff(port.store().put(diff.getBytes(UTF_8), "text/x-diff")));
      }
    } else if (conversation != null && codexTurn == null) {
      start(unsent.remove(), conversation);
    } else if (codexTurn != null && !codexTurn.equals(unsteerable)) {
      join(unsent.remove(), codexTurn);
    }
  }

  private void start(Prompt prompt, Opening.Conversation open) {
    ObjectNode params = withInput(prompt);
    String effort = port.settings().reasoning();
    if (effort != null) {
      params.put("effort", effort);
    }
    if (mode == Mode.PLAN) {
      // These settings take the place of the turn's own.
      params
          .putObject("collaborationMode")
          .put("mode", "plan")
          .putObject("settings")
          .put("model", open.model())
          .put("reasoning_effort", effort);
    }
    request(
        "turn/start",
        params,
        result -> started(result.at("/turn/id").asText()),
        error -> outcome = TurnCompleted.failed("agent_error", JsonRpc.explain(error)));
  }

  private void join(Prompt prompt, String turn) {
    request(
        "turn/steer",
        withInput(prompt).put("expectedTurnId", turn),
        taken -> {},
        refused -> {
          unsteerable = turn;
          if (!interrupted) {
            unsent.addFirst(prompt);
          }
        });
  }

  private void request(
      String method, ObjectNode params, Consumer<JsonNode> onResult, Consumer<JsonNode> onError) {
    Consumer<JsonNode> goOn =
        reply -> {
          awaitedReplies--;
          advance();
        };
    awaitedReplies++;
    rpc.call(method, params, onResult.andThen(goOn), onError.andThen(goOn));
  }

  private ObjectNode withInput(Prompt prompt) {
    ObjectNode params = params();
    ArrayNode input = params.putArray("input");
    input.addObject().put("type", "text").put("text", prompt.text());
    prompt
        .attachments()
        .forEach(
            image ->
                input.addObject().put("type", "image").put("url", port.store().dataUrl(image)));
    return params;
  }

  private ObjectNode params() {
    return Json.object().put("threadId", requireNonNull(conversation).thread());
  }
}
