package dev.drover.launcher.chat;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import org.jspecify.annotations.Nullable;

/** Reads a secret from stdin. Unlike the JDK's console, it also hides it while stdout is a pipe. */
public final class HiddenInput {
  private HiddenInput() {}

  /** {@code ask} runs once the echo is off. Null at the end of the input. */
  public static @Nullable String readLine(BufferedReader stdin, Runnable ask) throws IOException {
    if (!stty("-echo")) {
      ask.run();
      return stdin.readLine();
    }
    Thread restore = new Thread(() -> stty("echo"));
    Runtime.getRuntime().addShutdownHook(restore);
    try {
      ask.run();
      return stdin.readLine();
    } finally {
      stty("echo");
      Runtime.getRuntime().removeShutdownHook(restore);
      System.err.println();
    }
  }

  /** False if stdin is no terminal. */
  private static boolean stty(String setting) {
    try {
      return new ProcessBuilder("stty", setting)
              .redirectInput(Redirect.INHERIT)
              .redirectError(Redirect.DISCARD)
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException e) {
      return false;
    }
  }
}
