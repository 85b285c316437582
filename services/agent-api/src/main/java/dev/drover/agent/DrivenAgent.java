package dev.drover.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.internal.Deadline;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Child;
import dev.drover.agent.stream.JsonLineReader;
import dev.drover.agent.stream.StreamReader;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An agent that is a persistent process behind a {@link Driver}. The process starts with the first
 * prompt, and again with the next prompt if it has died.
 */
public final class DrivenAgent implements Agent {
  /** A program that does not speak the protocol may wait for input for ever. */
  private static final Duration FIRST_WORD = Duration.ofSeconds(88);

  private static final Duration LAST_CHANCE = Duration.ofSeconds(2);

  private final AgentContext context;
  private final Function<Driver.Port, Driver> drivers;
  private @Nullable Connection connection;
  private @Nullable Prompt runningPrompt;
  private boolean interrupted;

  public DrivenAgent(AgentContext context, Function<Driver.Port, Driver> drivers) {
    this.context = context;
    this.drivers = drivers;
  }

  @Override
  public void prompt(Prompt prompt) {
    runningPrompt = prompt;
    interrupted = false;
    deliver(prompt);
  }

  @Override
  public void answer(InteractionResolved answer) {
    if (connection != null) {
      connection.driver.answer(answer);
    }
  }

  @Override
  public boolean steer(Prompt prompt) {
    return connection != null && connection.driver.steer(prompt);
  }

  @Override
  public void interrupt() {
    interrupted = true;
    if (connection != null) {
      connection.driver.interrupt();
    }
  }

  private void deliver(Prompt prompt) {
    if (connection == null) {
      connection = new Connection();
    }
    connection.driver.prompt(prompt);
  }

  private final class Connection implements Driver.Port, JsonLineReader.Listener {
    private final Driver driver;
    private final Child child;
    private Loop.Timer silence;
    private boolean heard;
    private boolean startingOver;

    Connection() {
      driver = drivers.apply(this);
      Map<String, String> environment = new HashMap<>(driver.environment());
      environment.putAll(context.environment());
      child =
          context.start(
              context.launch().withArguments(driver.arguments()).withEnvironment(environment),
              new JsonLineReader(context.loop(), context.maxMessageBytes(), this),
              this::ended);
      silence = Deadline.after(context.loop(), FIRST_WORD, this::onSilence);
    }

    /** While the log is behind, the pipes are not read, so the first word may be waiting there. */
    private void onSilence() {
      context.whenWritable(
          () -> {
            if (!heard) {
              silence = Deadline.after(context.loop(), LAST_CHANCE, this::giveUp);
            }
          });
    }

    private void giveUp() {
      fail(
          ErrorCode.NO_ANSWER.exception(
              "The agent has not spoken the %s protocol. Its command may lack the flag for that, or it may wait for a sign-in."
                  .formatted(descriptor().protocol())));
    }

    private void stopWaiting() {
      heard = true;
      silence.cancel();
    }

    @Override
    public void emitFor(@Nullable String call, Payload event) {
      context.emitFor(call, event);
    }

    @Override
    public AgentDescriptor descriptor() {
      return context.descriptor();
    }

    @Override
    public Path directory() {
      return context.directory();
    }

    @Override
    public SessionStore store() {
      return context.store();
    }

    @Override
    public void fail(DroverException why) {
      context.fail(why);
    }

    @Override
    public Settings settings() {
      return context.settings();
    }

    @Override
    public Optional<String> conversation() {
      return context.conversation();
    }

    @Override
    public void emit(Payload event) {
      if (event instanceof TurnCompleted) {
        runningPrompt = null;
      }
      context.emit(event);
    }

    @Override
    public void send(JsonNode message) {
      child.write((Json.text(message) + "\n").getBytes(UTF_8));
    }

    @Override
    public void startOver() {
      startingOver = true;
      child.terminate();
    }

    @Override
    public void onMessage(ObjectNode message) {
      stopWaiting();
      try {
        driver.onMessage(message);
      } catch (DroverException e) {
        fail(e);
      } catch (RuntimeException e) {
        // An update of the CLI changed a message's shape. It is kept, and the turn goes on.
        emit(new Native(message));
      }
    }

    @Override
    public void onText(Output text) {
      emit(text);
    }

    @Override
    public void onOverflow() {
      fail(StreamReader.tooLarge(context.maxMessageBytes()));
    }

    private void ended(Ending ending) {
      stopWaiting();
      connection = null;
      if (runningPrompt == null) {
        return;
      }
      if (startingOver && !interrupted) {
        deliver(runningPrompt);
      } else {
        emit(TurnCompleted.failed("agent_exited", ending.explain(" before it finished the turn")));
      }
    }
  }
}
