package dev.drover.launcher.fuzz;

import dev.drover.model.Daemons;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Gives every parser mangled input. Its arguments are a seed and the number of inputs for each. */
final class Fuzz {
  /** What means something to one of the parsers. */
  static final List<String> PIECES =
      List.of(
          "{", "}", "[", "]", "(", "\"", "'", "`", "\\", "\n", "\r", "\t", " ", "#", "$", "${", "*",
          "&a ", "<<: *a", "- ", "> ", "<", ":", "=", ";", "|", ",", ".", "/", "~", "a", "1", "1.",
          "-", "null", "\0", "\033", "\033[", "\033]", "http://", "é", "\ud83d", "\ufeff",
          "{\"a\":");

  private static final int LONGEST_RUN = 20_000;
  private static final Duration HANG = Duration.ofSeconds(30);

  private Fuzz() {}

  public static void main(String[] arguments) throws Exception {
    Path scratch = Files.createTempFile("fuzz", ".json");
    ExecutorService thread = Executors.newSingleThreadExecutor(Daemons.named("fuzz"));
    int faults = 0;
    for (Parser parser : Parser.all(scratch)) {
      Random random = new Random(Long.parseLong(arguments[0]));
      if (!parser.accepts(parser.input(0))) {
        throw new AssertionError(parser.name() + " refuses its ordinary input");
      }
      for (int round = Integer.parseInt(arguments[1]); round > 0; round--) {
        String text = mangle(parser.input(0), random);
        try {
          thread.submit(() -> parser.accepts(text)).get(HANG.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
          System.out.println(
              "Fault in %s on %s"
                  .formatted(
                      parser.name(),
                      Json.text(
                          Text.abbreviate(
                              text.replaceAll("(?s)(.{1,8}?)\\1{20,}+", "$1$1$1…"), 500))));
          System.out.println(
              "  "
                  + Text.oneLine(Objects.toString(e.getCause(), "It hangs"), 200)
                  + " "
                  + (e.getCause() == null
                      ? ""
                      : Stream.of(e.getCause().getStackTrace())
                          .filter(frame -> frame.getClassName().startsWith("dev.drover"))
                          .findFirst()
                          .orElse(null)));
          faults++;
          break;
        }
      }
    }
    Files.delete(scratch);
    System.out.println(faults + " faults");
    System.exit(Math.min(faults, 1));
  }

  private static String mangle(String ordinary, Random random) {
    StringBuilder text = new StringBuilder(ordinary);
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(text.length() + 1);
      int end = Math.min(text.length(), at + random.nextInt(8));
      String piece =
          random.nextInt(4) == 0
              ? text.substring(at, end)
              : PIECES.get(random.nextInt(PIECES.size()));
      switch (random.nextInt(20)) {
        case 0 -> text.insert(at, piece.repeat(random.nextInt(LONGEST_RUN)));
        case 1 -> text.setLength(at);
        case 2, 3, 4, 5 -> text.delete(at, end);
        case 6, 7, 8, 9 -> text.replace(at, end, piece);
        default -> text.insert(at, piece);
      }
    }
    return text.toString();
  }
}
