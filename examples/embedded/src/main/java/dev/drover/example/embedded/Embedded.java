package dev.drover.example.embedded;

import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Exchange;
import dev.drover.agent.Feature;
import dev.drover.agent.SessionStore;
import dev.drover.agent.host.AgentHost;
import dev.drover.agent.host.Placement;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.stream.TextReader;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gives a prompt to any command, under the supervisor that Drover's workers use: the turn ends
 * exactly once, a timeout cuts it, and no process of it is left behind.
 *
 * <pre>java -jar examples/embedded/target/embedded.jar "naïve café" tr a-z A-Z</pre>
 */
public final class Embedded {
  private static final int MAX_MESSAGE_BYTES = 1 << 20;

  private Embedded() {}

  public static void main(String[] arguments) {
    if (arguments.length < 2) {
      System.err.println("Give a prompt, and then a command.");
      System.exit(2);
    }
    AgentDescriptor descriptor =
        AgentDescriptor.of("command", "native")
            .withCommand(List.of(arguments).subList(1, arguments.length))
            .withFeatures(Feature.TURNS)
            .withTimeout(Duration.ofSeconds(30));
    TurnCompleted end =
        run(
            AgentModule.of(descriptor, Set.of(Feature.TURNS), CommandAgent::new),
            Prompt.of(arguments[0]));
    System.exit(end.status() == TurnStatus.SUCCEEDED ? 0 : 1);
  }

  private static TurnCompleted run(AgentModule module, Prompt prompt) {
    Path here = Path.of("").toAbsolutePath();
    Placement placement =
        new Placement(
            module,
            Settings.of(module.descriptor().id(), true),
            here,
            System.getenv(),
            null,
            new NoStore(here),
            MAX_MESSAGE_BYTES);
    CompletableFuture<TurnCompleted> end = new CompletableFuture<>();
    AgentHost.Listener printer =
        new AgentHost.Listener() {
          @Override
          public void onEvent(@Nullable PromptId turn, Payload event) {
            System.out.println(event.type() + " " + Json.text(event));
            if (event instanceof TurnCompleted completed) {
              end.complete(completed);
            }
          }

          @Override
          public void onFinished(String reason) {}
        };
    // Closing the engine ends every process that the agent started.
    try (ProcessEngine engine = ProcessEngine.create("embedded-" + Ids.random())) {
      Loop loop = engine.newLoop();
      loop.execute(() -> new AgentHost(placement, engine, loop, printer).prompt(prompt));
      return end.join();
    }
  }

  /** One process for each turn. The prompt is its stdin, and its stdout becomes events. */
  private record CommandAgent(AgentContext context) implements Agent {
    @Override
    public void prompt(Prompt prompt) {
      context.start(
          context.launch().withPrompt(prompt.text()),
          new TextReader(Channel.STDOUT, context.loop(), context::emit),
          ending ->
              context.emit(
                  ending.exit().succeeded()
                      ? TurnCompleted.succeeded("")
                      : TurnCompleted.failed("agent_exited", ending.explain(""))));
    }
  }

  /** This agent asks for no history and no blobs. */
  private record NoStore(Path directory) implements SessionStore {
    @Override
    public CompletableFuture<List<Exchange>> history() {
      return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public Blob put(byte[] bytes, String contentType) {
      throw new UnsupportedOperationException();
    }

    @Override
    public byte[] read(Blob blob) {
      throw new UnsupportedOperationException();
    }
  }
}
