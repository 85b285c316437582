package dev.drover.conformance;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.Feature;
import dev.drover.agent.McpServer;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each feature means, as something that can be tried. Every method throws a {@link Breach} if
 * it does not hold.
 */
final class Checks {
  /** An agent that does not stream is silent until it is too late to interrupt it. */
  private static final Duration FIRST_WORDS = Duration.ofSeconds(10);

  private final Subject subject;
  private final Path directory;

  /** The turn that checked reasoning. It serves for usage too, as a CLI takes seconds to start. */
  private @Nullable TurnCompleted reasoned;

  Checks(Subject subject, Path directory) {
    this.subject = subject;
    this.directory = directory;
  }

  /** A new feature does not compile until it has a check. */
  Runnable of(Feature feature) {
    return switch (feature) {
      case TURNS -> () -> inSession(Checks::turns);
      case APPROVALS -> () -> inSession(Checks::approvals);
      case RESUME -> () -> inSession(Checks::resume);
      case STEER -> () -> inSession(Checks::steer);
      case IMAGES -> () -> inSession(Checks::images);
      case USAGE -> this::usage;
      case METERING -> () -> inSession(Checks::metering);
      case MODELS -> this::models;
      case MODES -> this::modes;
      case REASONING -> this::reasoning;
      case MCP -> this::mcp;
    };
  }

  /** A line is taken, and something is printed after it. */
  void lines() {
    inSession(
        session -> {
          session.prompt("hello");
          Payload fate =
              session
                  .await(
                      "the line to be taken",
                      event ->
                          event.data() instanceof PromptDelivered
                              || event.data() instanceof PromptDropped)
                  .data();
          if (fate instanceof PromptDropped) {
            String end =
                session.finished().copy().completeOnTimeout("", 5, TimeUnit.SECONDS).join();
            throw Breach.of(
                Text.oneLine("The agent took no input. " + end + " " + session.printed(), 500));
          }
          Payload sign =
              session
                  .await(
                      "a line on stdout. Does the agent flush its output?",
                      event ->
                          event.data() instanceof AgentExited
                              || (event.data() instanceof Output output
                                  && output.stream() == Channel.STDOUT))
                  .data();
          Breach.unless(
              sign instanceof Output,
              "The agent exited, and printed nothing on stdout. "
                  + Text.oneLine(session.printed(), 300));
        });
  }

  /**
   * An interrupt ends its turn, before the agent is ready or in mid-stream, and the next turn runs.
   */
  void interrupt() {
    inSession(
        session -> {
          Prompt early = Prompt.of(Script.SLOW);
          session.on(
              host -> {
                host.prompt(early);
                host.interrupt(early.id());
              });
          endsByInterrupt(session, early.id());
          PromptId slow = session.prompt(Script.SLOW);
          session.within(
              FIRST_WORDS, firstIn(slow, MessageDelta.class, MessageCompleted.class, Output.class));
          session.on(host -> host.interrupt(slow));
          endsByInterrupt(session, slow);
          succeeds(session.turn(Script.FIRST));
        });
  }

  /**
   * Two turns succeed with an answer, deltas add up to their messages, and a third runs after the
   * process is killed.
   */
  private static void turns(Harness session) {
    for (String prompt : List.of(Script.FIRST, Script.RECALL)) {
      Breach.unless(
          !succeeds(session.turn(prompt)).isBlank(),
          "A turn succeeded, but had no text. If the entry has jsonl rules, none of them took any.");
    }
    Map<String, String> streamed =
        session.all(MessageDelta.class).stream()
            .collect(
                Collectors.groupingBy(
                    MessageDelta::message,
                    Collectors.mapping(MessageDelta::text, Collectors.joining())));
    streamed.forEach(
        (id, text) ->
            Breach.unless(
                session.all(MessageCompleted.class).contains(new MessageCompleted(id, text)),
                "A message's deltas do not add up to a message.completed."));
    Optional<ProcessHandle> process =
        session
            .last(AgentStarted.class)
            .map(AgentStarted::pid)
            .filter(pid -> session.all(AgentExited.class).isEmpty())
            .flatMap(ProcessHandle::of);
    if (process.isPresent()) {
      process.get().destroyForcibly();
      session.first(AgentExited.class);
      succeeds(session.turn(Script.FIRST));
    }
  }

