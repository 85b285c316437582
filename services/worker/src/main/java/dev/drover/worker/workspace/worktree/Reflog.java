package dev.drover.worker.workspace.worktree;

import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The file in which git notes each value that a ref has had. */
final class Reflog {
  private static final Pattern LINE =
      Pattern.compile(
          "\\p{XDigit}{40,64} (\\p{XDigit}{40,64}) ([^\t]* (\\d{1,18}) [-+]\\d+)(?:\t(.*))?",
          Pattern.DOTALL);
  private static final Pattern BRANCH =
      Pattern.compile(
          "^checkout: moving from ([^ ]+) to ([^ ]+)$"
              + "|^(?:.*\\): returning|Branch: renamed [^ ]+) to refs/heads/([^ ]+)$");

  /** {@code stamp} says who and when, and {@code seconds} is that time. */
  record Entry(String to, String stamp, long seconds, String message) {
    /** Of an entry of HEAD's reflog, the branches that it shows were checked out. */
    Stream<String> branches() {
      Matcher names = BRANCH.matcher(message);
      return names.find()
          ? Stream.of(1, 2, 3)
              .flatMap(group -> Stream.ofNullable(names.group(group)))
              .map(name -> "refs/heads/" + name)
          : Stream.empty();
    }
  }

  private Reflog() {}

  /** Oldest first. */
  static List<Entry> parse(String text) {
    return text.lines()
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .map(
            line ->
                new Entry(
                    line.group(1),
                    line.group(2),
                    Long.parseLong(line.group(3)),
                    Objects.toString(line.group(4), "")))
        .toList();
  }

  /** The value before each entry. It is known even if the entry that set it has expired. */
  static Stream<String> valuesBefore(String text) {
    return text.lines()
        .filter(LINE.asMatchPredicate())
        .map(line -> line.substring(0, line.indexOf(' ')))
        .filter(id -> !id.matches("0+"));
  }

  /** Each entry follows from the one before, so none names a value that has been left out. */
  static String format(List<Entry> entries) {
    StringBuilder text = new StringBuilder();
    String from = null;
    for (Entry entry : entries) {
      text.append(
          "%s %s %s\t%s\n"
              .formatted(
                  from == null ? "0".repeat(entry.to().length()) : from,
                  entry.to(),
                  entry.stamp(),
                  entry.message()));
      from = entry.to();
    }
    return text.toString();
  }
}
