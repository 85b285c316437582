package dev.drover.launcher.batch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What git says of a directory on this machine. */
enum CheckoutState {
  CLEAN,
  /** It has changed or new files that are not committed. */
  CHANGED,
  /** Git does not take it for part of a working tree. */
  NO_REPOSITORY,
  /** Git is missing or too slow, which leaves any verdict to the worker. */
  UNKNOWN;

  private static final long PATIENCE_SECONDS = 10;
  private static final int FATAL = 128;

  static CheckoutState of(Path directory) {
    try {
      Process git =
          new ProcessBuilder("git", "--no-optional-locks", "status", "--porcelain")
              .directory(directory.toFile())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS)
          .execute(git::destroyForcibly);
      try (InputStream changes = git.getInputStream()) {
        if (changes.read() >= 0) {
          return CHANGED;
        }
      }
      return switch (git.onExit().join().exitValue()) {
        case 0 -> CLEAN;
        case FATAL -> NO_REPOSITORY;
        default -> UNKNOWN;
      };
    } catch (IOException e) {
      return UNKNOWN;
    }
  }
}