  private static void approvals(Harness session) {
    for (Decision decision : List.of(Decision.DENY, Decision.ALLOW)) {
      List<String> before = filesIn(session.workspace());
      PromptId turn = session.answering(decision).prompt(Script.TOOL);
      Breach.unless(
          awaitIn(session, turn, InteractionRequested.class) instanceof InteractionRequested,
          "The turn ended without asking: " + describe(session.endOf(turn)));
      succeeds(session.endOf(turn));
      boolean allowed = decision == Decision.ALLOW;
      Breach.unless(
          filesIn(session.workspace()).equals(before) != allowed,
          allowed ? "An allowed tool made no file." : "A denied tool made a file.");
      String status = allowed ? "succeeded" : "denied";
      Breach.unless(
          session.all(ToolCompleted.class).stream().anyMatch(tool -> tool.status().equals(status)),
          "No tool.completed says '" + status + "'.");
    }
  }

  private static void resume(Harness session) {
    succeeds(session.turn(Script.FIRST));
    session.reopen(
        session.last(ConversationUpdated.class).map(ConversationUpdated::id).orElse(null));
    mentions(succeeds(session.turn(Script.RECALL)), Script.WORD);
    List<MessageCompleted> messages = session.all(MessageCompleted.class);
    Breach.unless(
        messages.stream().map(MessageCompleted::text).distinct().count() == messages.size(),
        "The resume repeated a message.");
  }

  private static void steer(Harness session) {
    PromptId turn = session.answering(Decision.ALLOW).prompt(Script.BUSY);
    awaitIn(session, turn, ToolStarted.class);
    Prompt steering = Prompt.of(Script.RECALL);
    session.on(host -> host.steer(turn, steering));
    mentions(succeeds(session.endOf(turn)), Script.WORD);
    Breach.unless(
        session.events().stream().anyMatch(event -> steering.id().equals(event.turn())),
        "The agent did not take the prompt into its turn.");
  }

  private static void images(Harness session) {
    Blob image = session.store().put(Script.redImage(), "image/png");
    mentions(
        succeeds(
            session.endOf(session.prompt(Prompt.of(Script.IMAGE).withAttachments(List.of(image))))),
        "red");
  }

  private void usage() {
    if (reasoned == null) {
      inSession(session -> countsTokens(session.turn(Script.FIRST)));
    } else {
      countsTokens(reasoned);
    }
  }

  private static void countsTokens(TurnCompleted end) {
    succeeds(end);
    Breach.unless(
        end.usage() != null && end.usage().outputTokens() > 0,
        "The turn's end has no count of tokens.");
  }

  /** A turn with a tool calls the model twice, and the count must rise with each call. */
  private static void metering(Harness session) {
    countsTokens(session.answering(Decision.ALLOW).turn(Script.TOOL));
    Breach.unless(
        session.all(UsageUpdated.class).stream()
                .map(update -> update.usage().tokens())
                .filter(tokens -> tokens > 0)
                .distinct()
                .count()
            > 1,
        "A turn with a tool reported its tokens only once.");
  }

  private void models() {
    String model =
        subject.model() != null
            ? subject.model()
            : another("model", AgentUpdated::models, AgentUpdated::model);
    try (Harness session = new Harness(subject, directory, model, null).answering(Decision.DENY)) {
      TurnCompleted end = session.turn(Script.MODEL);
      String evidence =
          succeeds(end)
              + " "
              + session.last(AgentUpdated.class).map(AgentUpdated::model).orElse("")
              + " "
              + (end.usage() == null ? "" : end.usage().model());
      mentions(evidence + session.printed(), model);
    }
  }

  private void modes() {
    String mode = another("mode", AgentUpdated::modes, AgentUpdated::mode);
    try (Harness session = new Harness(subject, directory, null, mode).answering(Decision.DENY)) {
      succeeds(session.turn(Script.FIRST));
      Breach.unless(
          session.last(AgentUpdated.class).filter(now -> mode.equals(now.mode())).isPresent(),
          "The agent did not report the mode '" + mode + "'.");
    }
  }

  /**
   * A scripted model says which level reached it. A real one cannot know, so then a level that does
   * not exist must fail its turn, which shows that the setting is not ignored.
   */
  private void reasoning() {
    // The level that most models have and fewest start with.
    TurnCompleted end = turnAt("high");
    if (end.error() != null && end.error().code().equals("unknown_reasoning")) {
      throw Breach.unchecked(end.error().message());
    }
    String answer = succeeds(end);
    reasoned = end;
    if (answer.startsWith(Script.EFFORT_SEEN)) {
      mentions(answer, "high");
    } else {
      Breach.unless(
          turnAt("no-such-level").status() == TurnStatus.FAILED,
          "The agent ignored a level of reasoning that does not exist.");
    }
  }

