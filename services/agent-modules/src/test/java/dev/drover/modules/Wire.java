package dev.drover.modules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Driver;
import dev.drover.agent.Exchange;
import dev.drover.agent.SessionStore;
import dev.drover.model.DroverException;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A driver with no process: the test plays the other side, by hand or from a recording. */
public final class Wire implements Driver.Port, SessionStore {
  public final List<Payload> events = new ArrayList<>();
  public final List<JsonNode> sent = new ArrayList<>();
  public final Driver driver;
  public DroverException failure;
  public boolean startedOver;
  public Settings settings;
  public Path directory = Path.of("/workspace");

  /** The call that the driver has named as the cause of an event. */
  public final Map<Payload, String> causes = new HashMap<>();

  private final AgentDescriptor descriptor;
  private String conversation;

  public Wire(
      AgentModule module,
      Function<Driver.Port, Driver> drivers,
      String conversation,
      String model,
      String mode) {
    this(module, drivers, conversation, model, mode, null);
  }

  public Wire(
      AgentModule module,
      Function<Driver.Port, Driver> drivers,
      String conversation,
      String model,
      String mode,
      String reasoning) {
    this.descriptor = module.descriptor();
    this.settings =
        new Settings(
            descriptor.id(),
            true,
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
    this.conversation = conversation;
    this.driver = drivers.apply(this);
  }

  public static List<ObjectNode> recording(String name) {
    try (InputStream in = Wire.class.getResourceAsStream("/" + name + ".jsonl")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> Json.parseObject(line.getBytes(UTF_8)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Plays a recording of JSON-RPC, and checks that the driver gives each answer that the CLI got.
   */
  public Wire play(String name) {
    driver.prompt(Prompt.of("first"));
    int prompts = 0;
    for (ObjectNode entry : recording(name)) {
      JsonNode written = entry.path("in");
      String method = written.path("method").asText();
      if (entry.get("out") instanceof ObjectNode message) {
        driver.onMessage(message);
      } else if (Set.of("session/prompt", "turn/start").contains(method) && prompts++ > 0) {
        driver.prompt(Prompt.of("next"));
      } else if (method.equals("turn/interrupt")) {
        driver.interrupt();
      } else if (written.has("result")) {
        answer(all(InteractionRequested.class).size() - 1, Decision.ALLOW);
        assertThat(lastSent().get("result")).isEqualTo(written.get("result"));
      }
    }
    return this;
  }

  /** Single quotes stand for double ones. */
  public Wire hear(String json) {
    try {
      driver.onMessage(Scripts.json(json));
    } catch (DroverException e) {
      fail(e);
    }
    return this;
  }

  /** Answers the driver's latest call. */
  public Wire reply(String method, String fields) {
    assertThat(lastSent().path("method").asText()).isEqualTo(method);
    return hear("{'id':" + lastSent().get("id") + "," + fields + "}");
  }

  public void answer(int index, Decision decision) {
    driver.answer(
        InteractionResolved.of(all(InteractionRequested.class).get(index).id(), decision, "test"));
  }

  public JsonNode lastSent() {
    return sent.get(sent.size() - 1);
  }

  public <T> List<T> all(Class<T> type) {
    return events.stream().filter(type::isInstance).map(type::cast).toList();
  }

  public <T> T only(Class<T> type) {
    assertThat(all(type)).hasSize(1);
    return all(type).get(0);
  }

  /** Each turn's input, cached and output tokens. */
  public List<String> tokens() {
    return all(TurnCompleted.class).stream()
        .map(TurnCompleted::usage)
        .map(use -> use.inputTokens() + " " + use.cachedTokens() + " " + use.outputTokens())
        .toList();
  }

  @Override
  public AgentDescriptor descriptor() {
    return descriptor;
  }

  @Override
  public Settings settings() {
    return settings;
  }

  @Override
  public Path directory() {
    return directory;
  }

  @Override
  public Optional<String> conversation() {
    return Optional.ofNullable(conversation);
  }

  @Override
  public SessionStore store() {
    return this;
  }

  @Override
  public void emit(Payload event) {
    events.add(event);
    if (event instanceof ConversationUpdated updated) {
      conversation = updated.id();
    }
  }

  @Override
  public void emitFor(String call, Payload event) {
    causes.put(event, call);
    emit(event);
  }

  @Override
  public void fail(DroverException why) {
    failure = why;
  }

  @Override
  public void send(JsonNode message) {
    sent.add(message);
  }

  @Override
  public void startOver() {
    startedOver = true;
  }

  @Override
  public CompletableFuture<List<Exchange>> history() {
    return CompletableFuture.completedFuture(List.of());
  }

  /** A blob's id is its text. */
  @Override
  public Blob put(byte[] bytes, String contentType) {
    return new Blob(new String(bytes, UTF_8), bytes.length, contentType, null);
  }

  @Override
  public byte[] read(Blob blob) {
    return blob.blob().getBytes(UTF_8);
  }
}
