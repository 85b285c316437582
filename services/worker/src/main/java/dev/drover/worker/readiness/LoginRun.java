package dev.drover.worker.readiness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Authentication;
import dev.drover.agent.process.Child;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Text;
import dev.drover.model.api.Login;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.redact.Secrets;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One sign-in: the agent's login command, in an empty home. Synchronized, as its process and the
 * gateway's questions both reach it.
 */
final class LoginRun {
  private static final int MAX_OUTPUT_BYTES = 64 * 1024;

  private final String id;
  private final @Nullable String owner;
  private final ConfiguredAgent configured;
  private final boolean pastes;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final Child child;
  private @Nullable String input;
  private @Nullable Login outcome;

  LoginRun(
      String id,
      @Nullable String owner,
      ConfiguredAgent configured,
      Path home,
      ProcessEngine engine,
      Duration limit) {
    this.id = id;
    this.owner = owner;
    this.configured = configured;
    AgentDescriptor agent = configured.descriptor();
    this.pastes = agent.authentication().mode() == Authentication.Mode.PASTE_CODE;
    Map<String, String> environment = configured.environmentWithoutPlaceholders();
    // With a key it may think itself signed in, and with a display it would open a browser there.
    environment
        .keySet()
        .removeIf(
            name ->
                agent.secrets().contains(name) || name.matches("XDG_.*|DISPLAY|WAYLAND_DISPLAY"));
    environment.put("HOME", home.toString());
    this.child =
        engine.start(
            Launch.of(commandOf(agent)).in(home).withEnvironment(environment).withTimeout(limit),
            (channel, bytes) -> heard(bytes));
  }

  /** Present if the sign-in is personal. */
  @Nullable String owner() {
    return owner;
  }

  /** Completes when the command has ended. */
  CompletableFuture<Exit> exit() {
    return child.exit();
  }

  synchronized Login state() {
    if (outcome != null) {
      return outcome;
    }
    LoginOutput screen = LoginOutput.read(output.toString(UTF_8));
    if (input != null || screen.url() == null || (!pastes && screen.code() == null)) {
      return step(
          Login.State.WAITING,
          input == null ? "Starting the sign-in." : "Checking the code.",
          new LoginOutput(input == null ? screen.url() : null, null));
    }
    return pastes
        ? step(
            Login.State.INPUT,
            "Open the link, sign in, and paste the code that it shows.",
            new LoginOutput(screen.url(), null))
        : step(Login.State.WAITING, "Open the link, and enter the code.", screen);
  }

  /** The same input again does nothing, so a client can repeat its request. */
  synchronized void type(String text) {
    if (state().state() == Login.State.INPUT) {
      input = text;
      child.write((text + "\n").getBytes(UTF_8));
      // One try: a CLI that asks again would otherwise wait until the time is over.
      child.closeInput();
    } else if (!text.equals(input)) {
      throw ErrorCode.CONFLICT.exception("This sign-in is not waiting for input.");
    }
  }

  synchronized void end(Login.State state, String message) {
    if (outcome == null) {
      outcome = step(state, message, new LoginOutput(null, null));
    }
    child.terminate();
  }

  synchronized boolean isOver() {
    return outcome != null;
  }

  /** Its last line, without anything that was typed or looks like a token. */
  synchronized String lastWords() {
    String text = Text.ESCAPE.matcher(output.toString(UTF_8)).replaceAll("");
    String line =
        Secrets.of(configured.secrets())
            .redact(input == null ? text : text.replace(input, "…"))
            .strip()
            .lines()
            .reduce("", (earlier, later) -> later);
    return Text.oneLine(line.replaceAll("[\\w.~+/#=-]{24,}", "…"), 300);
  }

  private synchronized void heard(byte[] bytes) {
    if (output.size() < MAX_OUTPUT_BYTES) {
      output.writeBytes(bytes);
    }
  }

  private Login step(Login.State state, String message, LoginOutput screen) {
    return new Login(
        id,
        configured.descriptor().id(),
        configured.descriptor().authentication().mode().toString(),
        state,
        message,
        screen.url(),
        screen.code());
  }

  /** An operator who gave the CLI's full path means that program here too. */
  private static List<String> commandOf(AgentDescriptor agent) {
    List<String> login = new ArrayList<>(agent.authentication().login());
    agent.command().stream()
        .limit(1)
        .filter(program -> program.endsWith("/" + login.get(0)))
        .forEach(program -> login.set(0, program));
    return login;
  }
}
