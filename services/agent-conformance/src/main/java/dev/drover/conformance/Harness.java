package dev.drover.conformance;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Exchange;
import dev.drover.agent.Feature;
import dev.drover.agent.SessionStore;
import dev.drover.agent.host.AgentHost;
import dev.drover.agent.host.Placement;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.stream.JsonLineReader;
import dev.drover.model.Durations;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.session.Prompt;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One session of an agent, with no Kafka, and all that it has reported. A wait that runs out throws
 * a {@link Breach}.
 */
public final class Harness implements AutoCloseable {
  private static final SessionId SESSION = new SessionId("s_check");
  private static final int MAX_EVENTS = 20_000;

  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final Loop loop = engine.newLoop();
  private final Subject subject;
  private final Settings settings;
  private final Path workspace;
  private final MemoryStore store;
  private final Map<PromptId, Prompt> prompts = new ConcurrentHashMap<>();
  private final CompletableFuture<String> finished = new CompletableFuture<>();

  /** Guarded by itself. */
  private final List<Event> events = new ArrayList<>();

  private volatile @Nullable Decision policy;
  private volatile AgentHost host;

  /** The workspace and the agent's own directory are made in {@code directory}. */
  public Harness(Subject subject, Path directory, @Nullable String model, @Nullable String mode) {
    this(subject, directory, model, mode, null);
  }

  Harness(
      Subject subject,
      Path directory,
      @Nullable String model,
      @Nullable String mode,
      @Nullable String reasoning) {
    AgentDescriptor agent = subject.module().descriptor();
    this.subject = subject;
    this.settings =
        new Settings(
            agent.id(),
            agent.has(Feature.TURNS),
            Workspace.SCRATCH,
            Settings.ASK,
            model,
            mode,
            null,
            Map.of(),
            Map.of(),
            null,
            null,
            reasoning,
            null,
            null);
    try {
      this.workspace = Files.createTempDirectory(directory, "workspace").toRealPath();
      this.store = new MemoryStore(Files.createTempDirectory(directory, "state"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.host = newHost(null);
    on(AgentHost::open);
  }

  public Harness(AgentModule module, Path directory) {
    this(Subject.of(module), directory, null, null);
  }

  public Path workspace() {
    return workspace;
  }

  public SessionStore store() {
    return store;
  }

  /** Answers every later interaction so. By default they stay open. */
  public Harness answering(Decision decision) {
    policy = decision;
    return this;
  }

  /** Ends the agent, and goes on with a new one, as another worker would. */
  public void reopen(@Nullable String conversation) {
    stop();
    host = newHost(conversation);
  }

  /** Calls the supervisor on its loop. */
  public void on(Consumer<AgentHost> action) {
    CompletableFuture.runAsync(() -> action.accept(host), loop).join();
  }

  public PromptId prompt(String text) {
    return prompt(Prompt.of(text));
  }

  public PromptId prompt(Prompt prompt) {
    prompts.put(prompt.id(), prompt);
    on(agent -> agent.prompt(prompt));
    return prompt.id();
  }

  public TurnCompleted turn(String text) {
    return endOf(prompt(text));
  }

  public TurnCompleted endOf(PromptId turn) {
    return (TurnCompleted)
        await(
                "the end of the turn",
                event -> turn.equals(event.turn()) && event.data() instanceof TurnCompleted)
            .data();
  }

  public <T extends Payload> T first(Class<T> type) {
    return type.cast(await(type.getSimpleName(), event -> type.isInstance(event.data())).data());
  }

  public <T extends Payload> List<T> all(Class<T> type) {
    return events().stream().map(Event::data).filter(type::isInstance).map(type::cast).toList();
  }

  public <T extends Payload> Optional<T> last(Class<T> type) {
    return all(type).stream().reduce((earlier, later) -> later);
  }

  public List<Event> events() {
    synchronized (events) {
      return List.copyOf(events);
    }
  }

  /** The first event that is wanted. {@code what} names it, if it never comes. */
  public Event await(String what, Predicate<Event> wanted) {
    Optional<Event> found = within(subject.patience(), wanted);
    return found.orElseThrow(
        () ->
            Breach.of(
                "Waited %s for %s%s%s"
                    .formatted(
                        Durations.format(subject.patience()),
                        what,
                        what.endsWith("?") ? "" : ".",
                        lastWords())));
  }

  /** Often the only clue to why an agent is stuck. */
  private String lastWords() {
    return printed()
        .lines()
        .filter(line -> !line.isBlank())
        .reduce((earlier, later) -> later)
        .map(line -> " The agent last printed: " + Text.oneLine(line, 200))
        .orElse("");
  }

  /** The first event that is wanted, if it comes in time. */
  public Optional<Event> within(Duration limit, Predicate<Event> wanted) {
    long deadline = System.nanoTime() + limit.toNanos();
    synchronized (events) {
      for (int next = 0; ; next++) {
        while (next == events.size()) {
          long left = deadline - System.nanoTime();
          if (left <= 0) {
            return Optional.empty();
          }
          try {
            TimeUnit.NANOSECONDS.timedWait(events, left);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Breach.unchecked("The check was interrupted.");
          }
        }
        if (wanted.test(events.get(next))) {
          return Optional.of(events.get(next));
        }
      }
    }
  }

  /** Its stdout and stderr. */
  public String printed() {
    return all(Output.class).stream().map(Output::text).collect(Collectors.joining());
  }

  /** Completes with the reason when a line agent is over. */
  public CompletableFuture<String> finished() {
    return finished;
  }

  public void stop() {
    CompletableFuture.supplyAsync(host::stop, loop).join().join();
  }

  @Override
  public void close() {
    stop();
    engine.close();
  }

  private AgentHost newHost(@Nullable String conversation) {
    Placement placement =
        new Placement(
            subject.module(),
            settings,
            workspace,
            subject.environment(),
            conversation,
            store,
            JsonLineReader.DEFAULT_MAX_MESSAGE_BYTES);
    return new AgentHost(
        placement,
        engine,
        loop,
        new AgentHost.Listener() {
          @Override
          public void onEvent(@Nullable PromptId turn, Payload event) {
            record(turn, event);
          }

          @Override
          public void onFinished(String reason) {
            finished.complete(reason);
          }
        });
  }

  private void record(@Nullable PromptId turn, Payload data) {
    Prompt prompt = turn == null ? null : prompts.get(turn);
    if (data instanceof TurnCompleted end && prompt != null) {
      store.add(new Exchange(prompt, end.status(), requireNonNullElse(end.text(), "")));
    }
    Decision decision = policy;
    if (data instanceof InteractionRequested asked && decision != null) {
      loop.execute(
          () ->
              host.answer(
                  InteractionResolved.of(
                      asked.id(),
                      asked.questions().isEmpty() ? decision : Decision.DENY,
                      "check")));
    }
    synchronized (events) {
      events.add(Event.of(SESSION, Instant.now(), data).inTurn(turn));
      events.notifyAll();
      if (events.size() == MAX_EVENTS) {
        host.setPaused(true);
      }
    }
  }
}
