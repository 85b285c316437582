package dev.drover.launcher.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Daemons;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lines from stdin, each read only when it is asked for. */
final class PlainInput implements Keyboard {
  private final BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private boolean reading;
  private @Nullable Listener listener;
  private volatile Field asked = Field.PROMPT;

  @Override
  public void start(Listener to, Field first, List<String> history) {
    listener = to;
  }

  @Override
  public void ask(Field field) {
    boolean isOther = !field.equals(asked);
    asked = field;
    boolean begins = !reading;
    reading = true;
    if ((begins || isOther) && Terminals.isInteractive()) {
      System.out.print(field.prompt());
      System.out.flush();
    }
    if (begins) {
      Listener to = requireNonNull(listener);
      Daemons.named("drover-keyboard").newThread(() -> read(to, field.secret())).start();
    }
  }

  @Override
  public void lineTaken() {
    reading = false;
  }

  private void read(Listener to, boolean secret) {
    try {
      String line = secret ? HiddenInput.readLine(stdin, () -> {}) : stdin.readLine();
      if (line == null) {
        to.onEnd();
      } else {
        to.onLine(asked, line);
      }
    } catch (IOException e) {
      to.onEnd();
    }
  }
}
