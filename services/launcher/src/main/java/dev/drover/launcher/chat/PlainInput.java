package dev.drover.launcher.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Daemons;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.atomic.AtomicBoolean;

/** Lines from stdin, each read only when it is asked for. */
final class PlainInput implements Keyboard {
  private final Listener listener;
  private final BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private final AtomicBoolean reading = new AtomicBoolean();

  PlainInput(Listener listener) {
    this.listener = listener;
  }

  @Override
  public void ask(String prompt) {
    start(false);
  }

  @Override
  public void askSecret(String about, String prompt) {
    start(true);
  }

  @Override
  public void withdraw() {}

  @Override
  public void close() {}

  private void start(boolean secret) {
    if (reading.compareAndSet(false, true)) {
      Daemons.named("drover-keyboard").newThread(() -> read(secret)).start();
    }
  }

  private void read(boolean secret) {
    try {
      String line = secret ? HiddenInput.readLine(stdin, () -> {}) : stdin.readLine();
      if (line == null) {
        listener.onEnd();
      } else {
        reading.set(false);
        listener.onLine(line);
      }
    } catch (IOException e) {
      listener.onEnd();
    }
  }
}
