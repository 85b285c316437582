package dev.drover.modules.oneshot;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Ending;
import dev.drover.agent.Feature;
import dev.drover.agent.process.Child;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.stream.JsonLineReader;
import dev.drover.agent.stream.StreamReader;
import dev.drover.agent.stream.TextReader;
import dev.drover.model.Text;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.ProviderErrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command for each prompt. Its stdout is the turn's answer, or JSON lines that rules turn
 * into events.
 */
public final class OneShotAgent implements Agent {
  public static final String PROTOCOL = "oneshot";

  /** The answer is a second copy of stdout, held in memory, so it has a limit. */
  private static final int MAX_ANSWER_CHARS = 8 << 20;

  /** How much of the end of stdout is searched for the cause of a failure. */
  private static final int TAIL_CHARS = 4096;

  /** An id goes back into a command line, where it must not pass for a flag. */
  private static final Pattern USABLE_ID = Pattern.compile("\\w[\\w.:/@-]{0,255}");

  private final AgentContext context;
  private final Recipe recipe;
  private final Narrator narrator;
  private final Patterns patterns;
  private @Nullable Run run;

  OneShotAgent(AgentContext context) {
    this.context = context;
    this.recipe = Recipe.of(context.descriptor());
    this.narrator = new Narrator(context::emit);
    this.patterns = new Patterns(context::emit);
  }

  public static AgentModule module(String id) {
    return new OneShotModule(
        AgentDescriptor.of(id, PROTOCOL)
            .withFeatures(Feature.TURNS)
            .withEnvironment(Map.of("PYTHONUNBUFFERED", "1")));
  }

  @Override
  public void prompt(Prompt prompt) {
    if (context.conversation().isPresent()
        && Recipe.mentions(recipe.resume(), Recipe.FILE)
        && !Files.exists(historyFile())) {
      Narrator.forgetConversation(context::emit);
    }
    narrator.beginTurn();
    run = new Run(prompt);
  }

  @Override
  public void interrupt() {
    if (run != null) {
      run.interrupt();
    }
  }

  private Path historyFile() {
    return context.store().directory().resolve("conversation");
  }

  /** Begins with a whole line if it can, as a pattern would take a cut for the start of one. */
  private static String lastLines(String text) {
    if (text.length() <= TAIL_CHARS) {
      return text;
    }
    String end = Text.tail(text, TAIL_CHARS);
    return end.substring(end.stripTrailing().indexOf('\n') + 1);
  }

  private final class Run implements JsonLineReader.Listener {
    private final Prompt prompt;
    private final boolean resuming =
        context.conversation().isPresent() && !recipe.resume().isEmpty();
    private final String id = context.conversation().orElseGet(() -> UUID.randomUUID().toString());
    private final Mapping mapping = new Mapping(recipe.jsonl(), narrator, context::emit);
    private final StringBuilder printed = new StringBuilder();
    private final Child child;
    private String tail = "";
    private boolean answerIsFull;
    private boolean interrupted;

    Run(Prompt prompt) {
      this.prompt = prompt;
      StreamReader stdout =
          recipe.jsonl().isEmpty()
              ? new TextReader(Channel.STDOUT, context.loop(), this::onText)
              : new JsonLineReader(context.loop(), context.maxMessageBytes(), this);
      child =
          context.start(
              context
                  .launch()
                  .mapArguments(own -> Recipe.place(own, arguments()))
                  .withPrompt(prompt.text()),
              stdout,
              this::ended);
    }

    void interrupt() {
      interrupted = true;
      child.terminate();
    }

    @Override
    public void onMessage(ObjectNode message) {
      mapping.accept(message);
    }

    @Override
    public void onText(Output output) {
      context.emit(output);
      String text = output.text();
      if (!recipe.failures().isEmpty()) {
        tail = lastLines(tail + text);
      }
      if (printed.length() < MAX_ANSWER_CHARS) {
        printed.append(text);
      } else if (!answerIsFull) {
        answerIsFull = true;
        context.emit(
            Notice.warning("The turn's text stops at 8 MiB. The rest is in its output events."));
      }
    }

