package dev.drover.platform.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Commands and paths as people write them in settings. */
public final class CommandWords {
  private static final Pattern PART =
      Pattern.compile("(\\s+)|\"((?:\\\\\"|[^\"])*+)\"|(?<!\\S)'([^']*)'|\\\\(\")|(\\S)");

  private CommandWords() {}

  /** A path with {@code ~} expanded. A relative one starts at {@code base}. */
  public static Path path(String text, Path base) {
    boolean home = text.equals("~") || text.startsWith("~/");
    return base.resolve(home ? home() + text.substring(1) : text).normalize();
  }

  /** Splits on white space outside quotes. Nothing else that a shell does is done. */
  public static List<String> split(String line) {
    List<StringBuilder> words = new ArrayList<>();
    boolean inWord = false;
    for (Matcher part = PART.matcher(line); part.find(); inWord = part.group(1) == null) {
      if (part.group(1) == null) {
        String text = part.group(2) != null ? part.group(2).replace("\\\"", "\"") : plain(part);
        if (!inWord) {
          words.add(new StringBuilder());
        }
        words.get(words.size() - 1).append(text);
      }
    }
    return words.stream().map(String::new).collect(Collectors.toCollection(ArrayList::new));
  }

  /**
   * An agent runs in its session's workspace, but its program and its script are next to the
   * settings that name them. So a program with a slash, and a first operand that is a file there,
   * become full paths.
   */
  static List<String> anchor(List<String> command, Path base) {
    List<String> anchored = new ArrayList<>(command);
    if (!command.isEmpty() && command.get(0).contains("/")) {
      anchored.set(0, path(command.get(0), base).toString());
    }
    firstOperand(command)
        .filter(i -> isFile(command.get(i), base))
        .forEach(i -> anchored.set(i, path(command.get(i), base).toString()));
    return anchored;
  }

  /**
   * Blocks. The script of an {@link #anchor anchored} command such as {@code python3 /a/bot.py}.
   */
  public static Optional<Path> script(List<String> command) {
    return firstOperand(command)
        .mapToObj(command::get)
        .filter(word -> word.startsWith("/") && isFile(word, Path.of("/")))
        .map(Path::of)
        .findFirst();
  }

  /** The position of the first argument that is not a flag, if there is one. */
  private static IntStream firstOperand(List<String> command) {
    return IntStream.range(1, command.size()).filter(i -> !command.get(i).startsWith("-")).limit(1);
  }

  private static String plain(Matcher part) {
    return Stream.of(part.group(3), part.group(4), part.group(5))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFile(String word, Path base) {
    try {
      return Files.isRegularFile(path(word, base));
    } catch (InvalidPathException e) {
      return false;
    }
  }

  /** The JDK's user.home ignores HOME, which shells, containers and tests all rely on. */
  private static String home() {
    return requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
  }
}
