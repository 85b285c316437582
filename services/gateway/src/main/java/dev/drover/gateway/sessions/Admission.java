package dev.drover.gateway.sessions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.control.Budgets;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.Text;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.Failure;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.config.Limits;
import dev.drover.platform.members.WorkerReport;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks requests against the limits and the agent's features, and fills in defaults. */
public final class Admission {

  private static final int MAX_ATTACHMENTS = 20;
  private static final int MAX_SKILL_BYTES = 256 * 1024;

  /** An event that is too large for the log keeps only this much of each text. */
  private static final int MAX_OPTIONS_BYTES = 16 * 1024;

  private static final int TITLE_CHARS = 80;
  private static final int USUAL_CHILDREN = 20;

  private final Limits limits;
  private final Prices prices;
  private final InstantSource clock;

  public Admission(Limits limits, Prices prices, InstantSource clock) {
    this.clock = clock;
    this.prices = prices;
    this.limits = limits;
  }

  Settings settings(
      NewSession request, WorkerReport.AgentOffer agent, @Nullable Incarnation tether) {
    String approvals = requireNonNullElse(request.approvals(), Settings.ASK);
    checkApprovals(approvals, request.mode(), agent);
    Budget budget = Budget.NONE.equals(request.budget()) ? null : request.budget();
    if (budget != null) {
      checkBudget(budget, request.model(), agent);
    }
    if (request.model() != null && !agent.has(AgentFeature.MODELS)) {
      throw unsupported(agent, "has no choice of model");
    }
    if (request.mode() != null && !agent.has(AgentFeature.MODES)) {
      throw unsupported(agent, "has no modes");
    }
    if (request.reasoning() != null && !agent.has(AgentFeature.REASONING)) {
      throw unsupported(agent, "has no levels of reasoning");
    }
    String home = agent.about().path();
    Workspace workspace =
        requireNonNullElse(
            request.workspace(), home == null ? Workspace.SCRATCH : Workspace.directory(home));
    Fields.checkWorkspace(workspace);
    if (request.onLost() == OnLost.CONTINUE && !agent.has(AgentFeature.TURNS)) {
      throw unsupported(agent, "has no turns to continue");
    }
    if (request.prompt() == null && !request.attachments().isEmpty()) {
      throw Problem.invalid("Attachments go with a prompt. Add one.");
    }
    checkAttachments(request.attachments());
    if (Json.bytes(request.options()).length > MAX_OPTIONS_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A session's optional settings take at most " + MAX_OPTIONS_BYTES + " bytes together.");
    }
    SessionOptions options = withoutDefaults(request.options());
    Fields.checkRecovery(options.recovery());
    if ((options.recovery() != null || options.onFailure() != null)
        && !agent.has(AgentFeature.TURNS)) {
      throw unsupported(agent, "has no turns for 'recovery' or 'onFailure' to follow");
    }
    Fields.checkVerify(options.verify());
    if (options.verify() != null && !agent.has(AgentFeature.TURNS)) {
      throw unsupported(agent, "has no turns for 'verify' to follow");
    }
    String title = Fields.shortText("title", request.title());
    if (request.prompt() != null) {
      checkText(request.prompt());
      title = requireNonNullElse(title, Text.oneLine(request.prompt(), TITLE_CHARS));
    }
    return new Settings(
        agent.id(),
        agent.has(AgentFeature.TURNS),
        workspace,
        approvals,
        options,
        Fields.shortText("model", request.model()),
        Fields.shortText("mode", request.mode()),
        title,
        Fields.labels("labels", request.labels()),
        Fields.labels("workerSelector", request.workerSelector()),
        tether,
        request.onLost(),
        Fields.shortText("reasoning", request.reasoning()),
        request.project(),
        Fields.sandbox(request.sandbox()),
        null,
        null,
        null,
        null,
        null);
  }

  /** An option that asks for nothing is not stored. */
  static SessionOptions withoutDefaults(SessionOptions asked) {
    return asked.toBuilder()
        .budget(Budget.NONE.equals(asked.budget()) ? null : asked.budget())
        .recovery(Recovery.NONE.equals(asked.recovery()) ? null : asked.recovery())
        .onFailure(asked.onFailure() == OnFailure.CONTINUE ? null : asked.onFailure())
        .build();
  }

  /** With its defaults filled in. */
  @Nullable Delegation delegation(@Nullable Delegation asked) {
    if (asked == null) {
      return null;
    }
    int depth = requireNonNullElse(asked.depth(), 1);
    int children =
        requireNonNullElse(asked.children(), Math.min(USUAL_CHILDREN, limits.children()));
    if (depth > limits.delegationDepth()) {
      throw Problem.invalid(
          "A session delegates to a depth of at most %d. Ask for less, or raise limits.delegationDepth."
              .formatted(limits.delegationDepth()));
    }
    if (children > limits.children()) {
      throw Problem.invalid(
          "A session has at most %d children. Ask for fewer, or raise limits.children."
              .formatted(limits.children()));
    }
    return new Delegation(depth, children);
  }

