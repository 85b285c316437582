package dev.drover.load.stream;

import dev.drover.load.rig.Lab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Made-up text that compresses about as real text does. Prose is a random walk over the pairs of
 * words in Drover's docs. A build log has times, paths, counts and hashes that differ on each line.
 * The text repeats only after far more bytes than a compressor looks back.
 */
public final class Corpus {
  private final String text;
  private int position;

  private Corpus(CharSequence text) {
    this.text = text.toString();
  }

  public static Corpus prose(int chars) {
    List<String> words = wordsOfDocs();
    Map<String, List<String>> followers = new HashMap<>();
    for (int i = 0; i < words.size(); i++) {
      followers
          .computeIfAbsent(words.get(i), first -> new ArrayList<>())
          .add(words.get((i + 1) % words.size()));
    }
    SplittableRandom random = new SplittableRandom(1);
    StringBuilder text = new StringBuilder();
    for (String word = words.get(0); text.length() < chars; ) {
      text.append(word).append(' ');
      word = pick(followers.getOrDefault(word, words), random);
    }
    return new Corpus(text);
  }

  public static Corpus buildLog(int chars) {
    List<String> names =
        wordsOfDocs().stream().filter(word -> word.matches("[a-z]{4,12}")).toList();
    SplittableRandom random = new SplittableRandom(2);
    List<String> files = Stream.generate(() -> pathOf(names, random)).limit(5000).sorted().toList();
    StringBuilder text = new StringBuilder();
    Instant time = Instant.parse("2026-01-01T00:00:00Z");
    for (int line = 0; text.length() < chars; line++) {
      time = time.plusMillis(random.nextInt(200));
      // A build works through neighbouring files.
      String file = files.get((line / 4 + random.nextInt(40)) % files.size());
      text.append(time).append(' ').append(logLine(file, names, random)).append('\n');
    }
    return new Corpus(text);
  }

  /** The text that follows what the last call gave. */
  public String next(int chars) {
    if (position + chars > text.length()) {
      position = 0;
    }
    position += chars;
    return text.substring(position - chars, position);
  }

  private static String logLine(String file, List<String> names, SplittableRandom random) {
    int kind = random.nextInt(20);
    if (kind < 8) {
      return "[INFO] Compiling " + file + " (" + random.nextInt(900) + " ms)";
    } else if (kind < 14) {
      return "[INFO] PASS %s > %s %s %s"
          .formatted(file, pick(names, random), pick(names, random), pick(names, random));
    } else if (kind < 17) {
      return "[WARN] %s:%d:%d: the variable '%s' is assigned but never used"
          .formatted(file, random.nextInt(800), random.nextInt(80), pick(names, random));
    } else if (kind < 19) {
      return "    at %s (%s:%d)".formatted(pick(names, random), file, random.nextInt(800));
    }
    return String.format(Locale.ROOT, "[DEBUG] Cached %s as %016x", file, random.nextLong());
  }

  private static String pathOf(List<String> names, SplittableRandom random) {
    List<String> folders = names.subList(0, 40);
    return "src/%s/%s/%s_%s.ts"
        .formatted(
            pick(folders, random), pick(folders, random), pick(names, random), pick(names, random));
  }

  private static String pick(List<String> choices, SplittableRandom random) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Only those in ASCII, so that a char is a byte. */
  private static List<String> wordsOfDocs() {
    List<String> words = new ArrayList<>();
    try (Stream<Path> pages = Files.walk(Lab.ROOT.resolve("docs"))) {
      for (Path page : pages.filter(path -> path.toString().endsWith(".md")).sorted().toList()) {
        Stream.of(Files.readString(page).split("[\\s|]+"))
            .filter(word -> word.matches("[!-~]+"))
            .forEach(words::add);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return words;
  }
}