    @Override
    public void onOverflow() {
      context.fail(StreamReader.tooLarge(context.maxMessageBytes()));
    }

    private List<String> arguments() {
      Stream<String> conversation =
          (resuming ? recipe.resume() : recipe.start())
              .stream()
                  .map(
                      word ->
                          word.contains(Recipe.FILE)
                              ? word.replace(Recipe.FILE, historyFile().toString())
                              : word.replace(Recipe.ID, id));
      Stream<String> model =
          Stream.ofNullable(context.settings().model())
              .flatMap(name -> recipe.model().stream().map(word -> word.replace("{model}", name)));
      return Stream.concat(conversation, model).toList();
    }

    private void ended(Ending ending) {
      run = null;
      String said = printed + "\n" + ending.stderr();
      Failure failure = classified(failure(ending, said), ending);
      if (failure != null
          && !failure.isTemporary()
          && resuming
          && !interrupted
          && patterns.first(recipe.stalePattern(), said + "\n" + failure.message()).isPresent()) {
        Narrator.forgetConversation(context::emit);
        prompt(prompt);
        return;
      }
      if (failure == null || interrupted || failure.isTemporary()) {
        remember(said, failure == null && !interrupted);
      }
      if (failure == null && !interrupted && mapping.missedTheAnswer()) {
        context.emit(
            Notice.warning(
                "No jsonl rule found an answer. Compare them with the lines in 'drover trace'."));
      }
      // A program that handles TERM may exit with 0, its work undone.
      TurnStatus status =
          interrupted
              ? TurnStatus.INTERRUPTED
              : failure == null ? TurnStatus.SUCCEEDED : TurnStatus.FAILED;
      narrator.complete(
          new TurnCompleted(
              status,
              recipe.jsonl().isEmpty() ? printed.toString() : mapping.result,
              interrupted ? null : failure,
              null));
    }

    private @Nullable Failure failure(Ending ending, String said) {
      return Optional.ofNullable(mapping.error)
          .or(
              () ->
                  patterns
                      .first(recipe.errorPattern(), said)
                      .map(found -> said.substring(found.start()).lines().findFirst().orElse("")))
          .map(why -> new Failure("agent_error", Text.oneLine(why, 1000)))
          .orElse(
              ending.exit().succeeded() ? null : new Failure("agent_exited", ending.explain("")));
    }

    private @Nullable Failure classified(@Nullable Failure failure, Ending ending) {
      Instant now = Instant.now();
      String lastWords =
          Stream.of(tail, mapping.result, ending.stderr(), mapping.error)
              .filter(Objects::nonNull)
              .map(text -> Text.printable(lastLines(text)))
              .collect(Collectors.joining("\n"));
      for (FailureRule rule : recipe.failures()) {
        Optional<Failure> found = rule.apply(patterns, lastWords, failure, now);
        if (found.isPresent()) {
          return found.get();
        }
      }
      // Only the program's own report is read without a rule: stderr may quote anything.
      return failure != null && mapping.error != null
          ? ProviderErrors.classify(failure, 0, now)
          : failure;
    }

    /**
     * An id that Drover chose may name nothing unless the run has finished. One that the program
     * printed is also kept after an interrupt or a limit, so that the work can go on.
     */
    private void remember(String said, boolean finished) {
      boolean ours =
          Recipe.mentions(recipe.start(), Recipe.ID)
              || !Recipe.mentions(recipe.resume(), Recipe.ID);
      Optional.ofNullable(mapping.conversation)
          .or(() -> patterns.first(recipe.idPattern(), said).map(found -> found.group(1)))
          .or(() -> Optional.of(id).filter(chosen -> ours && finished))
          .filter(USABLE_ID.asMatchPredicate())
          .filter(
              latest ->
                  !recipe.resume().isEmpty() && !context.conversation().equals(Optional.of(latest)))
          .ifPresent(latest -> context.emit(new ConversationUpdated(latest)));
    }
  }
}