  void checkSkills(@Nullable Skills skills, WorkerReport.AgentOffer agent) {
    if (skills == null) {
      return;
    }
    if (!skills.add().isEmpty() && !agent.has(AgentFeature.SKILLS)) {
      throw unsupported(agent, "has no place for skills");
    }
    if (Json.bytes(skills).length > MAX_SKILL_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A session's own skills take at most "
              + MAX_SKILL_BYTES
              + " bytes. Put larger ones in a project.");
    }
    Fields.checkSkills(skills.add());
  }

  static void checkCanTakeTurns(Settings session, WorkerReport.AgentOffer other) {
    if (!session.turns() || !other.has(AgentFeature.TURNS)) {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "Agent '%s' has no turns, so it can neither hand over nor take over a conversation."
              .formatted(session.turns() ? other.id() : session.agent()));
    }
  }

  void checkFork(Caller caller, Session original) {
    AdminBudgets.checkFork(caller, original, prices, clock.instant());
  }

  Optional<Failure> breachOf(Session session) {
    return session.turn() == null
        ? Budgets.breach(session, prices, clock.instant())
        : Optional.empty();
  }

  /** {@code agent} is asked for only if the prompt needs a feature. */
  void checkPrompt(NewPrompt prompt, Session session, Supplier<WorkerReport.AgentOffer> agent) {
    if (prompt.steer() && !agent.get().has(AgentFeature.STEER)) {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "Agent '%s' cannot be steered. Send it as an ordinary prompt, which waits for the turn's end."
              .formatted(agent.get().id()));
    }
    // With no turn to join, a steering prompt is queued like any other.
    boolean joinsATurn = prompt.steer() && session.turn() != null;
    if (session.settings().task() != null
        && !session.staysOpen()
        && !joinsATurn
        && !session.hasStopped()) {
      throw ErrorCode.CONFLICT.exception(
          "A task has one turn, so it takes no further prompt or note. Fork it to go on from there.");
    }
    checkAttachments(prompt.attachments());
    breachOf(session)
        .ifPresent(
            why -> {
              throw new DroverException(why.code(), why.message());
            });
    int bytes = checkText(prompt.text());

    if (session.queue().size() >= limits.queuedPrompts()) {
      throw queueFull(limits.queuedPrompts() + " prompts", "queuedPrompts");
    }
    long queued =
        session.queue().stream()
            .mapToLong(
                waiting ->
                    waiting.full() != null ? waiting.full().bytes() : waiting.text().length())
            .sum();
    if (queued > 0 && queued + bytes > limits.queuedBytes()) {
      throw queueFull(limits.queuedBytes() + " bytes", "queuedBytes");
    }
  }

  private static void checkApprovals(
      String approvals, @Nullable String mode, WorkerReport.AgentOffer agent) {
    boolean isPolicy = Settings.namesAPolicy(approvals);
    if ((isPolicy || approvals.equals(Settings.DENY)) && !agent.has(AgentFeature.APPROVALS)) {
      throw unsupported(
          agent, "never asks before it acts, so '" + approvals + "' cannot be enforced");
    }
    if (isPolicy && mode != null && !Settings.asksIn(mode)) {
      throw unsupported(
          agent,
          "may act unasked in the mode '%s', so '%s' cannot be enforced"
              .formatted(Text.oneLine(mode, 64), approvals));
    }
  }

  private void checkBudget(Budget budget, @Nullable String model, WorkerReport.AgentOffer agent) {
    if (!agent.has(AgentFeature.TURNS)) {
      throw unsupported(agent, "has no turns for a budget to end");
    }
    if ((budget.tokens() != null || budget.costUsd() != null)
        && !agent.has(AgentFeature.METERING)) {
      throw unsupported(
          agent,
          "does not count its tokens during a turn, and no egress proxy knows its model's host (from LLM_BASE_URL or 'providers'), so only a budget of time can be enforced");
    }
    if (budget.costUsd() != null && prices.of(model).isEmpty()) {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          (model == null
                  ? "The session names no model for this agent. A budget of cost needs one: choose a model,"
                      + " and give its price"
                  : "The model '"
                      + Text.oneLine(model, 100)
                      + "' has no price. A budget of cost needs one: give it")
              + " under 'prices' in the gateway's drover.yaml, which is read at the start. A budget of tokens or time needs no price.");
    }
  }

  private static void checkAttachments(List<Blob> attachments) {
    attachments.forEach(upload -> Fields.checkUpload("attachments", upload));
    if (attachments.size() > MAX_ATTACHMENTS) {
      throw ErrorCode.TOO_LARGE.exception(
          "A prompt takes at most " + MAX_ATTACHMENTS + " attachments.");
    }
  }

  private int checkText(String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw Problem.invalid("The prompt holds half of a surrogate pair, which UTF-8 cannot carry.");
    }
    int bytes = text.getBytes(UTF_8).length;
    if (bytes > limits.promptBytes()) {
      throw ErrorCode.TOO_LARGE.exception(
          "The prompt has %d bytes, and the limit is %d. Shorten it, or raise limits.prompt."
              .formatted(bytes, limits.promptBytes()));
    }
    return bytes;
  }

  private static DroverException unsupported(WorkerReport.AgentOffer agent, String lack) {
    return ErrorCode.UNSUPPORTED_FEATURE.exception(
        "Agent '"
            + agent.id()
            + "' "
            + lack
            + ". Leave that setting out. If a session has it already, drop it with 'drover set'.");
  }

  private static DroverException queueFull(String limit, String setting) {
    return ErrorCode.QUEUE_FULL.exception(
        "A session queues at most %s. Wait for the agent, or raise limits.%s."
            .formatted(limit, setting));
  }
}
