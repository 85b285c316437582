package dev.drover.modules.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Narrator;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.CodingAgents;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows the turns of one Claude Code process, and hands each message to the part it is for. */
final class ClaudeDriver implements Driver {
  static final List<String> PROTOCOL =
      List.of(
          "--print",
          "--input-format=stream-json",
          "--output-format=stream-json",
          "--verbose",
          "--include-partial-messages",
          "--permission-prompt-tool=stdio");

  static final List<String> MODES =
      List.of("default", "plan", "acceptEdits", "dontAsk", "auto", "bypassPermissions");

  static final List<String> LEVELS = List.of("low", "medium", "high", "xhigh", "max");

  private final Port port;
  private final Narrator narrator;
  private final Permissions permissions;
  private final Content content;
  private final Optional<String> resumed;
  private final Meter meter;
  private final AgentState state;
  private final BackgroundWork background;
  private final Gauges gauges;
  private final McpServers mcpServers;
  private final Retries retries;
  private final ApiFailures failures = new ApiFailures();

  /**
   * The ids of the turn's prompts that no result has answered. A steering prompt may get a result
   * of its own.
   */
  private final Set<String> unanswered = new HashSet<>();

  /** The CLI has said that it has begun on the turn. */
  private boolean running;

  private boolean interrupted;

  /** An older CLI does not say when it takes a prompt from its queue. */
  private boolean announcesStarts;

  /** The CLI has taken the turn's prompt from its queue. */
  private boolean started;

  /** Why the driver has interrupted the CLI's retries. */
  private @Nullable Failure givenUp;

  private int requests;

  ClaudeDriver(Port port) {
    this.port = port;
    this.state = new AgentState(port);
    this.background = new BackgroundWork(port);
    this.gauges = new Gauges(background::emit);
    this.mcpServers = new McpServers(port);
    this.retries = new Retries(port.settings());
    this.narrator = new Narrator(background::emit);
    this.permissions = new Permissions(port, background::emit);
    this.content = new Content(port, background::emit, narrator, permissions);
    this.resumed = port.conversation();
    this.meter = new Meter(resumed.isPresent());
  }

  /** Values are joined to their flags, so that none can be taken for a flag of its own. */
  @Override
  public List<String> arguments() {
    List<String> arguments = new ArrayList<>(PROTOCOL);
    arguments.add("--permission-mode=" + requireNonNullElse(port.settings().mode(), "default"));
    if (port.settings().model() != null) {
      arguments.add("--model=" + port.settings().model());
    }
    CodingAgents.reasoning(port.settings(), LEVELS)
        .ifPresent(level -> arguments.add("--effort=" + level));
    resumed.ifPresent(id -> arguments.add("--resume=" + id));
    return arguments;
  }

  @Override
  public Map<String, String> environment() {
    return retries.environment();
  }

  @Override
  public void prompt(Prompt prompt) {
    if (requests == 0 && !port.descriptor().mcpServers().isEmpty()) {
      // On stdin, where a flag would show their secrets to every user of the machine.
      control(mcpServers.request());
    }
    interrupted = false;
    started = false;
    givenUp = null;
    if (!background.isRunning()) {
      narrator.beginTurn();
    }
    send(prompt);
  }

  @Override
  public boolean steer(Prompt prompt) {
    send(prompt);
    return true;
  }

  @Override
  public void answer(InteractionResolved answer) {
    permissions.answer(answer);
  }

  @Override
  public void interrupt() {
    interrupted = true;
    // Any sooner, it could find nothing to interrupt, and the turn would then run to its end.
    if (running) {
      control(Json.object().put("subtype", "interrupt").put("cancel_queued", true));
    }
  }

  @Override
  public void onMessage(ObjectNode message) {
    meter.onCall(message, state.model()).ifPresent(call -> onCall(message, call));
    boolean understood =
        switch (message.path("type").asText()) {
          case "stream_event" -> content.onStreamEvent(message);
          case "assistant" -> onAssistant(message);
          case "user" -> content.onUser(message);
          case "control_request" -> permissions.onRequest(message);
          case "control_cancel_request" -> permissions.onCancel(message);
          case "control_response" -> onResponse(message.path("response"));
          case "system" -> onSystem(message);
          case "result" -> onResult(message);
          case "rate_limit_event" -> onPlan(message.path("rate_limit_info"));
          case "tool_progress" -> onRetry(message.path("subagent_retry"));
          case "command_lifecycle" -> onLifecycle(message);
          default -> false;
        };
    if (understood) {
      return;
    }
    if (message.path("parent_tool_use_id").isTextual()) {
      port.emitFor(message.path("parent_tool_use_id").asText(), new Native(message));
    } else {
      background.emit(new Native(message));
    }
  }

  private void onCall(ObjectNode message, Usage call) {
    narrator.estimate(call);
    if (!message.path("parent_tool_use_id").isTextual()) {
      gauges.onCall(call, message.at("/event/delta/stop_reason").asText().equals("tool_use"));
    }
  }

  private boolean onAssistant(ObjectNode message) {
    failures.onAssistant(message);
    state.onAssistant(message);
    return content.onAssistant(message);
  }

  private boolean onResponse(JsonNode response) {
    mcpServers.onResponse(response.path("response"));
    return response.path("subtype").asText().equals("success");
  }

  private boolean onPlan(JsonNode info) {
    failures.onPlan(info);
    gauges.onPlan(info);
    return info.isObject();
  }

