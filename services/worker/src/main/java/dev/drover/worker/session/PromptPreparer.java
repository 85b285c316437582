package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Feature;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.platform.log.TurnSummary;
import dev.drover.platform.schema.OutputSchema;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gets prompts into the form in which a session's agent takes them. Used on the session's loop. */
final class PromptPreparer {
  private static final int MAX_QUOTED_BYTES = 1 << 20;

  private final boolean turns;
  private final @Nullable JsonNode schema;
  private final SessionWorkspace workspace;
  private final AgentSessionStore store;

  PromptPreparer(Settings settings, SessionWorkspace workspace, AgentSessionStore store) {
    this.turns = settings.turns();
    this.schema = settings.outputSchema();
    this.workspace = workspace;
    this.store = store;
  }

  /**
   * Makes the order's prompt whole. A follow-up repeats the request that it is to finish, and with
   * {@code briefing} a digest of the turns that the agent has not seen goes in front. Each turn of
   * a task is told its schema, as any may give the answer. The future may complete on any thread.
   */
  CompletableFuture<Prompt> prepare(Order.Run order, AgentDescriptor agent) {
    JsonNode wanted = schema;
    CompletableFuture<Prompt> whole = withHistory(order, agent);
    return wanted == null || order.attempt() == null
        ? whole
        : whole.thenApplyAsync(
            prompt ->
                prompt.withText(prompt.text() + "\n\n" + OutputSchema.of(wanted).instructions()),
            workspace.threads());
  }

  /**
   * Adds what people have done since the last turn. An agent that cannot resume remembers nothing
   * that could be out of date, and its prompt may be a program's input.
   */
  static Prompt withNews(Prompt prompt, List<String> news, AgentDescriptor agent) {
    return news.isEmpty() || !agent.has(Feature.RESUME)
        ? prompt
        : prompt.withText(
            prompt.text()
                + "\n\nA note from Drover. Since your last turn:\n- "
                + String.join("\n- ", news));
  }

  private CompletableFuture<Prompt> withHistory(Order.Run order, AgentDescriptor agent) {
    // An agent that resumes with no process has the log for its memory.
    boolean knowsTheLog = agent.command().isEmpty() && agent.has(Feature.RESUME);
    boolean briefs = order.briefing() && !knowsTheLog;
    if (!briefs && order.finishes() == null && order.prompt().cause() == null) {
      return fetch(order.prompt(), agent);
    }

    return store
        .turns()
        .thenCompose(
            turns ->
                fetch(
                        withFilesOfRequest(
                            briefs || !agent.has(Feature.RESUME)
                                ? withFirstRequest(order, turns)
                                : withRequest(order, turns),
                            turns),
                        agent)
                    .thenApply(
                        whole ->
                            briefs ? HistoryDigest.before(whole, turns, order.toldUpTo()) : whole));
  }

  /**
   * The model may never have seen the request, a crash may have taken the conversation that held
   * it, and a digest has only its start.
   */
  private static Prompt withRequest(Order.Run order, List<TurnSummary> turns) {
    Prompt followUp = order.prompt();
    return turns.stream()
        .map(TurnSummary::prompt)
        .filter(
            earlier ->
                order.finishes() != null
                    ? earlier.id().equals(order.finishes())
                    : followUp.cause() == Cause.LOST && earlier.cause() != Cause.LOST)
        .reduce((earlier, later) -> later)
        .map(
            first ->
                followUp
                    .withText(followUp.text() + "\n\nThe request was:\n\n" + first.text())
                    .withAttachments(first.attachments()))
        .orElse(followUp);
  }

  /** An agent may not remember where a request's files are, and a digest does not say. */
  private static Prompt withFilesOfRequest(Prompt prompt, List<TurnSummary> turns) {
    if (prompt.cause() == null || !prompt.attachments().isEmpty()) {
      return prompt;
    }
    return turns.stream()
        .map(TurnSummary::prompt)
        .filter(earlier -> earlier.cause() == null)
        .reduce((earlier, later) -> later)
        .map(
            request -> prompt.withAttachments(allBut(AgentSessionStore.imagesOf(request), request)))
        .orElse(prompt);
  }

  private static List<Blob> allBut(List<Blob> images, Prompt prompt) {
    return prompt.attachments().stream().filter(file -> !images.contains(file)).toList();
  }

  /**
   * An agent that takes over at a later attempt, or has no memory, does not know what the person
   * asked for.
   */
  private static Prompt withFirstRequest(Order.Run order, List<TurnSummary> turns) {
    Prompt followUp = withRequest(order, turns);
    Order.Attempt attempt = order.attempt();
    return turns.stream()
        .map(TurnSummary::prompt)
        .filter(
            first ->
                attempt != null
                    && first.id().equals(attempt.first())
                    && !followUp.text().contains(first.text()))
        .findFirst()
        .map(
            first ->
                followUp
                    .withText(
                        followUp.text()
                            + "\n\nThe work began with this request:\n\n"
                            + first.text())
                    .withAttachments(first.attachments()))
        .orElse(followUp);
  }

  /**
   * Fetches the whole text and the images that the agent takes, and puts other attachments into the
   * workspace.
   */
  private CompletableFuture<Prompt> fetch(Prompt prompt, AgentDescriptor agent) {
    List<Blob> images = agent.has(Feature.IMAGES) ? AgentSessionStore.imagesOf(prompt) : List.of();
    List<Blob> files = allBut(images, prompt);
    // Models refuse a message whose text is empty.
    Prompt own =
        (prompt.text().isBlank() && files.isEmpty() && !images.isEmpty()
                ? prompt.withText("See the attached image.")
                : prompt)
            .withAttachments(images);
    CompletableFuture<Prompt> ready =
        own.full() == null && images.isEmpty()
            ? CompletableFuture.completedFuture(own)
            : CompletableFuture.supplyAsync(() -> store.fetch(own), workspace.threads());
    if (!files.isEmpty()) {
      ready =
          ready.thenCombine(workspace.submit(requests -> requests.attach(files)), this::withPaths);
      if (turns && agent.command().isEmpty()) {
        ready = ready.thenApplyAsync(listed -> withJsonOf(files, listed), workspace.threads());
      }
    }
    return ready;
  }

  /** Blocks. An agent that has no process, such as a bare model, cannot open a task's payload. */
  private Prompt withJsonOf(List<Blob> files, Prompt prompt) {
    return prompt.withText(
        prompt.text()
            + files.stream()
                .filter(
                    file ->
                        file.contentType().equals("application/json")
                            && file.bytes() <= MAX_QUOTED_BYTES)
                .map(
                    file ->
                        "\n\n%s holds:\n\n%s"
                            .formatted(
                                requireNonNullElse(file.name(), "A file"),
                                new String(store.read(file), UTF_8)))
                .collect(Collectors.joining()));
  }

  /** Each line is an input of its own to a line agent, so there the paths go on the same line. */
  private Prompt withPaths(Prompt prompt, List<String> paths) {
    String text = prompt.text().stripTrailing();
    String list =
        turns ? "Attached files:\n- " + String.join("\n- ", paths) : String.join(" ", paths);
    return prompt.withText(text.isEmpty() ? list : text + (turns ? "\n\n" : " ") + list);
  }
}
