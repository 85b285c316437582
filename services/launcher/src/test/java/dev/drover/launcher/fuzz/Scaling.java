package dev.drover.launcher.fuzz;

import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Prints what ten times the input costs each parser: for ordinary input, and for the worst long run
 * of one piece.
 */
final class Scaling {
  private static final int USUAL_CHARS = 10_000;

  /** Below this, a ratio is noise. */
  private static final double LEAST_MILLIS = 2;

  private Scaling() {}

  public static void main(String[] arguments) throws IOException {
    Path scratch = Files.createTempFile("scaling", ".json");
    for (Parser parser : Parser.all(scratch)) {
      millis(parser, parser.input(10 * USUAL_CHARS), 300);
      double large = millis(parser, parser.input(10 * USUAL_CHARS), 50);
      double usual = millis(parser, parser.input(USUAL_CHARS), 50);
      String worst = "under %.0f ms".formatted(LEAST_MILLIS);
      double most = LEAST_MILLIS;
      for (String piece : Fuzz.PIECES) {
        for (String before :
            List.of(
                parser.head(),
                parser
                    .input(0)
                    .substring(0, parser.head().length() + parser.unit().length() / 2))) {
          double longRun =
              millis(
                  parser,
                  before + piece.repeat(10 * USUAL_CHARS / piece.length()) + parser.tail(),
                  3);
          if (longRun > most) {
            most = longRun;
            worst =
                "%.0f ms, x%.0f, for %s"
                    .formatted(
                        longRun,
                        longRun
                            / millis(
                                parser,
                                before + piece.repeat(USUAL_CHARS / piece.length()) + parser.tail(),
                                3),
                        Json.text(piece));
          }
        }
      }
      System.out.printf(
          "%-28s %6.2f ms, x%4.1f; worst run: %s%n", parser.name(), large, large / usual, worst);
    }
    Files.delete(scratch);
  }

  /** The least of several runs, or of as many as fit in two seconds. */
  private static double millis(Parser parser, String text, int runs) {
    long least = Long.MAX_VALUE;
    long end = System.nanoTime() + 2_000_000_000L;
    for (int run = 0; run < runs && System.nanoTime() < end; run++) {
      long start = System.nanoTime();
      parser.accepts(text);
      least = Math.min(least, System.nanoTime() - start);
    }
    return least / 1e6;
  }
}
