package dev.drover.launcher.program;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** Prints a failure as one sentence. Only a fault of Drover's own gets a stack trace. */
public final class FailurePrinter {
  public static final String PREFIX = "drover: ";

  private static final int FAILURE = 1;
  private static final int USAGE = 2;

  private FailurePrinter() {}

  /** Returns the exit code. */
  public static int report(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    if (cause instanceof DroverException) {
      print(String.valueOf(cause.getMessage()));
    } else if (isKafkas(cause)) {
      print("Kafka failed: " + Text.oneLine(String.valueOf(cause.getMessage()), 300));
    } else {
      print("This is a fault in Drover. Please report it, with what follows.");
      cause.printStackTrace(System.err);
    }
    return cause instanceof UsageException ? USAGE : FAILURE;
  }

  /** By name, as most commands run without Kafka's classes. */
  private static boolean isKafkas(Throwable failure) {
    return Stream.<Class<?>>iterate(failure.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> type.getName().equals("org.apache.kafka.common.KafkaException"));
  }

  static void print(String sentence) {
    System.err.println(PREFIX + Text.printable(sentence));
  }
}