  private TurnCompleted turnAt(String level) {
    try (Harness session = new Harness(subject, directory, null, null, level)) {
      return session.answering(Decision.DENY).turn(Script.EFFORT);
    }
  }

  /**
   * The server is a command that leaves a file, which shows that the agent started it with its
   * variables.
   */
  private void mcp() {
    Path trace = directory.resolve("mcp-" + Ids.random()).toAbsolutePath();
    McpServer server =
        new McpServer(
            "check",
            List.of("/bin/sh", "-c", ": >\"$TRACE\""),
            null,
            Map.of("TRACE", trace.toString()));
    Subject connected =
        subject.describedAs(subject.module().descriptor().withMcpServers(List.of(server)));
    try (Harness session = new Harness(connected, directory, null, null).answering(Decision.DENY)) {
      // Some agents connect in the background.
      for (int turns = 0; turns < 3 && !Files.exists(trace); turns++) {
        succeeds(session.turn(Script.FIRST));
      }
      Breach.unless(Files.exists(trace), "The agent did not start its MCP server.");
    }
  }

  /** One that the agent offers and does not start with, a planning one if it has that. */
  private String another(
      String kind,
      Function<AgentUpdated, List<String>> offered,
      Function<AgentUpdated, @Nullable String> current) {
    try (Harness session = open()) {
      succeeds(session.turn(Script.FIRST));
      return session.last(AgentUpdated.class).stream()
          .flatMap(
              now -> offered.apply(now).stream().filter(name -> !name.equals(current.apply(now))))
          .min(Comparator.comparing(name -> !name.endsWith("plan")))
          .orElseThrow(() -> Breach.unchecked("The agent lists no other " + kind + " to try."));
    }
  }

  private Harness open() {
    return new Harness(subject, directory, null, null).answering(Decision.DENY);
  }

  private void inSession(Consumer<Harness> check) {
    try (Harness session = open()) {
      check.accept(session);
    }
  }

  private static Payload awaitIn(Harness session, PromptId turn, Class<?> type) {
    return session.await("the agent to begin", firstIn(turn, type)).data();
  }

  /** Matches the turn's events of these types, and its end. */
  private static Predicate<Event> firstIn(PromptId turn, Class<?>... types) {
    return event ->
        turn.equals(event.turn())
            && !(event.data() instanceof Output output && output.stream() == Channel.STDERR)
            && (event.data() instanceof TurnCompleted
                || List.of(types).contains(event.data().getClass()));
  }

  /**
   * A quick agent may finish first. One that the supervisor had to end has not heeded the
   * interrupt, but the turn is over all the same.
   */
  private static void endsByInterrupt(Harness session, PromptId turn) {
    TurnCompleted end = session.endOf(turn);
    if (end.status() != TurnStatus.INTERRUPTED) {
      succeeds(end);
    }
  }

  /** Returns the turn's text. */
  private static String succeeds(TurnCompleted end) {
    if (end.error() != null && end.error().code().equals("unsupported_feature")) {
      throw Breach.unchecked(end.error().message());
    }
    Breach.unless(end.status() == TurnStatus.SUCCEEDED, "A turn did not succeed: " + describe(end));
    return requireNonNullElse(end.text(), "");
  }

  private static void mentions(String answer, String word) {
    Pattern whole =
        Pattern.compile("(?<![a-z])" + Pattern.quote(word) + "(?![a-z])", Pattern.CASE_INSENSITIVE);
    Breach.unless(
        whole.matcher(answer).find(),
        "Expected '%s' in: %s".formatted(word, Text.oneLine(answer, 200)));
  }

  private static String describe(TurnCompleted end) {
    return end.error() != null
        ? end.error().message()
        : Text.oneLine(requireNonNullElse(end.text(), end.status().name()), 200);
  }

  /** Agents keep their own files in hidden ones. */
  private static List<String> filesIn(Path workspace) {
    return Stream.of(requireNonNull(workspace.toFile().list()))
        .filter(name -> !name.startsWith("."))
        .sorted()
        .toList();
  }
}