  private boolean onSystem(ObjectNode message) {
    switch (message.path("subtype").asText()) {
      case "init" -> onInit(message);
      case "status" -> onStatus(message);
      case "api_retry" -> onRetry(message);
      case "model_fallback" ->
          background.emit(
              Notice.warning(message.path("content").asText("Claude Code tries another model.")));
      case "compact_boundary" -> gauges.onCompaction(message.path("compact_metadata"));
      case "task_started" -> background.onStarted(message);
      case "task_updated" -> background.onUpdated(message);
      case "task_notification" -> background.onEnded(message);
      case "thinking_tokens", "task_progress", "background_tasks_changed" -> {
        // Progress that other events show better.
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private void onStatus(ObjectNode status) {
    state.onStatus(status);
    if (status.path("compact_result").asText().equals("failed")) {
      background.emit(
          Notice.warning(
              "The conversation could not be compacted. "
                  + status.path("compact_error").asText("Claude Code gave no reason.")));
    }
  }

  private boolean onRetry(JsonNode retry) {
    if (!retry.isObject()) {
      return false;
    }
    Optional<Failure> objection = retries.objectionTo(retry, Instant.now());
    if (objection.isPresent() && background.isRunning()) {
      // A prompt would wait behind this run. It stays queued, and meets the limit itself.
      background.emit(Notice.warning(objection.get().message()));
      control(Json.object().put("subtype", "interrupt"));
    } else if (objection.isPresent() && running) {
      if (!interrupted) {
        givenUp = objection.get();
        interrupt();
      }
    } else {
      background.emit(Retries.noticeOf(retry));
    }
    return true;
  }

  /** A prompt may also join a run that a background job has begun. */
  private boolean onLifecycle(ObjectNode message) {
    announcesStarts = true;
    if (message.path("state").asText().equals("started") && !unanswered.isEmpty()) {
      started = true;
      if (background.isRunning()) {
        leaveBackground();
        beginOnTurn();
      }
    }
    return true;
  }

  /** Comes at the start of every run of the model, also of one that a background job starts. */
  private void onInit(ObjectNode init) {
    state.onInit(init);
    mcpServers.onInit(init);
    failures.beginRun();
    background.setRunning(unanswered.isEmpty() || (announcesStarts && !started));
    beginOnTurn();
  }

  private void beginOnTurn() {
    running = !unanswered.isEmpty();
    if (interrupted) {
      interrupt();
    }
  }

  /** What was said for a job is no part of a turn's answer. */
  private void leaveBackground() {
    if (background.isRunning()) {
      narrator.beginTurn();
      background.setRunning(false);
    }
  }

  private boolean onResult(ObjectNode result) {
    if (isStaleResume(result)) {
      port.forgetConversation();
      port.startOver();
      return true;
    }
    running = false;
    narrator.endMessage();
    gauges.onResult(result, state.model());
    narrator.spend(meter.read(result, state.model()));
    List<String> answered =
        result.path("user_message_uuids").valueStream().map(JsonNode::asText).toList();
    boolean forAJob = answered.isEmpty() && result.path("origin").isObject();
    boolean unasked = unanswered.isEmpty() || forAJob;
    if (unasked && (!forAJob || result.path("is_error").asBoolean())) {
      background.emit(new Native(result));
    }
    leaveBackground();
    if (unasked) {
      return true;
    }
    answered.forEach(unanswered::remove);
    // An older CLI does not say what it answers.
    if (unanswered.isEmpty() || answered.isEmpty() || interrupted) {
      unanswered.clear();
      narrator.complete(outcome(result));
    }
    return true;
  }

  private void send(Prompt prompt) {
    String id = UUID.randomUUID().toString();
    ObjectNode user = Json.object().put("type", "user").put("uuid", id);
    ArrayNode blocks = user.putObject("message").put("role", "user").putArray("content");
    blocks.addObject().put("type", "text").put("text", prompt.text());
    for (Blob image : prompt.attachments()) {
      blocks
          .addObject()
          .put("type", "image")
          .putObject("source")
          .put("type", "base64")
          .put("media_type", image.contentType())
          .put("data", port.store().base64(image));
    }
    unanswered.add(id);
    port.send(user);
  }

  private void control(ObjectNode request) {
    port.send(
        Json.object()
            .put("type", "control_request")
            .put("request_id", "drover-" + ++requests)
            .set("request", request));
  }

  private boolean isStaleResume(ObjectNode result) {
    return resumed.isPresent()
        && !state.isKnown()
        && (result.path("startup_failure_reason").asText().equals("resume_target_not_found")
            || result.path("errors").path(0).asText().startsWith("No conversation found"));
  }

  /** A failed API call has the subtype "success", and an interrupt has is_error. */
  private TurnCompleted outcome(ObjectNode result) {
    String reason = result.path("terminal_reason").asText("");
    String text = result.path("result").asText("");
    if (reason.startsWith("aborted")) {
      return givenUp == null ? TurnCompleted.interrupted() : TurnCompleted.failed(givenUp);
    }
    if (!result.path("is_error").asBoolean()
        && !result.path("subtype").asText().startsWith("error")) {
      return failures
          .hiddenIn(result, Instant.now())
          .map(TurnCompleted::failed)
          .orElseGet(() -> TurnCompleted.succeeded(text));
    }
    if (result.path("api_error").asText().equals("no_credential")) {
      return TurnCompleted.failed(
          new Failure(
              "not_signed_in",
              "Claude Code is not signed in. "
                  + port.descriptor().authentication().adviceFor(port.descriptor().id()),
              Failure.Kind.AUTH,
              null));
    }
    Failure failure =
        new Failure(
            reason.equals("api_error") ? ApiFailures.CODE : "agent_error",
            text.isEmpty()
                ? result.path("errors").path(0).asText("Claude Code gave no reason.")
                : text);
    return TurnCompleted.failed(failures.classify(failure, result, Instant.now()));
  }
}
