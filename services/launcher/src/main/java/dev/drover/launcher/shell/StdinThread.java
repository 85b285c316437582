package dev.drover.launcher.shell;

import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;

/**
 * Reads stdin on a thread that can be stopped. A thread that stayed in {@code System.in} would take
 * keys that are meant for the user's own shell, and hold up the JVM's exit for 300 ms.
 */
final class StdinThread {
  interface Reader {
    void read(InputStream stdin) throws IOException;
  }

  private StdinThread() {}

  /** Interrupt the thread to stop it. {@code onFailure} runs if stdin cannot be read. */
  static Thread start(Reader reader, Runnable onFailure) {
    Thread thread =
        Daemons.named("drover-stdin")
            .newThread(
                () -> {
                  try {
                    reader.read(
                        Channels.newInputStream(
                            new FileInputStream(FileDescriptor.in).getChannel()));
                  } catch (IOException | DroverException e) {
                    if (!Thread.currentThread().isInterrupted()) {
                      onFailure.run();
                    }
                  }
                });
    thread.start();
    return thread;
  }
}
