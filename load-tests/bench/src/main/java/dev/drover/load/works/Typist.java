package dev.drover.load.works;

import dev.drover.client.SessionChannel;
import dev.drover.load.rig.Gateway;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Types into a session's terminal, where a program echoes each key as an editor would. */
final class Typist implements AutoCloseable {
  private static final String PROGRAM = "stty raw -echo; printf '>'; exec cat";
  private static final int PATIENCE_SECONDS = 90;

  private final SessionChannel terminal;
  private final BlockingQueue<Integer> shown = new LinkedBlockingQueue<>();
  private int typed;

  private Typist(SessionChannel terminal) {
    this.terminal = terminal;
  }

  static Typist in(Gateway gateway, SessionId session) throws InterruptedException {
    Typist typist =
        new Typist(
            gateway.client.open(
                session, new ChannelRequest.Terminal(80, 24, null, PROGRAM), reason -> {}));
    Daemons.named("screen").newThread(typist::watch).start();
    typist.await('>');
    return typist;
  }

  /** Blocks until one key has come back. */
  void press() throws InterruptedException {
    byte key = (byte) ('a' + typed++ % 26);
    terminal.write(new byte[] {key}, 0, 1);
    await(key);
  }

  @Override
  public void close() {
    terminal.close();
  }

  private void await(int key) throws InterruptedException {
    Integer next = shown.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
    if (next == null || next != key) {
      throw new IllegalStateException("The terminal showed " + next + " in place of " + key);
    }
  }

  private void watch() {
    OutputStream screen =
        new OutputStream() {
          @Override
          public void write(int key) {
            shown.add(key);
          }
        };
    try {
      terminal.transferTo(screen, screen);
    } catch (IOException | DroverException ended) {
      // As after its own end, the next key fails.
    }
    shown.add(-1);
  }
}
